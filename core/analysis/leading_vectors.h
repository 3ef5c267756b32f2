#ifndef CELLTAXA_CORE_ANALYSIS_LEADING_VECTORS_H_
#define CELLTAXA_CORE_ANALYSIS_LEADING_VECTORS_H_

#include <cstdint>

#include "Eigen/Core"
#include "absl/functional/function_ref.h"

namespace celltaxa {

// Multiplies a symmetric matrix into each column.
using SymmetricOperator =
    absl::FunctionRef<Eigen::MatrixXf(const Eigen::MatrixXf&)>;

// The `count` eigenvectors of largest eigenvalue, best first, of an operator on
// `size` dimensions, by `rounds` of subspace iteration. Unlike Lanczos methods,
// it finds every copy of a repeated eigenvalue, as a graph in several pieces
// has.
Eigen::MatrixXf LeadingVectors(SymmetricOperator apply, int size, int count,
                               int rounds, uint64_t seed);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_LEADING_VECTORS_H_
