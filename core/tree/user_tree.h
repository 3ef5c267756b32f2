#ifndef CELLTAXA_CORE_TREE_USER_TREE_H_
#define CELLTAXA_CORE_TREE_USER_TREE_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/options.pb.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The name of the root of every tree but a user's that names its own.
inline constexpr char kRootName[] = "all";

// The tree that `options.edges()` describe, in which Tree::Find gives the node
// of each of `labels`.
//
// A sole top node that is not a label is the root; otherwise a root is added. A
// label may name an inner node. Branches that hold no label are pruned, nodes
// with one child are kept, and children keep the order of their edges. An edge
// may repeat, and one from a node to itself only says that the node exists.
// Fails on a cycle, a node with two parents, or a label that is not there.
absl::StatusOr<Tree> TreeFromEdges(const v1::TreeOptions& options,
                                   std::span<const std::string> labels);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_USER_TREE_H_
