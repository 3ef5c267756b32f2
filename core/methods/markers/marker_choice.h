#ifndef CELLTAXA_CORE_METHODS_MARKERS_MARKER_CHOICE_H_
#define CELLTAXA_CORE_METHODS_MARKERS_MARKER_CHOICE_H_

#include <span>
#include <vector>

#include "core/cells/type_summaries.h"

namespace celltaxa {

// Genes that tell the labels `positives` from the labels `negatives`: those
// most raised against them all, and for each of the closest few, those most
// raised and most lowered against it. Ascending, and never empty. Neither list
// is empty, and their labels have cells in `summaries`.
std::vector<int> ChooseMarkers(std::span<const GroupSummary> summaries,
                               std::span<const int> positives,
                               std::span<const int> negatives);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_MARKERS_MARKER_CHOICE_H_
