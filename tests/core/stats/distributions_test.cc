#include "core/stats/distributions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "core/stats/highest.h"
#include "core/stats/multiple_testing.h"
#include "core/stats/quantile.h"
#include "core/stats/spline.h"
#include "gtest/gtest.h"

namespace celltaxa {
namespace {

TEST(HighestTest, AgreesWithAStableSort) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<float> scores(random() % 60);
    for (float& score : scores) score = random() % 8 == 0 ? NAN : random() % 9;
    std::vector<int> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int i) {
      return std::isnan(scores[i]) ? -1 : scores[i];
    });
    const int count = static_cast<int>(random() % 12);
    order.resize(std::min<size_t>(count, order.size()));
    ASSERT_EQ(HighestOf(scores, count), order);
  }
}

// The expected values are R's pt and pchisq with log.p = TRUE.
TEST(DistributionsTest, TailsDoNotUnderflow) {
  EXPECT_NEAR(StudentLogP(2, 10), -2.61199, 1e-3);
  EXPECT_NEAR(StudentLogP(40, 500), -361.96938, 1e-3);
  EXPECT_NEAR(StudentLogP(300, 500), -1302.95509, 1e-3);
  EXPECT_NEAR(StudentLogP(60, 1e+06), -1801.08637, 1e-3);
  EXPECT_NEAR(ChiSquaredLogP(3), -2.48573, 1e-4);
  EXPECT_NEAR(ChiSquaredLogP(1000), -503.68067, 1e-4);
  EXPECT_NEAR(ChiSquaredLogP(5000), -2504.48459, 1e-4);
  EXPECT_EQ(StudentLogP(0, 5), 0);
  EXPECT_EQ(ChiSquaredLogP(INFINITY), -INFINITY);
}

TEST(DistributionsTest, InvertsTrigamma) {
  for (const double x : {1e-3, 0.5, 7.0, 1e6}) {
    EXPECT_NEAR(InverseTrigamma(Trigamma(x)) / x, 1, 1e-9);
  }
}

TEST(AdjustLogPTest, MatchesTheDefinitionAtEveryDepth) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<double> p(60);
  for (double& value : p) value = std::pow(uniform(random), 4);
  std::ranges::sort(p);
  for (int wanted = 0; wanted <= 60; ++wanted) {
    const std::vector<double> adjusted =
        AdjustLogP(60, wanted, [&](int rank) { return std::log(p[rank]); });
    ASSERT_EQ(adjusted.size(), wanted);
    for (int rank = 0; rank < wanted; ++rank) {
      double expected = 1;
      for (int later = rank; later < 60; ++later) {
        expected = std::min(expected, p[later] * 60 / (later + 1));
      }
      EXPECT_NEAR(adjusted[rank], std::log(expected), 1e-12);
    }
  }
}

TEST(QuantileTest, Interpolates) {
  EXPECT_EQ(Median({4, 1, 3, 2}), 2.5);
  EXPECT_EQ(Quantile({4, 1, 3, 2}, 0.25), 1.75);
  EXPECT_EQ(Quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_TRUE(std::isnan(Median({})));
}

TEST(SplineTest, KeepsALineAndAveragesOverTies) {
  const std::vector<double> x = {0, 1, 2, 4, 7, 8};
  const SplineFit line = FitNaturalSpline(x, x, 4);
  EXPECT_EQ(line.rank, 4);
  for (size_t i = 0; i < x.size(); ++i) EXPECT_NEAR(line.fitted[i], x[i], 1e-9);
  const SplineFit flat = FitNaturalSpline(std::vector<double>(6, 0.3), x, 4);
  EXPECT_EQ(flat.rank, 1);
  EXPECT_NEAR(flat.fitted[0], 22.0 / 6, 1e-9);
}

}  // namespace
}  // namespace celltaxa
