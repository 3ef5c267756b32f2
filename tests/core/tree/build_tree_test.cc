#include "core/tree/build_tree.h"

#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/tree/named_tree.h"
#include "core/tree/user_tree.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

// As "all(T(CD4,CD8),B)".
std::string Outline(const Tree& tree, int node = kRoot) {
  std::string text = tree.name(node);
  for (const int child : tree.children(node)) {
    text += (child == node + 1 ? "(" : ",") + Outline(tree, child);
  }
  return tree.is_leaf(node) ? text : text + ")";
}

std::string OutlineOf(const absl::StatusOr<Tree>& tree) {
  return tree.ok() ? Outline(*tree) : MessageOf(tree.status());
}

absl::StatusOr<Tree> UserTree(
    const std::vector<std::pair<std::string, std::string>>& edges,
    const std::vector<std::string>& labels) {
  v1::TreeOptions options;
  for (const auto& [parent, child] : edges) {
    v1::TreeEdge* edge = options.add_edges();
    edge->set_parent(parent);
    edge->set_child(child);
  }
  return BuildTree(labels, {}, options);
}

TEST(UserTreeTest, FindsOrAddsTheRoot) {
  EXPECT_EQ(OutlineOf(UserTree({{"T", "CD4"}, {"blood", "T"}, {"blood", "B"}},
                               {"B", "CD4"})),
            "blood(T(CD4),B)");
  EXPECT_EQ(OutlineOf(UserTree({{"T", "CD4"}, {"B", "B"}}, {"B", "CD4"})),
            "all(T(CD4),B)");
  EXPECT_EQ(
      OutlineOf(UserTree({{"T", "CD4"}, {"T", "CD8"}}, {"T", "CD4", "CD8"})),
      "all(T(CD4,CD8))");
}

TEST(UserTreeTest, PrunesBranchesWithoutLabelsAndIgnoresRepeats) {
  EXPECT_EQ(OutlineOf(UserTree({{"r", "T"},
                                {"T", "CD4"},
                                {"r", "B"},
                                {"r", "B"},
                                {"r", "M"},
                                {"M", "DC"}},
                               {"T", "B"})),
            "r(T,B)");
}

TEST(UserTreeTest, NamesWhatIsWrong) {
  EXPECT_THAT(UserTree({{"a", "b"}, {"b", "c"}, {"c", "a"}}, {"a", "b"}),
              FailsWith("BAD_TREE", "cycle"));
  EXPECT_THAT(UserTree({{"a", "c"}, {"b", "c"}}, {"a", "c"}),
              FailsWith("BAD_TREE", "'c' has two parents, 'a' and 'b'"));
  EXPECT_THAT(UserTree({{"a", "b"}}, {"b", "z"}),
              FailsWith("LABEL_NOT_IN_TREE", "'z'"));
  EXPECT_THAT(UserTree({{"a", "b"}, {"a", ""}}, {"b"}),
              FailsWith("BAD_TREE", "edge 2"));
  std::vector<std::pair<std::string, std::string>> chain(5000);
  for (int i = 0; i < 5000; ++i) {
    chain[i] = {std::to_string(i), std::to_string(i + 1)};
  }
  EXPECT_THAT(UserTree(chain, {"1", "5000"}), FailsWith("BAD_TREE", "levels"));
}

TEST(NamedTreeTest, NamesGroupsAfterTheirLargestTypes) {
  const std::vector<std::string> labels = {"a", "b", "c", "d", "d / c"};
  const std::vector<int64_t> cells = {1, 9, 2, 3, 4};
  const std::vector<GroupPath> paths = {
      {0, 0, 1}, {0, 0, 2}, {0, 0, 3}, {0, 0, 3}, {1}};
  EXPECT_EQ(OutlineOf(TreeFromPaths(labels, cells, paths)),
            "all(b, d and 2 others(b,d / c (group 1)(d,c),a),d / c)");
}

// Types in families of five, which share most of their raised genes.
std::vector<GroupSummary> FamiliesOfFive(int types, int cells_each) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> noise(0.1, 0.6);
  std::vector<GroupSummary> summaries(
      types, {cells_each, std::vector<GeneSums>(4 * types + 20)});
  for (int type = 0; type < types; ++type) {
    for (int gene = 0; gene < 4 * types + 20; ++gene) {
      const int raised =
          (gene / 20 == type / 5 ? 4 : 0) + (gene / 4 == type ? 1 : 0);
      for (int cell = 0; cell < cells_each; ++cell) {
        summaries[type].genes[gene].Add(raised + noise(random));
      }
    }
  }
  return summaries;
}

std::vector<std::string> NumberedLabels(int count) {
  std::vector<std::string> labels(count);
  for (int i = 0; i < count; ++i) labels[i] = std::to_string(i);
  return labels;
}

TEST(BuildTreeTest, NeverMixesPartsOfFamilies) {
  for (const auto builder :
       {v1::TREE_BUILDER_HOPACH, v1::TREE_BUILDER_COMPLETE_LINKAGE}) {
    for (const auto& [types, cells_each] :
         {std::pair{2, 1}, {3, 1}, {15, 1}, {20, 5}, {300, 2}}) {
      v1::TreeOptions options;
      options.set_builder(builder);
      const std::vector<std::string> labels = NumberedLabels(types);
      ASSERT_OK_AND_ASSIGN(
          const Tree tree,
          BuildTree(labels, FamiliesOfFive(types, cells_each), options));
      ASSERT_EQ(tree.Leaves().size(), types);
      for (int type = 0; type < types; ++type) {
        const int leaf = tree.Find(labels[type]);
        ASSERT_TRUE(leaf != kNoNode && tree.is_leaf(leaf));
        EXPECT_GT(tree.children(tree.parent(leaf)).size(), 1);
      }
      // With more unrelated families than parts, PAM must cut through some.
      if (types > 25 && builder == v1::TREE_BUILDER_HOPACH) continue;
      for (int node = 1; node < tree.size(); ++node) {
        std::set<int> families;
        for (const int leaf : tree.Leaves(node)) {
          families.insert(std::stoi(tree.name(leaf)) / 5);
        }
        EXPECT_TRUE(families.size() == 1 ||
                    tree.Leaves(node).size() == 5 * families.size())
            << Outline(tree, node);
      }
    }
  }
}

TEST(BuildTreeTest, TakesTypesThatExpressNothing) {
  const std::vector<GroupSummary> empty(6, {3, std::vector<GeneSums>(10)});
  ASSERT_OK_AND_ASSIGN(const Tree tree,
                       BuildTree(NumberedLabels(6), empty, {}));
  EXPECT_EQ(tree.Leaves().size(), 6);
}

TEST(BuildTreeTest, RefusesALimitOfOneChild) {
  v1::TreeOptions options;
  options.set_max_children(1);
  EXPECT_THAT(BuildTree(NumberedLabels(3), FamiliesOfFive(3, 2), options),
              FailsWith("BAD_OPTION", "from 2 to"));
}

}  // namespace
}  // namespace celltaxa
