// limma-trend: a t-test whose variances are shrunk towards a smooth function of
// mean expression (Smyth, 2004; Law and others, 2014).

#ifndef CELLTAXA_CORE_STATS_LIMMA_H_
#define CELLTAXA_CORE_STATS_LIMMA_H_

#include <cstdint>
#include <vector>

#include "core/cells/type_summaries.h"

namespace celltaxa {

// One gene's difference between two groups of cells.
struct GeneContrast {
  int gene = 0;
  // The difference of mean log2 values: positive if raised in the group.
  double log_fold_change = 0;
  double t = 0;
  // The shares of cells that express the gene.
  double detected_in_group = 0;
  double detected_in_rest = 0;
};

struct ModeratedTests {
  // The natural logarithm of a t's two-sided p-value. It does not underflow.
  double LogP(double t) const;

  // Ascending by gene.
  std::vector<GeneContrast> genes;
  // Shared by all genes, so the order of |t| is that of the p-values.
  double degrees_of_freedom = 1;
};

// Tests the genes that over 5% of `group` express, and at least `min_detected`
// cells of both sides together. None if either side has no cells. Every t is
// finite, even with one cell a side.
ModeratedTests TestModerated(const GroupSummary& group,
                             const GroupSummary& rest,
                             int64_t min_detected = 0);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_LIMMA_H_
