// Clustering after SIMLR (Wang and others, Nature Methods 14, 2017), on a graph
// of nearest neighbours rather than on all pairs.

#ifndef CELLTAXA_CORE_ANALYSIS_SIMLR_H_
#define CELLTAXA_CORE_ANALYSIS_SIMLR_H_

#include <cstdint>
#include <vector>

#include "Eigen/Core"

namespace celltaxa {

// Fewer points cannot show whether they have structure.
inline constexpr int kMinClusterPoints = 20;

// A cluster, from 0, for each column of `points`, of which there are at least
// kMinClusterPoints. If `clusters` is 0 the eigengap picks their number, which
// is 1 where there is no clear gap. Some clusters may be empty if points
// coincide. Memory is linear in the points, and time quadratic.
std::vector<int> Simlr(const Eigen::MatrixXf& points, int clusters,
                       uint64_t seed);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_SIMLR_H_
