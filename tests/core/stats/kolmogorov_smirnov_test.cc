#include "core/stats/kolmogorov_smirnov.h"

#include <algorithm>
#include <random>
#include <vector>

#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

double NaiveStatistic(const std::vector<int>& group,
                      const std::vector<int>& rest) {
  const double m = group.size();
  const double n = rest.size();
  double lead = 0;
  for (const int cut : group) {
    const auto above = [&](int value) { return value >= cut; };
    lead = std::max(lead, std::ranges::count_if(group, above) / m -
                              std::ranges::count_if(rest, above) / n);
  }
  return m * n / (m + n) * lead * lead;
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
  const auto statistics = KolmogorovSmirnovStatistics(cells, groups, parents);
  for (int gene = 0; gene < kGenes; ++gene) {
    const auto values = [&](const std::vector<int>& wanted) {
      std::vector<int> found;
      for (size_t cell = 0; cell < dense.size(); ++cell) {
        if (std::ranges::count(wanted, groups[cell]) > 0)
          found.push_back(dense[cell][gene]);
      }
      return found;
    };
    EXPECT_NEAR(statistics[1][gene],
                NaiveStatistic(values({1, 2, 3}), values({4})), 1e-9);
    EXPECT_NEAR(statistics[2][gene], NaiveStatistic(values({2}), values({3})),
                1e-9);
    EXPECT_NEAR(statistics[4][gene],
                NaiveStatistic(values({4}), values({1, 2, 3})), 1e-9);
  }
}

}  // namespace
}  // namespace celltaxa
