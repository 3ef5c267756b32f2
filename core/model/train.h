#ifndef CELLTAXA_CORE_MODEL_TRAIN_H_
#define CELLTAXA_CORE_MODEL_TRAIN_H_

#include <span>
#include <string>
#include <vector>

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

// The first step of training. Leaves `reference` with two or more labels, in
// order and all in use, checks its size, and returns its genes. `notes` gets
// the user's own, and what was left out.
absl::StatusOr<GeneIndex> PrepareReference(const v1::TrainOptions& options,
                                           Reference& reference,
                                           std::vector<std::string>& notes);

// How a model was made. An empty part of `options` is recorded alike whether it
// was sent or left out, so that every client gets the same digest.
v1::Provenance TrainingProvenance(v1::TrainOptions options, v1::Method method,
                                  v1::Scale scale);

// Fails if sums for every label and gene would take too much memory.
absl::Status CheckTypeGenes(const Column& labels, const GeneIndex& genes);

// Each gene's mean share of a cell's molecules. Fails if all are zero.
absl::StatusOr<std::vector<float>> MeanShares(
    std::span<const GroupSummary> summaries);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_TRAIN_H_
