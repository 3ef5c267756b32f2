#ifndef CELLTAXA_CORE_STATS_TOP_MARKERS_H_
#define CELLTAXA_CORE_STATS_TOP_MARKERS_H_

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
// groups together, and detected in over 5% more of its cells, by descending
// moderated t. Runs on all cores.
std::vector<std::vector<Marker>> TopMarkers(
    std::span<const GroupSummary> groups, int count);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_TOP_MARKERS_H_
