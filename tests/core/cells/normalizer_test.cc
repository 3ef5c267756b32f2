#include "core/cells/normalizer.h"

#include <cmath>
#include <map>
#include <vector>

#include "core/genes/gene_index.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pair;

// Column 1 is unknown, and columns 0 and 3 are one gene.
std::map<int, float> Log2Of(v1::Scale scale, const std::vector<float>& values) {
  const Normalizer normalizer({2, kNoGene, 0, 2}, 3, scale, 10);
  const std::vector<uint32_t> columns = {0, 1, 2, 3};
  CellValues out;
  normalizer.Log({columns, values}, LogBase::kTwo, out);
  std::map<int, float> by_gene;
  for (int i = 0; i < out.size(); ++i) {
    by_gene[out.genes()[i]] = out.values()[i];
  }
  return by_gene;
}

TEST(NormalizerTest, EveryScaleGivesTheSameValues) {
  // Of the shared genes' 20, gene 0 has 6 and gene 2 has 14.
  const auto expected =
      ElementsAre(Pair(0, FloatNear(2, 1e-5)), Pair(2, FloatNear(3, 1e-5)));
  std::vector<float> counts = {4, 1000, 6, 10};
  std::vector<float> linear;
  std::vector<float> ln;
  std::vector<float> log2;
  for (const float count : counts) {
    linear.push_back(count * 0.37F);
    ln.push_back(std::log1p(count * 50));
    log2.push_back(std::log2(1 + count * 3));
  }
  EXPECT_THAT(Log2Of(v1::SCALE_COUNTS, counts), expected);
  EXPECT_THAT(Log2Of(v1::SCALE_LINEAR, linear), expected);
  EXPECT_THAT(Log2Of(v1::SCALE_LN, ln), expected);
  EXPECT_THAT(Log2Of(v1::SCALE_LOG2, log2), expected);
}

TEST(NormalizerTest, AsIsOnlySumsRepeats) {
  EXPECT_THAT(Log2Of(v1::SCALE_AS_IS, {4, 1000, 6, 10}),
              ElementsAre(Pair(0, 6), Pair(2, 14)));
}

TEST(NormalizerTest, ATotalTooSmallToScaleIsAnEmptyCell) {
  EXPECT_THAT(Log2Of(v1::SCALE_LINEAR, {1e-44F, 1, 1e-44F, 1e-44F}),
              testing::IsEmpty());
}

}  // namespace
}  // namespace celltaxa
