// What must hold for products of matrices and for nested arrays, in either memory.
#pragma once

#include "tests/library/properties.cuh"

namespace tests {

using layouts::matrix_size;
using entry = std::uint32_t;  // whose sums are exact in any order

template <class T>
nested<T> small_matrices(const size_list& sizes, std::uint32_t seed) {
  nested<T> rows;
  for (const auto& row : filled<std::uint32_t>(lengths_of(sizes), seed)) {
    rows.emplace_back();
    for (const std::uint32_t bits : row) rows.back().push_back(static_cast<T>(bits % 13 + 1));
  }
  return rows;
}

/// The products of `left` with right factors that are `more` wider than they are tall.
template <class A, class B = A, class C = A>
void check_product(const size_list& left, std::uint32_t more, const layouts::options& how = {}) {
  using T = typename A::value_type;
  size_list right;
  size_list product;
  for (const matrix_size size : left) {
    right.push_back({size.width, size.width + more});
    product.push_back({size.height, size.width + more});
  }
  const nested<T> a = small_matrices<T>(left, 1);
  const nested<T> b = small_matrices<T>(right, 2);
  nested<T> expected;
  for (std::size_t m = 0; m < left.size(); ++m) {
    const std::size_t depth = left[m].width;
    const std::size_t width = product[m].width;
    T* c = expected.emplace_back(left[m].height * width).data();
    const T* of_a = a[m].data();
    const T* of_b = b[m].data();
    for (std::size_t i = 0; i < expected[m].size(); ++i) {
      for (std::size_t k = 0; k < depth; ++k)
        c[i] += of_a[i / width * depth + k] * of_b[k * width + i % width];
    }
  }
  const layouts::matrices<A> on_left(a, left, how);
  const layouts::matrices<B> on_right(b, right, how);
  layouts::matrices<C> out(product, how);
  out.upload(small_matrices<T>(product, 3));
  layouts::matmul(on_left.batch(), on_right.batch(), out.batch());
  nested<T> found;
  out.download(found);
  ASSERT_TRUE(found == expected) << left.size() << " matrices";
}

template <class A, class B = A, class C = A>
void check_products() {
  // Each length of run, several blocks, and too large for shared memory.
  for (const matrix_size size : {matrix_size{1, 1}, {4, 4}, {3, 6}, {7, 5}})
    check_product<A, B, C>(size_list(under_sanitizer ? 40 : 900, size),
                           size.width % 3 == 0 ? 4 : 0);
  check_product<A, B, C>(size_list(2, {32, 32}), 0);
  if (!under_sanitizer) check_product<A, B, C>(size_list(2, {130, 101}), 1);
  for (const size_list& sizes : mixed_sizes()) check_product<A, B, C>(sizes, 1);
  check_product<A, B, C>({}, 0);
  check_product<A, B, C>(drawn_sizes(20, {0, 0}, {6, 6}), 2, {.recipe = recipe::textbook});
}

struct operands {
  float factors[2];
  float product;
};

/// Each batch is one member of the same records.
template <class Array>
void check_product_of_members() {
  const nested<operands> rows{{{{1, 5}}, {{2, 6}}, {{3, 7}}, {{4, 8}}}, {{{2, 3}}}};
  const layouts::matrices<Array> data(rows, size_list{{2, 2}, {1, 1}});
  const auto factor = [&](int which) {
    return layouts::as_batch(layouts::field<&operands::factors>(data.view(), which));
  };
  const auto product = layouts::as_batch(layouts::field<&operands::product>(data.view()));
  layouts::matmul(factor(0), factor(1), product);
  std::vector<float> found;
  for (const auto& row : rows_in(data, {})) {
    for (const operands& each : row) found.push_back(each.product);
  }
  EXPECT_EQ(found, (std::vector<float>{19, 22, 43, 50, 6}));
  EXPECT_NO_THROW(layouts::matmul(factor(0), factor(0), factor(1)));
  EXPECT_THROW(layouts::matmul(factor(0), factor(1), factor(1)), layouts::error);
  EXPECT_THROW(layouts::matmul(product, factor(1), product), layouts::error);
}

template <class Space>
void check_matvec(const size_list& sizes) {
  const nested<entry> rows = filled<entry>(lengths_of(sizes), 1);
  const layouts::matrices<layouts::flattened<entry, Space>> data(rows, sizes);
  std::vector<entry> vectors;
  std::vector<entry> expected;
  for (std::size_t m = 0; m < sizes.size(); ++m) {
    const std::vector<entry> own = filled<entry>({sizes[m].width}, m)[0];
    vectors.insert(vectors.end(), own.begin(), own.end());
    for (std::size_t line = 0; line < sizes[m].height; ++line)
      expected.push_back(
          std::inner_product(own.begin(), own.end(), rows[m].data() + line * own.size(), 0U));
  }
  const layouts::flattened<entry, Space> placed(nested<entry>{vectors});
  output<entry, Space> products(expected.size());
  layouts::matvec(data.batch(), placed.view().values, products.data());
  EXPECT_TRUE(products.fetch() == expected);

  // Its sizes go along when it is converted, and outlive it.
  const auto converted = [&] {
    return layouts::flattened<entry, Space>(
        layouts::matrices<layouts::flattened<entry, Space>>(rows, sizes).view());
  }();
  output<entry, Space> again(expected.size());
  layouts::matvec(layouts::as_batch(converted.view()), placed.view().values, again.data());
  EXPECT_TRUE(again.fetch() == expected);
}

template <class Space>
void check_matvec() {
  check_matvec<Space>(drawn_sizes(100, {0, 0}, {20, 33}));
  check_matvec<Space>({{0, 3}, {2, 0}});
  check_matvec<Space>({});
}

/// Deals the items out to parents of 0 to `most` children, or of `most` each.
template <class Item>
std::vector<std::vector<Item>> deal(const std::vector<Item>& items, std::uint32_t most,
                                    bool equal) {
  std::minstd_rand random(most);
  std::vector<std::vector<Item>> parents(equal ? 0 : 1);
  for (auto next = items.begin(); next != items.end();) {
    const auto count =
        std::min<std::ptrdiff_t>(equal ? most : random() % (most + 1), items.end() - next);
    parents.emplace_back(next, next + count);
    next += count;
  }
  if (!equal) parents.emplace_back();
  return parents;
}

inline affine fold_all(affine state, entry value) { return advance{}(state, value); }

template <class Item>
affine fold_all(affine state, const std::vector<Item>& items) {
  for (const Item& item : items) state = fold_all(state, item);
  return state;
}

template <class Item>
std::vector<affine> folds_of(const std::vector<Item>& items) {
  std::vector<affine> folds(items.size());
  std::ranges::transform(items, folds.begin(),
                         [](const Item& item) { return fold_all(start, item); });
  return folds;
}

template <class Space, class View, class Item>
void expect_folds(const View& view, const std::vector<Item>& items) {
  output<affine, Space> found(items.size());
  layouts::reduce_rows(view, found.data(), start, compose{}, to_affine{});
  EXPECT_TRUE(found.fetch() == folds_of(items));
}

template <class View>
struct fold_parent {
  View view;
  affine* out;

