#include "core/analysis/joint_tree.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "core/analysis/similar_labels.h"
#include "core/base/limits.h"
#include "core/base/status.h"
#include "core/tree/named_tree.h"

namespace celltaxa {
namespace {

using Labels = std::set<std::string>;
using LabelMap = std::map<std::string, Labels>;

// One model's tree, in terms of the joint vocabulary.
struct MemberTree {
  Tree tree;
  // Whether a user named its inner nodes.
  bool named = false;
  // For each node.
  std::vector<Labels> types;
};

absl::StatusOr<LabelMap> LabelMapOf(const v1::JointOptions& options) {
  constexpr int kMaxMappings = 10 * kMaxTypes;
  if (options.label_map_size() > kMaxMappings) {
    return kInvalidArgument("BAD_LABEL_MAP",
                            "the label map has {} rows; the limit is {}",
                            options.label_map_size(), kMaxMappings);
  }
  LabelMap map;
  for (const v1::LabelMapping& row : options.label_map()) {
    if (row.label().empty() || row.type().empty() ||
        std::max(row.label().size(), row.type().size()) > kMaxNameBytes) {
      return kInvalidArgument("BAD_LABEL_MAP",
                              "each row of the label map needs a label and a "
                              "type, of 1 to {} bytes each",
                              kMaxNameBytes);
    }
    map[row.label()].insert(row.type());
  }
  return map;
}

Labels Mapped(const LabelMap& map, const std::string& label) {
  const auto entry = map.find(label);
  return entry == map.end() ? Labels{label} : entry->second;
}

// Replaces each label that names a group by the group's types, to any depth.
// Where trees nest two names both ways round, the first reached stays a type.
Labels Expanded(const LabelMap& groups, const Labels& labels) {
  Labels types;
  Labels seen = labels;
  std::vector<std::string> open(labels.begin(), labels.end());
  while (!open.empty()) {
    const std::string label = std::move(open.back());
    open.pop_back();
    for (const std::string& part : Mapped(groups, label)) {
      if (part == label) types.insert(label);
      if (seen.insert(part).second) open.push_back(part);
    }
  }
  return types.empty() ? labels : types;
}

// The labels below each inner node that a user named.
LabelMap NamedGroups(std::span<const MemberTree> members, const LabelMap& map) {
  LabelMap groups;
  for (const auto& [tree, named, types] : members) {
    for (int node = 1; named && node < tree.size(); ++node) {
      const Labels names = Mapped(map, tree.name(node));
      if (tree.is_leaf(node) || names.size() > 1) continue;
      for (const int leaf : tree.Leaves(node)) {
        groups[*names.begin()].merge(Mapped(map, tree.name(leaf)));
      }
    }
  }
  return groups;
}

void SetTypes(const LabelMap& map, const LabelMap& groups, MemberTree& member) {
  const Tree& tree = member.tree;
  member.types.resize(tree.size());
  for (const int leaf : tree.Leaves()) {
    const Labels types = Expanded(groups, Mapped(map, tree.name(leaf)));
    for (int node = leaf; node != kNoNode; node = tree.parent(node)) {
      member.types[node].insert(types.begin(), types.end());
    }
  }
}

// Gives a path to each of the member's types that has none: that of the group
// of its nearest relatives that do, and then its own way down from there.
void Graft(const MemberTree& member, int first_group,
           std::map<std::string, GroupPath>& paths) {
  const Tree& tree = member.tree;
  std::vector<GroupPath> path_of_node(tree.size());
  for (int node = 1; node < tree.size(); ++node) {
    GroupPath& path = path_of_node[node];
    bool anchored = false;
    for (const std::string& type : member.types[node]) {
      const auto placed = paths.find(type);
      if (placed == paths.end()) continue;
      if (!std::exchange(anchored, true)) path = placed->second;
      path.erase(std::ranges::mismatch(path, placed->second).in1, path.end());
    }
    if (anchored) continue;
    path = path_of_node[tree.parent(node)];
    path.push_back(first_group + node);
  }
  for (const int leaf : tree.Leaves()) {
    for (const std::string& type : member.types[leaf]) {
      const auto [entry, added] = paths.try_emplace(type, path_of_node[leaf]);
      // Its own last step, so that a relative can later be put beside it.
      if (added) entry->second.push_back(-static_cast<int>(paths.size()));
    }
  }
}

absl::StatusOr<Tree> GraftAll(
    std::span<const MemberTree> members,
    std::span<const v1::ModelDescription* const> models) {
  std::vector<int> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) {
    return std::pair(members[i].types[kRoot].size(),
                     members[i].tree.Leaves().size());
  });
  std::map<std::string, GroupPath> path_of_type;
  std::map<std::string, int64_t> cells_of_type;
  for (const int i : order) {
    Graft(members[i], i * kMaxTreeNodes, path_of_type);
    for (const v1::TypeDescription& label : models[i]->types()) {
      for (const std::string& type : members[i].types[label.node()]) {
        cells_of_type[type] += label.cells();
      }
    }
  }
  if (path_of_type.size() > kMaxTypes) {
    return kResourceExhausted(
        "TOO_MANY_TYPES", "the models have {} types in all; the limit is {}",
        path_of_type.size(), kMaxTypes);
  }
  std::vector<std::string> types;
  std::vector<int64_t> cells;
  std::vector<GroupPath> paths;
  for (auto& [type, path] : path_of_type) {
    types.push_back(type);
    cells.push_back(cells_of_type[type]);
    paths.push_back(std::move(path));
  }
  return TreeFromPaths(types, cells, paths);
}

