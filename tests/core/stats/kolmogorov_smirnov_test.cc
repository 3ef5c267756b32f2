#include "core/stats/kolmogorov_smirnov.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

double NaiveLogP(const std::vector<int>& group, const std::vector<int>& rest) {
  const double m = group.size();
  const double n = rest.size();
  double lead = 0;
  for (const int cut : group) {
    const auto above = [&](int value) { return value >= cut; };
    lead = std::max(lead, std::ranges::count_if(group, above) / m -
                              std::ranges::count_if(rest, above) / n);
  }
  return -2 * m * n / (m + n) * lead * lead;
}

TEST(KolmogorovSmirnovTest, MatchesTheDefinitionInEveryGroup) {
  constexpr int kGenes = 70;
  // Group 1 has the children 2 and 3, and cells of its own.
  const std::vector<int> parents = {-1, 0, 1, 1, 0};
  std::mt19937 random(1);
  std::vector<int> groups;
  std::vector<std::vector<int>> dense;
  SparseRows rows;
  for (int cell = 0; cell < 90; ++cell) {
    groups.push_back(1 + cell % 4);
    dense.emplace_back();
    for (int gene = 0; gene < kGenes; ++gene) {
      dense.back().push_back(random() % (1 + gene % 9 + gene % groups.back()));
      rows.genes.push_back(gene);
      rows.values.push_back(dense.back().back());
    }
    rows.EndCell();
  }
  ASSERT_OK_AND_ASSIGN(const CellMatrix cells,
                       CellMatrix::Create({.gene_count = kGenes}, rows));
  const auto log_p = KolmogorovSmirnovLogP(cells, groups, parents);
  for (int gene = 0; gene < kGenes; ++gene) {
    const auto values = [&](const std::vector<int>& wanted) {
      std::vector<int> found;
      for (size_t cell = 0; cell < dense.size(); ++cell) {
        if (std::ranges::count(wanted, groups[cell]) > 0) {
          found.push_back(dense[cell][gene]);
        }
      }
      return found;
    };
    EXPECT_NEAR(log_p[1][gene], NaiveLogP(values({1, 2, 3}), values({4})),
                1e-9);
    EXPECT_NEAR(log_p[2][gene], NaiveLogP(values({2}), values({3})), 1e-9);
    EXPECT_NEAR(log_p[4][gene], NaiveLogP(values({4}), values({1, 2, 3})),
                1e-9);
  }
}

TEST(KolmogorovSmirnovTest, IsExactOnSmallSamples) {
  // Of the 10 ways to pick two of 3, 2, 2, 0 and 0, three avoid both zeros.
  ASSERT_OK_AND_ASSIGN(
      const CellMatrix cells,
      CellMatrix::Create({.gene_count = 1},
                         {{0, 1, 2, 3, 3, 3}, {0, 0, 0}, {3, 2, 2}}));
  const auto log_p = KolmogorovSmirnovLogP(cells, std::vector{1, 1, 2, 2, 2},
                                           std::vector{-1, 0, 0}, 7);
  EXPECT_NEAR(log_p[1][0], std::log(0.3), 1e-12);
}

}  // namespace
}  // namespace celltaxa
