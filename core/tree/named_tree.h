#ifndef CELLTAXA_CORE_TREE_NAMED_TREE_H_
#define CELLTAXA_CORE_TREE_NAMED_TREE_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/tree/distances.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The tree whose leaves are `labels`, grouped by the first kMaxGroupLevels of
// their `paths`. No node has just one child. Children with more `cells` come
// first, and an inner node is named after its largest types, as "CD4 T / CD8 T"
// or "L2/3 IT, L6 CT and 9 others".
absl::StatusOr<Tree> TreeFromPaths(std::span<const std::string> labels,
                                   std::span<const int64_t> cells,
                                   std::span<const GroupPath> paths);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_NAMED_TREE_H_
