// Each case must fail with one short error, which has the words in its comment. With no case chosen
// the file must compile. tests/wrong_arguments checks both.
#include <array>
#include <map>

#include "layouts/all.cuh"
#if CASE >= 80
#include "layouts/sort.cuh"
#endif

struct point {
  float x, y;
};

struct node {
  std::array<float, 2> values;
};

struct built {
  explicit built(float);
  float x, y;
};

struct derived : point {
  float z;
};

struct bits {
  unsigned low : 4, high : 28;
};

struct track {
  float* samples;
};

struct event {
  track* tracks;
};

struct host_only {
  void operator()(layouts::contiguous_row<float> row, std::size_t number) const;
};

struct host_order {
  float x;
  bool operator<(const host_order& other) const;
};

struct host_link : layouts::padded_view<float> {
  static host_link allocate(const layouts::extent& shape, layouts::arena& memory);
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the fault
  void link(const layouts::row_place& row, const layouts::table_writer& tables) const;
};

struct sums_from_zero {
  template <class Row, class Group>
  __device__ void operator()(Row row, std::size_t /*number*/, Group group) const {
    row[0] = group.reduce_row(row, 0);
  }
};

struct deduced {
  template <class T>
  __device__ auto operator()(T value) const {
    return value;
  }
};

struct no_rows : layouts::padded_view<float> {
  void rows() const = delete;  // NOLINT(bugprone-derived-method-shadowing-base-method): the fault
  static no_rows allocate(const layouts::extent& shape, layouts::arena& memory) {
    return {padded_view::allocate(shape, memory)};
  }
};

/// As Eigen describes a row of a column-major matrix.
struct every_other {
  enum : std::int8_t { InnerStrideAtCompileTime = -1 };
  [[nodiscard]] float* data() const;
  [[nodiscard]] std::size_t size() const;
};

