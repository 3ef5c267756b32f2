#ifndef CELLTAXA_CORE_ANALYSIS_THINNING_H_
#define CELLTAXA_CORE_ANALYSIS_THINNING_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "celltaxa/v1/sample_size.pb.h"
#include "core/cells/cell_matrix.h"

namespace celltaxa {

// The counts that a protocol would have given had it caught `capture` of these
// molecules, which is between 0 and 1. Each molecule is kept independently if
// `model` is null, and otherwise by that beta-binomial. Values are rounded
// first.
absl::StatusOr<CellMatrix> ThinCounts(const CellMatrix& counts, double capture,
                                      const v1::BetaBinomial* model,
                                      uint64_t seed);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_THINNING_H_
