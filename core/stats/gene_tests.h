// Two-sample statistics of one gene, for a group of cells against the rest.
// Each is 0 where the samples are too small or too uniform to define it.

#ifndef CELLTAXA_CORE_STATS_GENE_TESTS_H_
#define CELLTAXA_CORE_STATS_GENE_TESTS_H_

#include <cstdint>

#include "core/cells/type_summaries.h"

namespace celltaxa {

// One gene in one group of cells.
struct GeneMoments {
  // `group` has at least one cell.
  static GeneMoments Of(const GroupSummary& group, int gene);

  double cells = 0;
  double mean = 0;
  // The sum of squared deviations from the mean.
  double scatter = 0;
  // The share of the cells that express the gene.
  double detected = 0;
};

// The variance within the two groups.
double PooledVariance(const GeneMoments& group, const GeneMoments& rest);

// Bartlett's test of equal variances, as chi-squared on one degree of freedom.
// Infinite if just one side is constant.
double BartlettStatistic(const GeneMoments& group, const GeneMoments& rest);

// The distance between the means in standard deviations, the two variances
// being weighted by their cells. The bimodality index is this times a factor
// that all genes share.
double Separation(const GeneMoments& group, const GeneMoments& rest);

struct Proportion {
  int64_t hits = 0;
  int64_t cells = 0;
};

// Chi-squared on one degree of freedom, with Yates' continuity correction.
double YatesStatistic(Proportion group, Proportion rest);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_GENE_TESTS_H_