  LAYOUTS_HD void operator()(std::size_t parent) const {
    affine state = {3, 4};
    for (std::uint32_t child = 0; child < view[parent].size(); ++child) {
      if (view.parent_of(view.level.first(parent) + child) != parent) return;
      for (std::uint32_t i = 0; i < view[parent][child].size(); ++i)
        state = advance{}(state, view[parent][child][i]);
    }
    out[parent] = state;
  }
};

inline nested<entry> some_rows(std::size_t count, std::uint32_t seed) {
  lengths sizes(count);
  std::minstd_rand random(7);
  for (std::uint32_t& size : sizes) size = random() % 20;
  return filled<entry>(sizes, seed);
}

template <class Array>
void check_three_levels() {
  using Space = typename Array::space;
  small_staging staging;
  for (const auto& [count, most, equal] : {std::tuple{0, 3, true},
                                           {0, 3, false},
                                           {60, 3, true},
                                           {700, 600, false},
                                           {under_sanitizer ? 300 : 20'000, 4, false}}) {
    const nested<entry> rows = some_rows(count, 2);
    const auto parents = deal(rows, most, equal);
    layouts::nested<Array> data(deal(some_rows(count, 1), most, equal), {.staging = &staging});
    data.upload(parents, {.staging = &staging});
    expect_folds<Space>(data.inner().view(), rows);
    expect_folds<Space>(data.outer(), parents);

    const std::vector<affine> expected = folds_of(parents);
    output<affine, Space> indexed(parents.size());
    layouts::for_each_index<Space>(parents.size(),
                                   fold_parent<decltype(data.view())>{data.view(), indexed.data()});
    EXPECT_TRUE(indexed.fetch() == expected);

    output<affine, Space> of_rows(rows.size());
    output<affine, Space> of_parents(parents.size());
    layouts::reduce_rows(data.inner().view(), of_rows.data(), {1, 0}, compose{}, to_affine{});
    layouts::reduce_rows(data.by_parent(of_rows.data()), of_parents.data(), start, compose{});
    EXPECT_TRUE(of_parents.fetch() == expected);

    auto back = deal(some_rows(9, 3), 2, false);
    data.download(back, {.staging = &staging});
    ASSERT_TRUE(back == parents);
  }
  const std::vector<nested<entry>> only_empty_rows{{{}, {}}, {{}}};
  expect_folds<Space>(layouts::nested<Array>(only_empty_rows).outer(), only_empty_rows);
}

template <class Space>
void check_four_levels() {
  const auto middle = deal(some_rows(3000, 1), 3, false);
  const auto top = deal(middle, 5, false);
  const layouts::nested<layouts::nested<layouts::flattened<entry, Space>>> data(top);
  expect_folds<Space>(data.outer(), top);
  expect_folds<Space>(data.inner().outer(), middle);
  std::remove_const_t<decltype(top)> back;
  data.download(back);
  EXPECT_TRUE(back == top);
}

}  // namespace tests
