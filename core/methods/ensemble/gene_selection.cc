#include "core/methods/ensemble/gene_selection.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/status.h"
#include "core/stats/distributions.h"
#include "core/stats/gene_tests.h"
#include "core/stats/kolmogorov_smirnov.h"
#include "core/stats/limma.h"
#include "core/stats/multiple_testing.h"
#include "core/stats/top_markers.h"

namespace celltaxa {
namespace {

// The cells at or below a node.
struct Branch {
  GroupSummary summary;
  // For each gene, the cells whose value is above 1.
  std::vector<int64_t> high;
};

Branch EmptyBranch(int genes) {
  return {{.genes = std::vector<GeneSums>(genes)}, std::vector<int64_t>(genes)};
}

Branch SummarizeBranch(const CellMatrix& values,
                       std::span<const int> node_of_cell, const Tree& tree,
                       int node) {
  Branch branch = EmptyBranch(values.genes());
  for (int cell = 0; cell < values.cells(); ++cell) {
    if (!tree.Contains(node, node_of_cell[cell])) continue;
    ++branch.summary.cells;
    const SparseCell row = values[cell];
    for (int i = 0; i < row.size(); ++i) {
      branch.summary.genes[row.genes[i]].Add(row.values[i]);
      if (row.values[i] > 1) ++branch.high[row.genes[i]];
    }
  }
  return branch;
}

// The genes that enough of all the cells express.
std::vector<bool> CommonGenes(const CellMatrix& values,
                              std::span<const int> node_of_cell,
                              const Tree& tree) {
  std::vector<int64_t> cells_per_type(tree.size());
  for (const int node : node_of_cell) ++cells_per_type[node];
  std::erase(cells_per_type, 0);
  const int64_t needed = MinDetectedCells(cells_per_type);
  std::vector<bool> common;
  for (const GeneSums& gene :
       SummarizeBranch(values, node_of_cell, tree, kRoot).summary.genes) {
    common.push_back(gene.detected >= needed);
  }
  return common;
}

struct ScoredGene {
  int gene = 0;
  // Larger is more significant.
  double statistic = 0;
  // The child's detection rate less its siblings'.
  double detection_gain = 0;
  // Set where the test is two-sided and only one side is wanted.
  bool wrong_side = false;
};

struct GeneScores {
  std::vector<ScoredGene> genes;
  // Of a statistic. Null for a score that is not a test.
  std::function<double(double)> log_p;
};

// Scores a child against its siblings, for each Selection.
std::array<GeneScores, kSelectionCount> ScoreGenes(
    const Branch& child, const Branch& family,
    std::span<const double> distribution, const std::vector<bool>& common) {
  GroupSummary rest = family.summary;
  rest -= child.summary;
  std::array<GeneScores, kSelectionCount> scores;
  // limma skips the genes that its group does not express.
  GroupSummary tested = child.summary;
  for (int gene = 0; gene < std::ssize(common); ++gene) {
    if (!common[gene]) {
      tested.genes[gene] = {};
      continue;
    }
    const GeneMoments inside = GeneMoments::Of(child.summary, gene);
    const GeneMoments outside = GeneMoments::Of(rest, gene);
    const auto add = [&](Selection selection, double statistic) {
      scores[selection].genes.push_back(
          {gene, statistic, inside.detected - outside.detected});
    };
    add(kByVariance, BartlettStatistic(inside, outside));
    add(kByDistribution, -distribution[gene]);
    add(kByProportion,
        YatesStatistic({child.high[gene], child.summary.cells},
                       {family.high[gene] - child.high[gene], rest.cells}));
    add(kByBimodality, Separation(inside, outside));
  }
  const ModeratedTests means = TestModerated(tested, rest);
  for (const GeneContrast& gene : means.genes) {
    scores[kByMean].genes.push_back(
        {gene.gene, std::abs(gene.t),
         gene.detected_in_group - gene.detected_in_rest, gene.t <= 0});
  }
  scores[kByMean].log_p = [freedom = means.degrees_of_freedom](double t) {
    return StudentLogP(t, freedom);
  };
  scores[kByVariance].log_p = scores[kByProportion].log_p = ChiSquaredLogP;
  scores[kByDistribution].log_p = std::negate();
  return scores;
}

std::vector<int> PickGenes(GeneScores scores, DetectionFilter filter,
                           const SelectionRules& rules) {
  std::vector<ScoredGene>& genes = scores.genes;
  const auto filtered_out = [&](const ScoredGene& gene) {
    return filter != DetectionFilter::kNone &&
           gene.detection_gain <= rules.min_detection_gain;
  };
  if (filter == DetectionFilter::kBeforeAdjusting) {
    std::erase_if(genes, filtered_out);
  }
  std::ranges::sort(genes, [](const ScoredGene& a, const ScoredGene& b) {
    return std::tie(b.statistic, b.detection_gain, a.gene) <
           std::tie(a.statistic, a.detection_gain, b.gene);
  });
  std::vector<int> ranks;
  std::vector<int> reserves;
  for (int rank = 0; rank < std::ssize(genes) && genes[rank].statistic > 0 &&
                     std::ssize(ranks) < rules.max_genes;
       ++rank) {
    if (genes[rank].wrong_side) continue;
    (filtered_out(genes[rank]) ? reserves : ranks).push_back(rank);
  }
  if (scores.log_p && std::ssize(ranks) > rules.min_genes) {
    const std::vector<double> adjusted = AdjustLogP(
        static_cast<int>(genes.size()), ranks.back() + 1,
        [&](int rank) { return scores.log_p(genes[rank].statistic); });
    while (std::ssize(ranks) > rules.min_genes &&
           adjusted[ranks.back()] >= std::log(rules.max_adjusted_p)) {
      ranks.pop_back();
    }
  }
  // In deep data, every cell may detect the genes that tell two types apart.
  for (const int rank : reserves) {
    if (std::ssize(ranks) >= std::min(rules.min_genes, rules.max_genes)) break;
    ranks.push_back(rank);
  }
  for (int& rank : ranks) rank = genes[rank].gene;
  return ranks;
}

// Pools the choices of a node's children. `distributions` has the
// Kolmogorov-Smirnov log p-values of every node of the tree.
NodeGenes PoolChoices(std::span<const int> children,
                      std::span<const Branch> branches,
                      std::span<const std::vector<double>> distributions,
                      const std::vector<bool>& common,
                      const SelectionRules& rules) {
  Branch family = EmptyBranch(static_cast<int>(common.size()));
  for (const Branch& branch : branches) {
    family.summary += branch.summary;
    std::ranges::transform(family.high, branch.high, family.high.begin(),
                           std::plus());
  }
  std::vector<NodeGenes> choices(children.size());
  ParallelFor(std::ssize(children), [&](int64_t i) {
    const int64_t cells = branches[i].summary.cells;
    if (cells == 0 || cells == family.summary.cells) return;
    auto scores =
        ScoreGenes(branches[i], family, distributions[children[i]], common);
    for (int selection = 0; selection < kSelectionCount; ++selection) {
      choices[i][selection] = PickGenes(std::move(scores[selection]),
                                        rules.filters[selection], rules);
    }
  });
  NodeGenes pooled;
  for (int selection = 0; selection < kSelectionCount; ++selection) {
    std::vector<int>& genes = pooled[selection];
    for (const NodeGenes& choice : choices) {
      genes.insert(genes.end(), choice[selection].begin(),
                   choice[selection].end());
    }
    std::ranges::sort(genes);
    genes.erase(std::unique(genes.begin(), genes.end()), genes.end());
  }
  return pooled;
}

}  // namespace

SelectionRules SelectionRules::OfPackage() {
  return {.min_genes = 0,
          .max_adjusted_p = 0.05,
          .exact_below = 10'000,
          .filters = {DetectionFilter::kAfterAdjusting,
                      DetectionFilter::kBeforeAdjusting,
                      DetectionFilter::kBeforeAdjusting, DetectionFilter::kNone,
                      DetectionFilter::kNone}};
}

absl::StatusOr<std::vector<NodeGenes>> SelectNodeGenes(
    const CellMatrix& values, std::span<const int> node_of_cell,
    const Tree& tree, const SelectionRules& rules, const Progress& progress) {
  constexpr std::string_view kStage = "selecting genes";
  RETURN_IF_ERROR(progress(kStage, 0));
  std::vector<int> parents(tree.size());
  for (int node = 0; node < tree.size(); ++node) {
    parents[node] = tree.parent(node);
  }
  const std::vector<std::vector<double>> distributions =
      KolmogorovSmirnovLogP(values, node_of_cell, parents, rules.exact_below);
  const std::vector<bool> common = CommonGenes(values, node_of_cell, tree);

  std::vector<NodeGenes> genes(tree.size());
  for (int node = 0; node < tree.size(); ++node) {
    const std::vector<int>& children = tree.children(node);
    if (children.size() < 2) continue;
    RETURN_IF_ERROR(progress(kStage, (node + 1.0) / (tree.size() + 1)));
    std::vector<Branch> branches(children.size());
    ParallelFor(std::ssize(children), [&](int64_t i) {
      branches[i] = SummarizeBranch(values, node_of_cell, tree, children[i]);
    });
    genes[node] = PoolChoices(children, branches, distributions, common, rules);
  }
  return genes;
}

}  // namespace celltaxa
