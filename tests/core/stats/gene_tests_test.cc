#include "core/stats/gene_tests.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/stats/distributions.h"
#include "core/stats/kolmogorov_smirnov.h"
#include "core/stats/limma.h"
#include "core/stats/top_markers.h"
#include "tests/support/files.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"
#include "tests/support/summaries.h"

namespace celltaxa {
namespace {

using Figures = std::map<std::string, double>;

// For each gene, the figures of one type against the rest, by column name.
std::vector<Figures> FiguresOf(const Reference& set, int type) {
  const std::vector<GroupSummary> summaries = SummarizeAsIs(set);
  GroupSummary rest;
  for (const GroupSummary& summary : summaries) rest += summary;
  rest -= summaries[type];
  const CellMatrix cells = AllCells(set);
  std::vector<int> groups;
  std::vector<Proportion> high_inside(cells.genes(),
                                      {.cells = summaries[type].cells});
  std::vector<Proportion> high_outside(cells.genes(), {.cells = rest.cells});
  for (int cell = 0; cell < cells.cells(); ++cell) {
    groups.push_back(set.labels.codes[cell] == type ? 1 : 2);
    for (int i = 0; i < cells[cell].size(); ++i) {
      if (cells[cell].values[i] <= 1) continue;
      ++(groups.back() == 1 ? high_inside : high_outside)[cells[cell].genes[i]]
            .hits;
    }
  }
  const auto distributions =
      KolmogorovSmirnovLogP(cells, groups, std::vector{-1, 0, 0});

  std::vector<Figures> figures;
  for (int gene = 0; gene < cells.genes(); ++gene) {
    const GeneMoments inside = GeneMoments::Of(summaries[type], gene);
    const GeneMoments outside = GeneMoments::Of(rest, gene);
    figures.push_back(
        {{"bartlett_p",
          std::exp(ChiSquaredLogP(BartlettStatistic(inside, outside)))},
         {"ks_p", std::exp(distributions[1][gene])},
         {"chisq_p", std::exp(ChiSquaredLogP(YatesStatistic(
                         high_inside[gene], high_outside[gene])))},
         {"separation", Separation(inside, outside)}});
  }
  const ModeratedTests tests = TestModerated(summaries[type], rest);
  for (const GeneContrast& gene : tests.genes) {
    figures[gene.gene].insert({{"log_fold_change", gene.log_fold_change},
                               {"limma_t", gene.t},
                               {"limma_p", std::exp(tests.LogP(gene.t))}});
  }
  return figures;
}

TEST(GeneTestsTest, ReproduceWhatRComputes) {
  SKIP_WITHOUT_SHARED();
  ASSERT_OK_AND_ASSIGN(const Reference wang, LoadSharedSet("pancreas_wang"));
  std::map<std::pair<std::string, std::string>, Figures> found;
  for (int type = 0; type < std::ssize(wang.labels.levels); ++type) {
    const std::vector<Figures> figures = FiguresOf(wang, type);
    for (int gene = 0; gene < std::ssize(figures); ++gene) {
      found[{wang.labels.levels[type], ColumnName(wang.genes, gene)}] =
          figures[gene];
    }
  }
  const auto rows = ReadTsv(SharedPath("expected/gene_tests.tsv"));
  ASSERT_EQ(rows.size(), found.size());
  for (const auto& row : rows) {
    const Figures& figures = found.at({row.at("type"), row.at("gene")});
    for (const std::string column :
         {"log_fold_change", "limma_t", "limma_p", "bartlett_p", "ks_p",
          "chisq_p", "separation"}) {
      SCOPED_TRACE(row.at("type") + " " + row.at("gene") + " " + column);
      if (row.at(column) == "NA") {
        // limma skips the gene, or the test is undefined and finds nothing.
        EXPECT_TRUE(!figures.contains(column) ||
                    figures.at(column) == (column == "separation" ? 0 : 1));
        continue;
      }
      const double expected = std::strtod(row.at(column).c_str(), nullptr);

      // R subtracts this one from 1, which leaves it no finer than 1e-16.
      const double floor = column == "ks_p" ? 2e-16 : 1e-300;
      EXPECT_NEAR(figures.at(column), expected,
                  1e-6 * std::abs(expected) + floor);
    }
  }
}

GroupSummary GroupOf(const std::vector<std::vector<double>>& cells) {
  GroupSummary group = {std::ssize(cells),
                        std::vector<GeneSums>(cells[0].size())};
  for (const std::vector<double>& cell : cells) {
    for (size_t gene = 0; gene < cell.size(); ++gene) {
      if (cell[gene] > 0) group.genes[gene].Add(cell[gene]);
    }
  }
  return group;
}

std::vector<int> GenesOf(const std::vector<Marker>& markers) {
  std::vector<int> genes;
  for (const Marker& marker : markers) {
    EXPECT_TRUE(std::isfinite(marker.t));
    EXPECT_LE(marker.log_p, marker.log_adjusted_p);
    genes.push_back(marker.gene);
  }
  return genes;
}

TEST(TopMarkersTest, RanksRaisedGenesEvenWithOneCellEach) {
  for (const int copies : {1, 3}) {
    const std::vector groups = {
        GroupOf(std::vector(copies, std::vector<double>{1, 5, 0, 2})),
        GroupOf(std::vector(copies, std::vector<double>{0, 1, 3, 2}))};
    const auto markers = TopMarkers(groups, 5);
    EXPECT_THAT(GenesOf(markers[0]), testing::ElementsAre(1, 0));
    EXPECT_THAT(GenesOf(markers[1]), testing::ElementsAre(2));
    EXPECT_THAT(GenesOf(TopMarkers(groups, 1)[0]), testing::ElementsAre(1));
    EXPECT_THAT(GenesOf(TopMarkers(groups, 5, 2 * copies)[0]),
                testing::ElementsAre(1));
    EXPECT_THAT(TopMarkers(std::span(groups).first(1), 5)[0],
                testing::IsEmpty());
  }
}

TEST(TopMarkersTest, AsksNoMoreCellsOfAGeneThanTheRarestTypeHas) {
  EXPECT_EQ(MinDetectedCells(std::vector<int64_t>{500, 501}), 51);
  EXPECT_EQ(MinDetectedCells(std::vector<int64_t>{500, 7}), 7);
}

}  // namespace
}  // namespace celltaxa
