#include <layouts/all.cuh>
#include <vector>

int main() try {
  const layouts::sliced<int, layouts::host> data(std::vector<std::vector<int>>{{1, 2}, {3}});
  int sums[2] = {};
  layouts::reduce_rows(data.view(), sums);
  return sums[0] == 3 && sums[1] == 3 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
