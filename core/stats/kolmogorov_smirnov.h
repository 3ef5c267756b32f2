// The one-sided Kolmogorov-Smirnov test, for every group of a hierarchy against
// its siblings at once.

#ifndef CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_
#define CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_

#include <span>
#include <vector>

#include "core/cells/cell_matrix.h"

namespace celltaxa {

// For each group and gene, the natural logarithm of the p-value of D, the most
// by which the group's share of cells above any value exceeds its siblings'
// share. With m cells against n, it is asymptotic unless m n < `exact_below`;
// it is then exact given the ties, and takes up to m n steps.
//
// Group 0 holds all cells; each other group comes after its parent, which
// `parents` gives. A cell belongs to `group_of_cell` and all its ancestors.
// Each gene is sorted once, and zeros cost nothing. Runs on all cores.
std::vector<std::vector<double>> KolmogorovSmirnovLogP(
    const CellMatrix& values, std::span<const int> group_of_cell,
    std::span<const int> parents, int exact_below = 0);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_
