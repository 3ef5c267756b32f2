#ifndef CELLTAXA_CORE_TREE_BUILD_TREE_H_
#define CELLTAXA_CORE_TREE_BUILD_TREE_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/options.pb.h"
#include "core/cells/type_summaries.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The user's tree if `options` has one, or else one learnt from the types' mean
// expression of their marker genes. Takes two or more distinct labels, and a
// summary of at least one cell for each. Tree::Find gives every label's node.
// In a learnt tree the labels are the leaves, and inner nodes are named after
// their largest types. The same at any thread count.
absl::StatusOr<Tree> BuildTree(std::span<const std::string> labels,
                               std::span<const GroupSummary> summaries,
                               const v1::TreeOptions& options);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_BUILD_TREE_H_
