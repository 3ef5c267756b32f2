#ifndef CELLTAXA_CORE_STATS_HIGHEST_H_
#define CELLTAXA_CORE_STATS_HIGHEST_H_

#include <span>
#include <vector>

namespace celltaxa {

// The positions of the `count` highest scores, best first, and the first of
// equal ones first. NaN is lowest.
std::vector<int> HighestOf(std::span<const float> scores, int count);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_HIGHEST_H_
