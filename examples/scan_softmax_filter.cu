// From scores to the likeliest choices of each row, and from words to new strings.
#include <layouts/all.cuh>
#include <string>
#include <vector>

#include "example.cuh"

template <class T>
using nested = std::vector<std::vector<T>>;

template <class Array>
auto downloaded(const Array& data) {
  nested<typename Array::value_type> rows;
  data.download(rows);
  return rows;
}

bool keeps_the_likeliest() {
  const layouts::flattened<float> scores(nested<float>{{7, 7, 7, 7}, {}, {-3, -3}});
  layouts::softmax(scores.view());  // {0.25, 0.25, 0.25, 0.25}, {}, {0.5, 0.5}
  layouts::scan(scores.view());     // {0.25, 0.5, 0.75, 1}, {}, {0.5, 1}
  const auto kept = layouts::filter(scores.view(), [] __device__(float x) { return x < 0.6F; });
  return downloaded(kept) == nested<float>{{0.25, 0.5}, {}, {0.5}};
}

struct mean {
  float sum = 0;
  float count = 0;
};

bool centres() {
  const layouts::sliced<float> data(nested<float>{{1, 2, 6}, {5}});
  layouts::reduce_then_update(
      data.view(), mean{},
      [] __device__(mean a, mean b) { return mean{a.sum + b.sum, a.count + b.count}; },
      [] __device__(float x) { return mean{x, 1}; },
      [] __device__(float x, mean row) { return x - row.sum / row.count; });
  return downloaded(data) == nested<float>{{-2, -1, 3}, {0}};
}

bool divides_by_the_largest() {
  const layouts::padded<float> data(nested<float>{{1, -4, 2}, {8, 2}});
  layouts::for_each_row(
      data.view(), layouts::groups{32}, [] __device__(auto row, std::size_t, layouts::group warp) {
        float largest = 0;
        for (const unsigned i : warp.indices(row.size())) largest = fmaxf(largest, fabsf(row[i]));
        largest = warp.reduce(largest, [](float a, float b) { return fmaxf(a, b); });
        for (const unsigned i : warp.indices(row.size())) row[i] /= largest;
      });
  return downloaded(data) == nested<float>{{0.25, -1, 0.5}, {1, 0.25}};
}

bool quotes() {
  const layouts::flattened<char> words(std::vector<std::string>{"one", ""});
  const auto quoted = layouts::make_rows<layouts::flattened<char>>(
      words.view(), [] __device__(auto word, std::size_t) { return word.size() + 2; },
      [] __device__(auto word, std::size_t, auto made) {
        made[0] = made[made.size() - 1] = '"';
        for (unsigned i = 0; i < word.size(); ++i) made[i + 1] = word[i];
      });
  std::vector<std::string> found;
  quoted.download(found);
  return found == std::vector<std::string>{"\"one\"", "\"\""};
}

bool example() {
  return keeps_the_likeliest() && centres() && divides_by_the_largest() && quotes();
}
