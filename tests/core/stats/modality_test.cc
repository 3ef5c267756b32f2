#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "core/stats/dip_test.h"
#include "core/stats/gaussian_mixture.h"
#include "gtest/gtest.h"

namespace celltaxa {
namespace {

// Ascending.
std::vector<float> DrawMixture(const std::vector<Gaussian>& components,
                               int size) {
  std::mt19937 random(1);
  std::vector<float> values;
  for (const Gaussian& component : components) {
    std::normal_distribution<float> normal(component.mean, component.deviation);
    for (int i = 0; i < component.weight * size; ++i) {
      values.push_back(normal(random));
    }
  }
  std::ranges::sort(values);
  return values;
}

// The expected values are those of R's diptest.
TEST(DipTestTest, MatchesKnownDips) {
  const DipTest apart =
      TestDip(std::vector<float>{1, 2, 3, 4, 20, 21, 22, 23, 24});
  EXPECT_NEAR(apart.dip, 0.1871345029, 1e-9);
  EXPECT_NEAR(apart.p, 0.001249745, 0.002);
  const DipTest tied =
      TestDip(std::vector<float>{0, 0, 0, 1, 1, 2, 5, 5, 5, 5, 9, 30});
  EXPECT_NEAR(tied.dip, 0.1583333333, 1e-9);
  EXPECT_NEAR(tied.p, 0.003850094, 0.005);
}

TEST(DipTestTest, RejectsUniformSamplesAtTheStatedRate) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> uniform;
  for (const int size : {7, 40, 200}) {
    int under_half = 0;
    int under_twentieth = 0;
    std::vector<float> values(size);
    for (int draw = 0; draw < 2000; ++draw) {
      for (float& value : values) value = uniform(random);
      std::ranges::sort(values);
      const double p = TestDip(values).p;
      under_half += p < 0.5 ? 1 : 0;
      under_twentieth += p < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(under_half, 1000, 80) << size;
    EXPECT_NEAR(under_twentieth, 100, 35) << size;
  }
}

TEST(DipTestTest, TellsOneModeFromTwo) {
  EXPECT_GT(TestDip(DrawMixture({{1, 0, 1}}, 20000)).p, 0.5);
  EXPECT_LT(TestDip(DrawMixture({{0.5, 0, 1}, {0.5, 3, 1}}, 20000)).p, 0.01);
  EXPECT_EQ(TestDip(std::vector<float>(50, 1)).p, 1);
  EXPECT_EQ(TestDip(std::vector<float>{0, 1}).p, 1);
  EXPECT_EQ(TestDip({}).p, 1);
}

TEST(GaussianMixtureTest, RecoversItsComponents) {
  const std::vector<Gaussian> truth = {{0.3, -0.1, 0.15}, {0.7, 0.6, 0.1}};
  const std::vector<Gaussian> fit = FitGaussianMixture(
      DrawMixture(truth, 10000), {{1, 1, 0.2}, {1, -0.5, 0.2}});
  ASSERT_EQ(fit.size(), 2);
  for (int i = 0; i < 2; ++i) {
    EXPECT_NEAR(fit[i].weight, truth[i].weight, 0.01);
    EXPECT_NEAR(fit[i].mean, truth[i].mean, 0.01);
    EXPECT_NEAR(fit[i].deviation, truth[i].deviation, 0.01);
  }
}

TEST(GaussianMixtureTest, SurvivesConstantValuesAndAHopelessStart) {
  const std::vector<Gaussian> fit = FitGaussianMixture(
      std::vector<float>(9, 0.5), {{1, 0, 0.2}, {1, 90, 0.2}});
  ASSERT_EQ(fit.size(), 1);
  EXPECT_NEAR(fit[0].mean, 0.5, 1e-6);
  EXPECT_GT(fit[0].deviation, 0);
}

TEST(GaussianMixtureTest, FindsWhereDensitiesCross) {
  EXPECT_NEAR(CrossingPoint({0.8, 0, 1}, {0.2, 4, 1}).value_or(0),
              2 + std::log(4.0) / 4, 1e-12);
  EXPECT_FALSE(CrossingPoint({0.99, 0, 1}, {0.01, 0.5, 1}));
}

}  // namespace
}  // namespace celltaxa
