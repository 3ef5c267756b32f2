#ifndef CELLTAXA_CORE_TREE_LINKAGE_H_
#define CELLTAXA_CORE_TREE_LINKAGE_H_

#include <vector>

#include "core/tree/distances.h"

namespace celltaxa {

// Each item's path in the binary tree of complete-linkage clustering, which
// joins the two groups whose furthest items are nearest. Takes quadratic time.
std::vector<GroupPath> CompleteLinkage(Distances distances);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_LINKAGE_H_
