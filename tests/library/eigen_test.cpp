#include <Eigen/Core>

#include "tests/library/properties.cuh"

namespace tests {

using layouts::host;

TEST(Sources, EigenRowsThatAreContiguous) {
  Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> matrix(2, 3);
  matrix << 1, 2, 3, 4, 5, 6;
  std::vector<int> numbers{1, 0};
  const layouts::flattened<int, host> data(
      layouts::rows_of(numbers, [&](int i) { return matrix.row(i); }));
  nested<int> back;
  data.download(back);
  EXPECT_EQ(back, (nested<int>{{4, 5, 6}, {1, 2, 3}}));
  const auto blocks = layouts::rows_of(numbers, [&](int i) { return matrix.block(0, i, 2, 2); });
  EXPECT_THROW((layouts::flattened<int, host>(blocks)), layouts::error);
}

TEST(Refusals, EigenRowsThatCannotBeResizedStayUntouched) {
  nested<int> rows(600, {1, 2, 3});
  rows.back().pop_back();
  const layouts::flattened<int, host> data(rows);
  std::vector<Eigen::Vector3i> fixed(rows.size(), Eigen::Vector3i::Zero());
  EXPECT_THROW(data.download(fixed), layouts::shape_error);
  EXPECT_EQ(fixed[0].sum(), 0);
  std::vector<Eigen::VectorXi> growing;
  data.download(growing);
  EXPECT_EQ(growing.back().sum(), 3);
}

}  // namespace tests
