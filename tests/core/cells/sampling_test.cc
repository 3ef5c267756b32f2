#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "core/cells/cell_sampler.h"
#include "core/cells/reference.h"
#include "tests/support/simulated.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

TEST(CellSamplerTest, TheSampleIsTheSameInAnyOrder) {
  const CellMatrix cells = SimulateSet({.cells = 200, .genes = 300}).cells;
  std::vector<int> order(cells.cells());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(1);
  for (const int64_t max_entries : {3'000, 1'000'000}) {
    std::vector<std::vector<float>> samples;
    for (int trial = 0; trial < 10; ++trial) {
      std::ranges::shuffle(order, random);
      CellSampler sampler(40, max_entries);
      sampler.Add(cells.Select(order));
      ASSERT_OK_AND_ASSIGN(const CellMatrix sample,
                           sampler.Sample({.gene_count = cells.genes()}));
      EXPECT_TRUE(sample.cells() == 40 ||
                  sample.nonzeros() > max_entries - 300);
      EXPECT_LE(sample.nonzeros(), max_entries);
      auto& values = samples.emplace_back();
      for (int cell = 0; cell < sample.cells(); ++cell) {
        values.insert(values.end(), sample[cell].values.begin(),
                      sample[cell].values.end());
      }
    }
    EXPECT_THAT(samples, testing::Each(samples.front()));
  }
}

TEST(SampleByLabelTest, WhatARareLabelCannotUseGoesToTheOthers) {
  Column labels = {.levels = {"common", "rare", "middling"}};
  labels.codes.insert(labels.codes.end(), 500, 0);
  labels.codes.insert(labels.codes.end(), 4, 1);
  labels.codes.insert(labels.codes.end(), 90, Column::kMissing);
  labels.codes.insert(labels.codes.end(), 60, 2);
  Column sampled = {.levels = labels.levels};
  for (const int64_t cell : SampleByLabel(labels, 100, 1)) {
    sampled.codes.push_back(labels.codes[cell]);
  }
  EXPECT_EQ(sampled.codes.size(), 100);
  EXPECT_THAT(sampled.Counts(), testing::ElementsAre(48, 4, 48));
  EXPECT_NE(SampleByLabel(labels, 100, 1), SampleByLabel(labels, 100, 2));
}

}  // namespace
}  // namespace celltaxa
