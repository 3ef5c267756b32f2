#ifndef CELLTAXA_CORE_MODEL_TRAIN_H_
#define CELLTAXA_CORE_MODEL_TRAIN_H_

#include "absl/status/statusor.h"
#include "celltaxa/v1/options.pb.h"
#include "core/base/progress.h"
#include "core/cells/reference.h"
#include "core/model/model.h"

namespace celltaxa {

// Trains a model by the method that `options` name. The same cells, labels and
// options give the same model at any thread count. The caller may add the
// reference's digest to the provenance.
absl::StatusOr<Model> TrainModel(Reference reference,
                                 const v1::TrainOptions& options,
                                 const Progress& progress = IgnoreProgress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_TRAIN_H_
