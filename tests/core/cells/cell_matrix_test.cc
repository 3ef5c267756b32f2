#include "core/cells/cell_matrix.h"

#include <cmath>
#include <vector>

#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

using testing::ElementsAre;

template <typename T>
std::vector<T> Copy(std::span<const T> values) {
  return {values.begin(), values.end()};
}

absl::StatusOr<CellMatrix> OnFiveGenes(SparseRows rows) {
  return CellMatrix::Create({.gene_count = 5, .first_cell = 10},
                            std::move(rows));
}

TEST(CellMatrixTest, SortsSumsRepeatsAndDropsZeros) {
  ASSERT_OK_AND_ASSIGN(
      const CellMatrix cells,
      OnFiveGenes({{0, 1, 1, 5}, {4, 3, 0, 3, 1}, {9, 1, 2, 4, 0}}));
  ASSERT_EQ(cells.cells(), 3);
  EXPECT_THAT(Copy(cells[0].genes), ElementsAre(4));
  EXPECT_EQ(cells[1].size(), 0);
  EXPECT_THAT(Copy(cells[2].genes), ElementsAre(0, 3));
  EXPECT_THAT(Copy(cells[2].values), ElementsAre(2, 5));
}

TEST(CellMatrixTest, RefusesInconsistentArrays) {
  for (const std::vector<uint32_t>& offsets :
       std::vector<std::vector<uint32_t>>{{}, {1, 2}, {0, 1}, {0, 3, 2}}) {
    EXPECT_THAT(OnFiveGenes({offsets, {0, 1}, {1, 1}}),
                FailsWith("BAD_BATCH", "offsets must"));
  }
  EXPECT_THAT(OnFiveGenes({{0, 2}, {0, 1}, {1}}),
              FailsWith("BAD_BATCH", "2 gene indices but 1 values"));
  EXPECT_THAT(OnFiveGenes({{0, 2}, {5, 1}, {1, 1}}),
              FailsWith("BAD_BATCH", "gene index 5"));
}

TEST(CellMatrixTest, NamesTheCellAndGeneOfABadValue) {
  for (const float value : {-1.0F, NAN, INFINITY, 1e31F}) {
    const auto cells = OnFiveGenes({{0, 1, 2}, {0, 3}, {1, value}});
    EXPECT_THAT(cells, FailsWith("BAD_VALUE", "cell number 12"));
    EXPECT_THAT(cells, FailsWith("BAD_VALUE", "gene number 4"));
    EXPECT_EQ(GetDetail(cells.status(), kCellDetail), "11");
  }
}

TEST(CellMatrixTest, ASliceOutlivesItsMatrix) {
  const CellMatrix slice =
      OnFiveGenes({{0, 1, 3, 4}, {0, 1, 2, 3}, {1, 2, 3, 4}})->Slice(1, 3);
  EXPECT_EQ(slice.nonzeros(), 3);
  EXPECT_THAT(Copy(slice[1].values), ElementsAre(4));
}

}  // namespace
}  // namespace celltaxa
