#ifndef CELLTAXA_CORE_TREE_TYPE_SET_H_
#define CELLTAXA_CORE_TREE_TYPE_SET_H_

#include <algorithm>
#include <vector>

#include "core/tree/tree.h"

namespace celltaxa {

// What a label stands for in a tree. It need not be a whole subtree.
struct TypeSet {
  static TypeSet OfNode(const Tree& tree, int node) {
    return {tree.Leaves(node), node};
  }

  // How many of the leaves are at or below `top`.
  int CountBelow(const Tree& tree, int top) const {
    const auto first = std::ranges::lower_bound(leaves, top);
    const auto below = [&](int leaf) { return tree.Contains(top, leaf); };
    return static_cast<int>(std::partition_point(first, leaves.end(), below) -
                            first);
  }

  // Ascending.
  std::vector<int> leaves;
  // A node that holds them all: the one of the label's name, or the lowest.
  int node = kRoot;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_TYPE_SET_H_
