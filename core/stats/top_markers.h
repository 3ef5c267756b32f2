#ifndef CELLTAXA_CORE_STATS_TOP_MARKERS_H_
#define CELLTAXA_CORE_STATS_TOP_MARKERS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/cells/type_summaries.h"
#include "core/stats/limma.h"

namespace celltaxa {

struct Marker : GeneContrast {
  // Natural logarithms of the two-sided p-value, raw and Benjamini-Hochberg
  // adjusted.
  double log_p = 0;
  double log_adjusted_p = 0;
};

// For each group, at most `count` genes that are raised against all the other
// groups together, by descending
// moderated t. Genes that under `min_detected` cells express are not tested.
// Runs on all cores.
std::vector<std::vector<Marker>> TopMarkers(
    std::span<const GroupSummary> groups, int count, int64_t min_detected = 0);

// How many cells must express a gene for scClassify to consider it: 5% of
// them, or as many as the rarest type has if that is fewer.
int64_t MinDetectedCells(std::span<const int64_t> cells_per_type);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_TOP_MARKERS_H_