// Empty if the tree has none of the types.
TypeSet SetOf(const Tree& tree, const std::map<std::string, int>& node_of_name,
              const Labels& types) {
  TypeSet set;
  for (const std::string& type : types) {
    const auto entry = node_of_name.find(type);
    if (entry != node_of_name.end()) set.leaves.push_back(entry->second);
  }
  std::ranges::sort(set.leaves);
  if (!set.leaves.empty()) {
    set.node = tree.CommonAncestor(set.leaves.front(), set.leaves.back());
  }
  return set;
}

// Renames each group that holds, of some model's types, just those of a node
// that a user named or a label that stands for several.
absl::StatusOr<Tree> WithUsersNames(const JointTree& joint,
                                    std::span<const MemberTree> members) {
  const Tree& tree = joint.tree;
  std::vector<Tree::Node> nodes(tree.size());
  Labels taken;
  for (int node = 0; node < tree.size(); ++node) {
    nodes[node] = {tree.name(node), tree.parent(node)};
    taken.insert(tree.name(node));
  }
  std::vector<bool> renamed(tree.size());
  for (size_t i = 0; i < members.size(); ++i) {
    const Tree& own = members[i].tree;
    for (int node = own.size() - 1; node > kRoot; --node) {
      const TypeSet& set = joint.sets[i][node];
      const auto inside = [&](int leaf) {
        return tree.Contains(set.node, leaf);
      };
      if ((members[i].named || own.is_leaf(node)) && set.node != kRoot &&
          set.leaves.size() > 1 && !renamed[set.node] &&
          std::ranges::count_if(joint.sets[i][kRoot].leaves, inside) ==
              std::ssize(set.leaves) &&
          taken.insert(own.name(node)).second) {
        nodes[set.node].name = own.name(node);
        renamed[set.node] = true;
      }
    }
  }
  return Tree::Create(std::move(nodes));
}

std::vector<std::string> SpellingNotes(std::span<const MemberTree> members) {
  std::vector<std::vector<std::string>> vocabularies;
  std::set<std::pair<std::string, std::string>> pairs;
  for (const MemberTree& member : members) {
    std::vector<std::string> own(member.types[kRoot].begin(),
                                 member.types[kRoot].end());
    for (const std::vector<std::string>& earlier : vocabularies) {
      for (const auto& [a, b] : SimilarLabels(earlier, own)) {
        pairs.insert(std::minmax(a, b));
      }
    }
    vocabularies.push_back(std::move(own));
  }
  std::vector<std::string> notes;
  notes.reserve(pairs.size());
  for (const auto& [a, b] : pairs) {
    notes.push_back(
        fmt::format("'{}' and '{}' look like one type spelt twice. If so, join "
                    "them in a label map.",
                    a, b));
  }
  return notes;
}

}  // namespace

absl::StatusOr<JointTree> JoinTrees(
    std::span<const v1::ModelDescription* const> models,
    const v1::JointOptions& options) {
  ASSIGN_OR_RETURN(const LabelMap map, LabelMapOf(options));
  std::vector<MemberTree> members;
  for (const v1::ModelDescription* model : models) {
    ASSIGN_OR_RETURN(Tree tree, Tree::FromProto(model->tree()));
    members.push_back({std::move(tree),
                       !model->provenance().options().tree().edges().empty()});
  }
  const LabelMap groups = NamedGroups(members, map);
  for (MemberTree& member : members) SetTypes(map, groups, member);
  ASSIGN_OR_RETURN(Tree tree, GraftAll(members, models));

  JointTree joint = {.tree = std::move(tree), .notes = SpellingNotes(members)};
  std::map<std::string, int> leaf_of_type;
  for (const int leaf : joint.tree.Leaves()) {
    leaf_of_type[joint.tree.name(leaf)] = leaf;
  }
  for (const MemberTree& member : members) {
    std::vector<TypeSet>& sets = joint.sets.emplace_back();
    for (const Labels& types : member.types) {
      sets.push_back(SetOf(joint.tree, leaf_of_type, types));
    }
  }
  for (const LabelMap* source : {&map, &groups}) {
    for (const auto& [label, unused] : *source) {
      const int node =
          SetOf(joint.tree, leaf_of_type, Expanded(groups, Mapped(map, label)))
              .node;
      if (node != kRoot) joint.node_of_label[label] = node;
    }
  }
  ASSIGN_OR_RETURN(joint.tree, WithUsersNames(joint, members));
  joint.described = joint.tree.ToProto();
  for (size_t i = 0; i < models.size(); ++i) {
    for (int node = 1; node < members[i].tree.size(); ++node) {
      const v1::Node& own = models[i]->tree().nodes(node);
      v1::Node& shared =
          *joint.described.mutable_nodes(joint.sets[i][node].node);
      if (shared.name() == own.name() && shared.ontology_id().empty()) {
        shared.set_ontology_id(own.ontology_id());
      }
    }
  }
  return joint;
}

}  // namespace celltaxa
