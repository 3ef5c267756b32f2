// HOPACH: hierarchical partitioning and collapsing (van der Laan and Pollard,
// 2003), as scClassify applies it to cell types.

#ifndef CELLTAXA_CORE_TREE_HOPACH_H_
#define CELLTAXA_CORE_TREE_HOPACH_H_

#include <vector>

#include "core/tree/distances.h"

namespace celltaxa {

// The most levels of groups in a learnt tree. Types that are all equally far
// apart would otherwise be peeled off one to a level.
inline constexpr int kMaxGroupLevels = 12;

// Each item's path. Groups are split into at most `max_parts`, which is 2 or
// more, while that makes them more uniform. Those that are still large are then
// split by silhouette into as many as 9.
std::vector<GroupPath> Hopach(const Distances& distances, int max_parts);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_HOPACH_H_
