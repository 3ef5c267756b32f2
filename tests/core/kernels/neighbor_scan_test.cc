#include "core/kernels/neighbor_scan.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/instruction_sets.h"

namespace celltaxa {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using DenseCell = std::vector<int>;

struct ScanShape {
  int cells;
  int genes;
  double density;
};

// Around the edges of a tile, a pair, a word and a byte's count of bits.
constexpr ScanShape kScanShapes[] = {
    {1, 1, 1},      {3, 2, 0.5},   {63, 33, 0.3}, {64, 32, 0.1},
    {65, 101, 0.9}, {300, 7, 0.4}, {70, 2000, 1}, {129, 1001, 0.5}};

// Weights whose dot products come near 2^30, and tie often on few genes.
std::vector<DenseCell> RandomCells(ScanShape shape, std::mt19937& random) {
  std::vector<DenseCell> cells(shape.cells, DenseCell(shape.genes));
  const int step = static_cast<int>(32'767 / std::sqrt(shape.genes) / 4);
  for (DenseCell& cell : cells) {
    for (int& weight : cell) {
      if (std::bernoulli_distribution(shape.density)(random)) {
        weight = step * std::uniform_int_distribution(1, 4)(random);
      }
    }
  }
  return cells;
}

std::vector<Neighbor> BestBySorting(std::vector<Neighbor> all, size_t count) {
  std::ranges::stable_sort(all, std::greater(), &Neighbor::score);
  all.resize(std::min(count, all.size()));
  return all;
}

TEST(ShortlistTest, KeepsTheBestWhateverTheOrder) {
  std::vector<Neighbor> offers = {{1, 0}, {2, 1}, {1, 2}, {-3, 3}, {2, 4}};
  do {
    Shortlist list(3);
    for (const Neighbor offer : offers) list.Offer(offer);
    ASSERT_THAT(list.Best(),
                ElementsAre(Neighbor{2, 1}, Neighbor{2, 4}, Neighbor{1, 0}));
  } while (std::ranges::next_permutation(offers, {}, &Neighbor::cell).found);
}

TEST(ShortlistTest, LeavesOutTheExcludedGroup) {
  const std::vector<int32_t> groups = {7, 8, 7};
  Shortlist list(2, {groups, 7});
  for (int cell = 0; cell < 3; ++cell) list.Offer({1, cell});
  EXPECT_THAT(list.Best(), ElementsAre(Neighbor{1, 1}));
}

TEST(ScanProductsTest, MatchesPlainSums) {
  std::mt19937 random(1);
  for (const ScanShape shape : kScanShapes) {
    const std::vector<DenseCell> cells = RandomCells(shape, random);
    const DenseCell own = RandomCells(shape, random).front();
    ProductQuery query = {.mean = 3e8};
    for (int gene = 0; gene < shape.genes; ++gene) {
      if (own[gene] == 0) continue;
      query.terms.push_back({.pair = static_cast<uint32_t>(gene / 2)});
      query.terms.back().weights.weights[gene % 2] = own[gene];
    }
    ProductTiles tiles(shape.cells, shape.genes);
    std::vector<Neighbor> plain;
    std::vector<Neighbor> centered;
    for (int cell = 0; cell < shape.cells; ++cell) {
      int64_t sum = 0;
      for (int gene = 0; gene < shape.genes; ++gene) {
        tiles.SetWeight(cell, gene, cells[cell][gene]);
        sum += int64_t{own[gene]} * cells[cell][gene];
      }
      // Many centred scores are under the 0 of a tile's unused places.
      const float scale = std::uniform_real_distribution<float>(0, 1)(random);
      const float offset = std::uniform_real_distribution<float>(1, 2)(random);
      tiles.SetScoring(cell, 0, 1, 0);
      tiles.SetScoring(cell, 1, scale, offset);
      plain.push_back({static_cast<float>(sum), cell});
      centered.push_back({plain.back().score * scale - 3e8F * offset, cell});
    }
    ForEachInstructionSet([&] {
      Shortlist few(5);
      Shortlist many(100);
      std::vector<ProductQuery> queries(2, query);
      queries[0].shortlists[0] = &few;
      queries[1].shortlists[1] = &many;
      ScanProducts(tiles, queries);
      EXPECT_THAT(few.Best(), ElementsAreArray(BestBySorting(plain, 5)));
      EXPECT_THAT(many.Best(), ElementsAreArray(BestBySorting(centered, 100)));
    });
  }
}

TEST(ScanSetsTest, MatchesPlainCounts) {
  std::mt19937 random(2);
  for (const ScanShape shape : kScanShapes) {
    const std::vector<DenseCell> cells = RandomCells(shape, random);
    DenseCell own = RandomCells(shape, random).front();
    own.back() = 1;
    SetQuery query = {std::vector<uint32_t>((shape.genes + 31) / 32)};
    for (int gene = 0; gene < shape.genes; ++gene) {
      if (own[gene] == 0) continue;
      query.words[gene / 32] |= 1U << (gene % 32);
      ++query.size;
    }
    SetTiles tiles(shape.cells, shape.genes);
    std::vector<Neighbor> expected;
    for (int cell = 0; cell < shape.cells; ++cell) {
      float both = 0;
      float either = 0;
      for (int gene = 0; gene < shape.genes; ++gene) {
        if (cells[cell][gene] > 0) tiles.Insert(cell, gene);
        both += cells[cell][gene] > 0 && own[gene] > 0;
        either += cells[cell][gene] > 0 || own[gene] > 0;
      }
      expected.push_back({both / either, cell});
    }
    ForEachInstructionSet([&] {
      Shortlist list(20);
      query.shortlist = &list;
      ScanSets(tiles, {&query, 1});
      EXPECT_THAT(list.Best(), ElementsAreArray(BestBySorting(expected, 20)));
    });
  }
}

}  // namespace
}  // namespace celltaxa
