#ifndef CELLTAXA_CORE_CELLS_SCALE_H_
#define CELLTAXA_CORE_CELLS_SCALE_H_

#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/cells.pb.h"
#include "core/cells/cell_matrix.h"

namespace celltaxa {

struct ScaleGuess {
  v1::Scale scale = v1::SCALE_UNSPECIFIED;
  // Whether the values left it open, so that the likeliest scale was taken.
  bool assumed = false;
  // The evidence, as a clause for a person.
  std::string explanation;
};

// Tells what a file's values are from a sample of its cells; a few hundred are
// plenty. The genes may be any subset. Fails for a scale that cannot be undone.
absl::StatusOr<ScaleGuess> DetectScale(const CellMatrix& sample);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_CELLS_SCALE_H_
