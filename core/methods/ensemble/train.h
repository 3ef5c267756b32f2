#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_TRAIN_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_TRAIN_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/methods/ensemble/parameters.h"
#include "core/methods/method.h"

namespace celltaxa {

// As Trained, with the parameters in the open.
struct TrainedEnsemble {
  EnsembleParameters parameters;
  std::vector<HeldOutCall> held_out;
  v1::ModelDescription description;
};

// Keeps a sample of the reference, selects genes, fits the thresholds, and
// measures each base classifier's error on cells that it may not see.
absl::StatusOr<TrainedEnsemble> TrainEnsemble(const TrainingSet& set,
                                              const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_TRAIN_H_
