// Loops that run on all the cores that the process may use.

#ifndef CELLTAXA_CORE_BASE_PARALLEL_H_
#define CELLTAXA_CORE_BASE_PARALLEL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace celltaxa {

// Calls `body(begin, end)` on consecutive blocks of [0, count), each `block`
// long but the last. The blocks are the same at any thread count, so per-block
// sums that are then added in order give the same bytes. Calls may nest.
void ParallelBlocks(int64_t count, int64_t block,
                    absl::FunctionRef<void(int64_t begin, int64_t end)> body);

// Calls `body(i)` for each i in [0, count).
void ParallelFor(int64_t count, absl::FunctionRef<void(int64_t)> body);

// As ParallelFor, but returns the error of the lowest i that failed. Work on
// higher i may be skipped once one has.
absl::Status TryParallelFor(int64_t count,
                            absl::FunctionRef<absl::Status(int64_t)> body);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_PARALLEL_H_
