// The genes that tell apart the children of each node of the tree.

#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_GENE_SELECTION_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_GENE_SELECTION_H_

#include <array>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/cells/cell_matrix.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The ways to pick genes, which index NodeGenes.
enum Selection {
  // DE: a higher mean, by limma's moderated t.
  kByMean,
  // DV: a different variance, by Bartlett's test.
  kByVariance,
  // DD: a higher distribution, by the Kolmogorov-Smirnov test.
  kByDistribution,
  // DP: a different proportion of values above 1, by the chi-squared test.
  kByProportion,
  // BD: the bimodality index.
  kByBimodality,
};
inline constexpr int kSelectionCount = 5;

// For each Selection, the genes that a node's children chose, ascending.
using NodeGenes = std::array<std::vector<int>, kSelectionCount>;

// Where a selection asks that a gene be detected more often in the child than
// in its siblings.
enum class DetectionFilter { kNone, kBeforeAdjusting, kAfterAdjusting };

struct SelectionRules {
  // The rules of scClassify's R package, which are looser than its paper's.
  static SelectionRules OfPackage();

  // The most genes per child. More see finer differences and cost more time.
  int max_genes = 50;
  // A child that passes fewer genes keeps this many of its best instead,
  // those that pass the detection filter first.
  int min_genes = 10;
  // The cut-off for Benjamini-Hochberg adjusted p-values.
  double max_adjusted_p = 0.01;
  // Kolmogorov-Smirnov p-values are exact where a child's cells times its
  // siblings' are fewer than this. That passes more genes, and is slow.
  int exact_below = 0;
  // How much higher the child's detection rate must be.
  double min_detection_gain = 0.05;
  // For each Selection.
  std::array<DetectionFilter, kSelectionCount> filters = {
      DetectionFilter::kAfterAdjusting, DetectionFilter::kAfterAdjusting,
      DetectionFilter::kAfterAdjusting, DetectionFilter::kAfterAdjusting,
      DetectionFilter::kAfterAdjusting};
};

// The genes of each of the tree's nodes. A node with fewer than two children
// that hold cells has none. `values` are log2 values, and `node_of_cell` gives
// each row's node. A cell at an inner node counts only in that node's
// ancestors' choices. Genes detected in under 5% of cells are never chosen,
// unless the rarest type is rarer than they are. The same at any thread count.
absl::StatusOr<std::vector<NodeGenes>> SelectNodeGenes(
    const CellMatrix& values, std::span<const int> node_of_cell,
    const Tree& tree, const SelectionRules& rules, const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_GENE_SELECTION_H_
