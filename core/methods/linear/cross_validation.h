#ifndef CELLTAXA_CORE_METHODS_LINEAR_CROSS_VALIDATION_H_
#define CELLTAXA_CORE_METHODS_LINEAR_CROSS_VALIDATION_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/methods/method.h"

namespace celltaxa {

// Some of a reference's labelled cells, in memory.
struct ReferenceSample {
  // Of a size that depends on the number of types and not of cells.
  static absl::StatusOr<ReferenceSample> Draw(const TrainingSet& set);

  CellMatrix cells;
  // For each cell, its label's code, and its position in the reference.
  std::vector<int> labels;
  std::vector<int64_t> positions;
};

struct CrossValidation {
  // A cell is left out if no other fold has its label.
  std::vector<HeldOutCall> calls;
  bool by_donor = false;
};

// Calls each fold of the sample by a linear model of the other folds. With
// several donors, a donor's cells are all in one fold.
absl::StatusOr<CrossValidation> CrossValidateLinear(
    const TrainingSet& set, const ReferenceSample& sample,
    const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_LINEAR_CROSS_VALIDATION_H_
