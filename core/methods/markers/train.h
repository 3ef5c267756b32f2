#ifndef CELLTAXA_CORE_METHODS_MARKERS_TRAIN_H_
#define CELLTAXA_CORE_METHODS_MARKERS_TRAIN_H_

#include <span>
#include <vector>

#include "core/methods/markers/parameters.h"
#include "core/methods/method.h"

namespace celltaxa {

// A classifier to train. Its positives are the cells whose labels are at or
// below its node.
struct ClassifierPlan {
  int node = kNoNode;
  // Distinct. With none, they are chosen from the cells.
  std::vector<int> genes;
  float threshold = kDefaultThreshold;
  // Whether a cell labelled at a node above may be of this type, and so is left
  // out. Otherwise it is a negative.
  bool ancestors_are_unsure = false;
};

// Adds the classifiers of `plans`, which ascend by node, to `existing`, which
// stay as they are. Each learns from the cells that those above it accept. In
// `set`, a label at the root is a negative for all, and a leaf needs no label.
// The description has the new classifiers alone.
absl::StatusOr<Trained> TrainMarkers(const TrainingSet& set,
                                     const MarkerParameters& existing,
                                     std::span<const ClassifierPlan> plans,
                                     const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_MARKERS_TRAIN_H_
