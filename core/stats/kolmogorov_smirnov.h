// The one-sided Kolmogorov-Smirnov test, for every group of a hierarchy against
// its siblings at once.

#ifndef CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_
#define CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_

#include <span>
#include <vector>

#include "core/cells/cell_matrix.h"

namespace celltaxa {

// For each group and gene, the statistic m n / (m + n) D^2. D is the most by
// which the group's share of cells above any value exceeds its siblings' share,
// and m and n are their numbers of cells.
//
// Group 0 holds all cells; each other group comes after its parent, which
// `parents` gives. A cell belongs to `group_of_cell` and all its ancestors.
// Each gene is sorted once, and zeros cost nothing. Runs on all cores.
std::vector<std::vector<double>> KolmogorovSmirnovStatistics(
    const CellMatrix& values, std::span<const int> group_of_cell,
    std::span<const int> parents);

// The natural logarithm of the statistic's asymptotic p-value.
inline double KolmogorovSmirnovLogP(double statistic) { return -2 * statistic; }

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_KOLMOGOROV_SMIRNOV_H_
