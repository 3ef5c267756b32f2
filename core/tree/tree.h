#ifndef CELLTAXA_CORE_TREE_TREE_H_
#define CELLTAXA_CORE_TREE_TREE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace celltaxa {
namespace v1 {
class Tree;
}  // namespace v1

inline constexpr int kRoot = 0;
inline constexpr int kNoNode = -1;

// A tree of cell types. Nodes are numbered in depth-first order from kRoot, so
// a parent precedes its children and a subtree is a range of numbers. The root
// has children; another node may have none (a leaf), one or many. Below the
// root, names are distinct. Immutable.
class Tree {
 public:
  struct Node {
    std::string name;
    int parent = kNoNode;
  };

  // Fails unless `nodes` are such a tree.
  static absl::StatusOr<Tree> Create(std::vector<Node> nodes);
  static absl::StatusOr<Tree> FromProto(const v1::Tree& proto);
  v1::Tree ToProto() const;

  int size() const { return static_cast<int>(nodes_.size()); }
  const std::string& name(int node) const { return nodes_[node].name; }
  int parent(int node) const { return nodes_[node].parent; }
  const std::vector<int>& children(int node) const { return children_[node]; }
  bool is_leaf(int node) const { return children_[node].empty(); }
  // The root is at level 0.
  int level(int node) const { return levels_[node]; }
  // The level of the deepest leaf.
  int depth() const;

  // Whether `node` is `ancestor` or lies below it.
  bool Contains(int ancestor, int node) const {
    return ancestor <= node && node < ends_[ancestor];
  }
  // The leaves at or below `node`, ascending.
  std::vector<int> Leaves(int node = kRoot) const;
  int leaf_count(int node) const { return leaf_counts_[node]; }
  // The node at `level` on the way to `node`, or `node` if it is not so deep.
  int AncestorAt(int node, int level) const;
  int CommonAncestor(int a, int b) const;
  // The node below the root that has this name, or kNoNode.
  int Find(const std::string& name) const;

 private:
  Tree() = default;

  std::vector<Node> nodes_;
  std::vector<std::vector<int>> children_;
  std::vector<int> levels_;
  std::vector<int> leaf_counts_;
  // One past each subtree's last node.
  std::vector<int> ends_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_TREE_H_
