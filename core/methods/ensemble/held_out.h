// How well each base classifier labels reference cells that it may not see.

#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_HELD_OUT_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_HELD_OUT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/methods/ensemble/walk.h"
#include "core/methods/method.h"

namespace celltaxa {

struct HeldOutCell {
  int true_node = kNoNode;
  // How many of the reference's cells it stands for.
  double weight = 0;
  PerBase<Walk> walks;
};

// Walks a sample of the exemplars, with equal numbers of each type, down the
// tree. A cell's neighbours are never of its own donor or, if its type has only
// one donor, the cell itself. A type with a single exemplar is left out. `kept`
// has each exemplar's position in the reference.
absl::StatusOr<std::vector<HeldOutCell>> WalkHeldOutCells(
    const TrainingSet& set, std::span<const int64_t> kept, const Panels& panels,
    const VoteSettings& settings, const Thresholds& thresholds,
    const Progress& progress);

// For each of `bases`, the share of the reference that it did not take as far
// as its label. The others, and all if there are no cells, have 1.
PerBase<float> ErrorsOf(std::span<const HeldOutCell> cells, const Tree& tree,
                        BaseSet bases);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_HELD_OUT_H_
