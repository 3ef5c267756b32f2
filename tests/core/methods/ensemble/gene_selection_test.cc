#include "core/methods/ensemble/gene_selection.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/tree/build_tree.h"
#include "tests/support/files.h"
#include "tests/support/real_data.h"
#include "tests/support/status_matchers.h"
#include "tests/support/summaries.h"

namespace celltaxa {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;

// As "alpha|gamma".
std::string TypesBelow(const Tree& tree, int node) {
  std::set<std::string> types;
  for (const int leaf : tree.Leaves(node)) types.insert(tree.name(leaf));
  return absl::StrJoin(types, "|");
}

TEST(GeneSelectionTest, ReproducesThePackagesTreeAndGenes) {
  SKIP_WITHOUT_SHARED();
  ASSERT_OK_AND_ASSIGN(const Reference wang, LoadSharedSet("pancreas_wang"));
  ASSERT_OK_AND_ASSIGN(const Tree tree,
                       BuildTree(wang.labels.levels, SummarizeAsIs(wang), {}));
  std::map<char, std::set<std::string>> types_by_branch;
  for (auto& row : ReadTsv(SharedPath("expected/wang_model_tree.tsv"))) {
    types_by_branch[row["path"].front()].insert(row["type"]);
    EXPECT_EQ(tree.level(tree.Find(row["type"])), 2);
  }
  for (const auto& [branch, types] : types_by_branch) {
    EXPECT_EQ(TypesBelow(tree, tree.parent(tree.Find(*types.begin()))),
              absl::StrJoin(types, "|"));
  }

  std::vector<int> nodes(wang.cells());
  for (int cell = 0; cell < wang.cells(); ++cell) {
    nodes[cell] = tree.Find(wang.labels[cell]);
  }
  ASSERT_OK_AND_ASSIGN(
      const std::vector<NodeGenes> chosen,
      SelectNodeGenes(AllCells(wang), nodes, tree, SelectionRules::OfPackage(),
                      IgnoreProgress));
  std::map<std::pair<std::string, std::string>, std::set<std::string>> expected;
  for (auto& row : ReadTsv(SharedPath("expected/wang_model_genes.tsv"))) {
    expected[{row["node"], row["selection"]}].insert(row["gene"]);
  }
  const std::array<std::string, kSelectionCount> names = {"limma", "DV", "DD",
                                                          "chisq", "BI"};
  for (int node = 0; node < tree.size(); ++node) {
    for (int selection = 0; selection < kSelectionCount; ++selection) {
      const auto& theirs = expected[{TypesBelow(tree, node), names[selection]}];
      const std::vector<int>& ours = chosen[node][selection];
      const auto shared = std::ranges::count_if(ours, [&](int gene) {
        return theirs.contains(ColumnName(wang.genes, gene));
      });
      EXPECT_GE(shared, 0.9 * std::max(theirs.size(), ours.size()))
          << names[selection] << " at " << tree.name(node) << ": "
          << ours.size() << " for " << theirs.size();
    }
  }
}

// Each of a, b and c has a gene of its own, 0, 1 and 2. Gene 3
// is on in all but higher in a.
absl::StatusOr<std::vector<NodeGenes>> SelectAmong(
    const std::vector<int>& nodes) {
  ASSIGN_OR_RETURN(
      const Tree tree,
      Tree::Create({{"all"}, {"ab", 0}, {"a", 1}, {"b", 1}, {"c", 0}}));
  SparseRows rows;
  for (const int node : nodes) {
    const float jitter = 0.01F * (rows.cells() % 7);
    rows.genes.insert(rows.genes.end(),
                      {static_cast<uint32_t>(std::max(node - 2, 0)), 3});
    rows.values.insert(rows.values.end(),
                       {3 + jitter, (node == 2 ? 6 : 2) + jitter});
    rows.EndCell();
  }
  ASSIGN_OR_RETURN(const CellMatrix cells,
                   CellMatrix::Create({.gene_count = 5}, rows));
  return SelectNodeGenes(cells, nodes, tree, {}, IgnoreProgress);
}

TEST(GeneSelectionTest, KeepsTheBestGenesOfTypesTooSmallToPassAny) {
  ASSERT_OK_AND_ASSIGN(const auto genes, SelectAmong({2, 3, 4}));
  EXPECT_THAT(genes[1][kByMean], testing::ElementsAre(0, 1, 3));
  EXPECT_THAT(genes[1][kByDistribution], testing::ElementsAre(0, 1, 3));
  EXPECT_THAT(genes[2], Each(IsEmpty()));
}

TEST(GeneSelectionTest, LeavesCoarselyLabelledCellsOutOfTheirOwnNode) {
  ASSERT_OK_AND_ASSIGN(const auto genes,
                       SelectAmong({1, 1, 1, 3, 3, 3, 4, 4, 4}));
  EXPECT_THAT(genes[kRoot][kByMean], testing::IsSupersetOf({0, 1, 2}));
  EXPECT_THAT(genes[1], Each(IsEmpty()));
}

}  // namespace
}  // namespace celltaxa