void calls(std::vector<std::vector<float>>& rows, float* out, const int* offsets) {
  layouts::flattened<float> data(rows);
  [[maybe_unused]] const auto read_only =
      layouts::borrow(static_cast<const float*>(out), offsets, 1);
  [[maybe_unused]] std::vector<node> nodes;
  [[maybe_unused]] std::map<int, std::vector<float>> keyed;
  [[maybe_unused]] std::vector<track> tracks;
  [[maybe_unused]] point* points = nullptr;

#if CASE == 1  // pass array.view()
  layouts::reduce_rows(data, out);
#elif CASE == 2    // this takes a view
  layouts::transform_elements(rows, deduced{});
#elif CASE == 3    // needs __device__
  layouts::transform_elements(data.view(), [](float x) { return x; });
#elif CASE == 4    // return its new value
  layouts::transform_elements(data.view(), [] __device__(float& x) { x = 1; });
#elif CASE == 5    // (T& element, size_t row, unsigned i)
  layouts::for_each_element(data.view(), [] __device__(float& x) { x = 1; });
#elif CASE == 6    // (auto row, size_t number)
  layouts::for_each_row(data.view(), [] __device__(auto row) { row[0] = 1; });
#elif CASE == 7    // out must point
  layouts::reduce_rows(data.view(), rows[0]);
#elif CASE == 8    // give an op
  layouts::reduce_rows(data.view(), points);
#elif CASE == 9    // op must take two
  layouts::reduce_rows(data.view(), out, 0, deduced{});
#elif CASE == 10   // the view's are const
  layouts::transform_elements(read_only.view(), deduced{});
#elif CASE == 11   // another element type
  const layouts::flattened<int> wrong(rows);
#elif CASE == 12   // a range of contiguous ranges
  const layouts::flattened<float> wrong(rows[0]);
#elif CASE == 13   // would be a copy
  data.upload(layouts::rows_of(nodes, [](const node& each) { return each.values; }));
#elif CASE == 14   // numbered from 0
  layouts::rows_of(keyed, [](auto& row) { return std::span(row); });
#elif CASE == 15   // a map have no numbers
  data.download(keyed);
#elif CASE == 16   // must be neighbours
  data.upload(layouts::rows_of(nodes, [](const node&) { return every_other{}; }));
#elif CASE == 17   // these are const
  data.download(std::as_const(rows));
#elif CASE == 18   // keeps the element type
  const layouts::padded<int> wrong(data.view());
#elif CASE == 19   // offsets and lengths must be integers
  layouts::borrow(offsets, out, 1);
#elif CASE == 20   // batch() of a layouts::matrices
  layouts::reduce_lines(data.view(), out, 0, layouts::plus{}, deduced{});
#elif CASE == 21   // a view needs rows() const
  static_assert(sizeof(layouts::array<no_rows>) > 0);
#elif CASE == 22   // use layouts::copy
  data.upload(read_only.view());
#elif CASE == 23   // std::plus and its like
  layouts::reduce_rows(data.view(), out, 0, std::plus<>{});
#elif CASE == 24   // and return one
  layouts::reduce_rows(data.view(), out, 0, [] __device__(float& a, float b) { a += b; });
#elif CASE == 25   // {.stream = stream}
  layouts::reduce_rows(data.view(), out, 0, layouts::plus{}, cudaStreamPerThread);
#elif CASE == 26   // member{&S::pointer, size}
  layouts::deep_copy(tracks, &track::samples).download(tracks);
#elif CASE == 27   // a function of a const S&
  layouts::deep_copy(tracks, layouts::member{&track::samples, [](track&) { return 1; }});
#elif CASE == 28   // calling a __host__ function
  layouts::for_each_row(data.view(), host_only{});
#elif CASE == 29   // calling a __host__ function
  const layouts::array<host_link> wrong(rows);
#elif CASE == 50   // use layouts::nested<layouts::flattened<T>>
  layouts::flattened<float> wrong{std::vector(1, rows)};
#elif CASE == 51   // takes one more level than its inner array
  layouts::nested<layouts::flattened<float>> wrong(rows);
#elif CASE == 52   // its inner().view(), or its outer()
  layouts::reduce_rows(layouts::nested<layouts::flattened<float>>(std::vector(1, rows)).view(),
                       out);
#elif CASE == 53   // batch() of a layouts::matrices
  layouts::matmul(data.view(), data.view(), data.view());
#elif CASE == 54   // of one element type
  const auto batch = layouts::as_batch(data.view());
  layouts::matmul(batch, layouts::as_batch(layouts::borrow(points, offsets, 1).view()), batch);
#elif CASE == 55   // the view's are const
  const auto batch = layouts::as_batch(data.view());
  layouts::matmul(batch, batch, layouts::as_batch(read_only.view()));
#elif CASE == 56   // pointers to the vectors and to the products
  layouts::matvec(layouts::as_batch(data.view()), rows[0], out);
#elif CASE == 70   // the array and not its view
  layouts::append(data.view(), offsets, out, 1);
#elif CASE == 71   // the rows' numbers come first
  layouts::append(data, out, offsets, 1);
#elif CASE == 72   // another type than the array's
  layouts::growable<layouts::padded<float>>(1, 1).append(offsets, points, 1);
#elif CASE == 73   // growable<layouts::padded<T>>
  layouts::growable<float> wrong(1, 1);
#elif CASE == 80   // the view's are const
  layouts::sort_rows(read_only.view());
#elif CASE == 81   // these have no <
  layouts::sort_rows(layouts::borrow(points, offsets, 1).view());
#elif CASE == 82   // wrap a key in layouts::by_key
  layouts::sort_rows(data.view(), [] __device__(float x) { return -x; });
#elif CASE == 83   // the key must be a member of the elements
  layouts::sort_rows(data.view(), layouts::by_key(&point::x));
#elif CASE == 84   // needs __device__
  layouts::sort_rows(data.view(), layouts::by_key([](float x) { return -x; }));
#elif CASE == 85   // {.stream = stream}
  layouts::stable_sort_rows(data.view(), cudaStreamPerThread);
#elif CASE == 86   // calling a __host__ function
  layouts::sort_rows(layouts::borrow(reinterpret_cast<host_order*>(out), offsets, 1).view());
#elif CASE == 110  // write 0.0F, not 0
  layouts::for_each_row(data.view(), layouts::groups{32}, sums_from_zero{});
#elif CASE == 101  // soa and tiled are for
  static_assert(sizeof(layouts::pitched<layouts::soa<point>>) > 0);
#elif CASE == 102  // name this struct's members
  static_assert(sizeof(layouts::flattened<layouts::soa<built>>) > 0);
#elif CASE == 103  // name this struct's members
  static_assert(sizeof(layouts::padded<layouts::tiled<derived>>) > 0);
#elif CASE == 104  // name this struct's members
  static_assert(sizeof(layouts::flattened<layouts::soa<bits>>) > 0);
#elif CASE == 105  // take a struct
  static_assert(sizeof(layouts::flattened<layouts::soa<float>>) > 0);
#elif CASE == 106  // field<&S::x> takes an S
  layouts::field<&point::x>(data.view());
#elif CASE == 107  // name members of the array's elements
  data.upload(rows, layouts::fields<&point::x>);
#elif CASE == 108  // pass array.view()
  layouts::zip(data, data.view());
#elif CASE == 109  // (T x, size_t row, unsigned i)
  layouts::reduce_rows(data.view(), out, 0, {}, [] __device__(float x, unsigned) { return x; });
#elif CASE == 160  // would stay a host address
  layouts::deep_copy(event{}, layouts::member{&event::tracks, 1});
#elif CASE == 161  // member{&S::pointer, size}
  layouts::deep_copy(event{}, layouts::member{&event::tracks, 1}.with(layouts::leave{&point::x}));
#elif CASE == 162  // (auto row, size_t number, auto group)
  layouts::for_each_row(data.view(), layouts::groups{32},
                        [] __device__(auto row, std::size_t) { row[0] = 1; });
#elif CASE == 163  // pass array.view()
  layouts::scan(data);
#elif CASE == 164  // the view's are const
  layouts::scan(data.view(), read_only.view());
#elif CASE == 165  // op must take two
  layouts::exclusive_scan(data.view(), 0, deduced{});
#elif CASE == 166  // {.stream = stream}
  layouts::scan(data.view(), cudaStreamPerThread);
#elif CASE == 167  // both on the host
  layouts::softmax(data.view(), layouts::flattened<float, layouts::host>(rows).view());
#elif CASE == 168  // takes floating-point elements
  layouts::softmax(layouts::flattened<int>(layouts::structure_of(data)).view());
#elif CASE == 169  // write 0.0F, not 0
  layouts::reduce_then_update(data.view(), 0, {}, {},
                              [] __device__(float x, float sum) { return x / sum; });
#elif CASE == 170  // (T x, Acc total) -> T
  layouts::reduce_then_update(data.view(), 0.0F, {}, {},
                              [] __device__(float& x, float sum) { x /= sum; });
#elif CASE == 171  // keep must take
  layouts::filter(data.view(), [] __device__(float x, std::size_t row) { return x > row; });
#elif CASE == 172  // integers of 32 or 64 bits
  layouts::filter_into(data.view(), deduced{}, out, offsets);
#elif CASE == 173  // name an array
  layouts::make_rows<float>(data.view(), deduced{}, deduced{});
#elif CASE == 174  // and return an integer
  layouts::make_rows<layouts::flattened<int>>(
      data.view(), [] __device__(auto row, std::size_t) { return row[0]; }, deduced{});
#elif CASE == 175  // pass array.view()
  layouts::exclusive_scan(data.view(), data, 0);
#else
  const layouts::deep_copy fixed_size(tracks, layouts::member{&track::samples, 16});
  layouts::reduce_rows(layouts::borrow(reinterpret_cast<const std::byte*>(out), offsets, 1).view(),
                       reinterpret_cast<int*>(out));
  layouts::for_each_row(layouts::sorted_sliced<float>(rows).view(),
                        [] __device__(layouts::row_of<layouts::sorted_sliced_view<float>> row,
                                      std::size_t) { row[0] = 1; });
  layouts::transform_elements(data.view(), deduced{});
  layouts::reduce_rows(data.view(), out, {}, {}, deduced{});
#endif
}
