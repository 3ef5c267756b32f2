#include "core/kernels/concordance.h"

#include <algorithm>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/instruction_sets.h"

namespace celltaxa {
namespace {

TEST(NetConcordantPairsTest, MatchesCountingEveryPair) {
  std::mt19937 random(3);
  for (const int count : {0, 1, 2, 17, 400}) {
    std::vector<int> query(count);
    for (int& value : query) value = static_cast<int>(random() % 50);
    std::ranges::sort(query);
    std::vector<int> below;
    std::vector<GeneRanks> genes(count);
    for (int i = 0; i < count; ++i) {
      below.push_back(std::ranges::find(query, query[i]) - query.begin());
      for (int16_t& rank : genes[i].of) rank = random() % 5 * 8'000;
      // In full agreement and disagreement, the count passes 16 bits.
      genes[i].of[0] = i;
      genes[i].of[1] = count - i;
    }
    std::array<int32_t, kConcordanceCells> expected = {};
    for (int cell = 0; cell < kConcordanceCells; ++cell) {
      for (int i = 0; i < count; ++i) {
        for (int j = 0; j < i; ++j) {
          const int product =
              (query[i] - query[j]) * (genes[i].of[cell] - genes[j].of[cell]);
          expected[cell] += (product > 0) - (product < 0);
        }
      }
    }
    ForEachInstructionSet(
        [&] { EXPECT_EQ(NetConcordantPairs(below, genes), expected); });
  }
}

}  // namespace
}  // namespace celltaxa
