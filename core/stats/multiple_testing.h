#ifndef CELLTAXA_CORE_STATS_MULTIPLE_TESTING_H_
#define CELLTAXA_CORE_STATS_MULTIPLE_TESTING_H_

#include <vector>

#include "absl/functional/function_ref.h"

namespace celltaxa {

// The logarithms of the Benjamini-Hochberg adjusted p-values of the `wanted`
// most significant of `tests` tests. `log_p` gives the logarithm of the p-value
// at a rank, from 0 for the smallest. It is asked only for the ranks that can
// matter, which are seldom many more than `wanted`.
std::vector<double> AdjustLogP(int tests, int wanted,
                               absl::FunctionRef<double(int rank)> log_p);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_MULTIPLE_TESTING_H_
