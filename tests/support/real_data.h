// The real labelled sets, for tests that begin with SKIP_WITHOUT_SHARED().

#ifndef CELLTAXA_TESTS_SUPPORT_REAL_DATA_H_
#define CELLTAXA_TESTS_SUPPORT_REAL_DATA_H_

#include <string>

#include "absl/status/statusor.h"
#include "core/cells/cell_matrix.h"
#include "core/cells/reference.h"

namespace celltaxa {

// Reads data/sets/NAME.h5ad into memory, with the labels of its cell_type
// column and the scale that its values show.
absl::StatusOr<Reference> LoadSharedSet(const std::string& name);

// Every cell of a reference that fits in memory.
CellMatrix AllCells(const Reference& reference);

}  // namespace celltaxa

#endif  // CELLTAXA_TESTS_SUPPORT_REAL_DATA_H_
