#ifndef CELLTAXA_CORE_METHODS_MARKERS_BIND_H_
#define CELLTAXA_CORE_METHODS_MARKERS_BIND_H_

#include <memory>

#include "core/methods/markers/parameters.h"
#include "core/methods/method.h"

namespace celltaxa {

// A call's `scores` are the classifiers' own probabilities, at inner nodes too.
// They omit a classifier that was not evaluated: its parent rejected the cell,
// the query has too few of its markers, or the options did not ask for it.
absl::StatusOr<std::unique_ptr<BoundClassifier>> BindMarkers(
    const MarkerParameters& parameters, const Binding& binding);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_MARKERS_BIND_H_
