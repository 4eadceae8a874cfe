// Running totals, softmax and filters within each row, and a group of threads for each row.
#include <layouts/all.cuh>
#include <string>
#include <vector>

#include "support.cuh"

void keeps_running_totals() {
  const layouts::flattened<float> data(jagged<float>{{1, 2, 3}, {}, {4, -9}});

  layouts::scan(data.view());                // {1, 2, 3} becomes {1, 3, 6}
  layouts::exclusive_scan(data.view(), 10);  // which becomes {10, 11, 14}
  EXPECT(downloaded(data) == jagged<float>{{10, 11, 14}, {}, {10, 14}});

  // The least so far, into another array.
  const layouts::flattened<float> least(layouts::structure_of(data));
  layouts::scan(data.view(), least.view(), [] __device__(float a, float b) { return fminf(a, b); });
  EXPECT(downloaded(least) == jagged<float>{{10, 10, 10}, {}, {10, 10}});
}

void takes_a_softmax() {
  const layouts::flattened<float> scores(jagged<float>{{7, 7, 7, 7}, {}, {-3, -3}});
  layouts::softmax(scores.view());
  EXPECT(downloaded(scores) == jagged<float>{{0.25, 0.25, 0.25, 0.25}, {}, {0.5, 0.5}});
}

struct mean {
  float sum = 0;
  float count = 0;
};

void subtracts_the_mean() {
  const layouts::flattened<float> data(jagged<float>{{1, 2, 6}, {5}});
  layouts::reduce_then_update(
      data.view(), mean{},
      [] __device__(mean a, mean b) { return mean{a.sum + b.sum, a.count + b.count}; },
      [] __device__(float x) { return mean{x, 1}; },
      [] __device__(float x, mean row) { return x - row.sum / row.count; });
  EXPECT(downloaded(data) == jagged<float>{{-2, -1, 3}, {0}});
}

void filters() {
  const layouts::flattened<float> data(jagged<float>{{1, -2, 3}, {-4}, {5}});

  const auto is_positive = [] __device__(float x) { return x > 0; };
  const auto kept = layouts::filter(data.view(), is_positive);
  EXPECT(downloaded(kept) == jagged<float>{{1, 3}, {}, {5}});

  const device_vector<float> values{0, 0, 0, 0, 0};
  const device_vector<int> offsets(data.extent().rows + 1);
  layouts::filter_into(data.view(), is_positive, values.data(), offsets.data());
  EXPECT(values.holds({1, 3, 5, 0, 0}) && offsets.holds({0, 2, 2, 3}));
}

void puts_words_in_quotes() {
  const layouts::flattened<char> words(std::vector<std::string>{"one", ""});
  const auto quoted = layouts::make_rows<layouts::flattened<char>>(
      words.view(), [] __device__(auto word, size_t /*number*/) { return word.size() + 2; },
      [] __device__(auto word, size_t /*number*/, auto made) {
        made[0] = made[made.size() - 1] = '"';
        for (unsigned i = 0; i < word.size(); ++i) made[i + 1] = word[i];
      });
  std::vector<std::string> found;
  quoted.download(found);
  EXPECT(found == std::vector<std::string>{"\"one\"", "\"\""});
}

void normalises_with_a_warp() {
  const layouts::flattened<float> data(jagged<float>{{1, -1, 1, 1}, {}, {4}});
  layouts::for_each_row(data.view(), layouts::groups{32},
                        [] __device__(auto row, size_t /*number*/, auto group) {
                          float squares = 0;
                          for (const unsigned i : group.indices(row.size()))
                            squares += row[i] * row[i];
                          const float norm = sqrtf(group.reduce(squares));
                          for (const unsigned i : group.indices(row.size())) row[i] /= norm;
                        });
  EXPECT(downloaded(data) == jagged<float>{{0.5, -0.5, 0.5, 0.5}, {}, {1}});
}

/// Gives each weight the share of its row that comes before it, for rows of up to 4 weights.
void finds_shares_with_a_subwarp() {
  const layouts::flattened<float> weights(jagged<float>{{1, 1, 2}, {3, 1}});
  layouts::for_each_row(weights.view(), layouts::groups{4},
                        [] __device__(auto row, size_t /*number*/, auto group) {
                          const unsigned i = group.rank();
                          const float total = group.reduce_row(row, 0.0F);
                          const float before = group.exclusive_scan(i < row.size() ? row[i] : 0.0F);
                          if (i < row.size()) row[i] = before / total;
                        });
  EXPECT(downloaded(weights) == jagged<float>{{0, 0.25, 0.5}, {0, 0.75}});
}

/// Moves one of each run of equal values to the front of its row, as std::unique does.
void drops_repeats_with_a_subwarp() {
  const layouts::flattened<float> data(jagged<float>{{1, 1, 2, 3, 3, 4}, {}, {7, 7}});
  const device_vector<unsigned> counts(3);
  layouts::for_each_row(data.view(), layouts::groups{4},
                        [out = counts.data()] __device__(auto row, size_t number, auto group) {
                          unsigned kept = 0;
                          float last = 0;
                          // All threads take as many turns, so each can make the group's calls.
                          for (unsigned first = 0; first < row.size(); first += group.size()) {
                            const unsigned i = first + group.rank();
                            const float x = i < row.size() ? row[i] : 0.0F;
                            const float before = group.previous(x, last);
                            const bool is_new = i < row.size() && (i == 0 || x != before);
                            const unsigned end = kept + group.scan(is_new ? 1U : 0U);
                            group.sync();  // all have read before any writes
                            if (is_new) row[end - 1] = x;
                            kept = group.broadcast(end, group.size() - 1);
                            last = group.broadcast(x, group.size() - 1);
                          }
                          if (group.rank() == 0) out[number] = kept;
                        });
  EXPECT(counts.holds({4, 0, 1}));
  EXPECT(downloaded(data) == jagged<float>{{1, 2, 3, 4, 3, 4}, {}, {7, 7}});
}

bool example() {
  keeps_running_totals();
  takes_a_softmax();
  subtracts_the_mean();
  filters();
  puts_words_in_quotes();
  normalises_with_a_warp();
  finds_shares_with_a_subwarp();
  drops_repeats_with_a_subwarp();
  return all_right;
}
