// Marker models that are put together a classifier at a time.

#ifndef CELLTAXA_CORE_MODEL_MARKER_MODELS_H_
#define CELLTAXA_CORE_MODEL_MARKER_MODELS_H_

#include "absl/status/statusor.h"
#include "celltaxa/v1/options.pb.h"
#include "core/base/progress.h"
#include "core/cells/reference.h"
#include "core/model/model.h"

namespace celltaxa {

// Trains the classifiers that `options.markers().types()` lists. They are added
// to those of `base`, which stay as they are, unless it is null. Markers that
// the user names may be genes that `base` lacks; chosen ones are among its own.
absl::StatusOr<Model> GrowMarkerModel(
    const Model* base, Reference reference, const v1::TrainOptions& options,
    const Progress& progress = IgnoreProgress);

// `base` with some classifiers removed and some thresholds changed.
absl::StatusOr<Model> EditMarkerModel(const Model& base,
                                      const v1::MarkersEdit& edit);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_MARKER_MODELS_H_
