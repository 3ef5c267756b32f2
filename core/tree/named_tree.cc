#include "core/tree/named_tree.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/tree/hopach.h"
#include "core/tree/user_tree.h"
#include "fmt/format.h"

namespace celltaxa {
namespace {

// The fullest of several wordings that fits a plot's legend.
std::string GroupName(const std::vector<std::string>& largest_first) {
  constexpr size_t kMaxBytes = 60;
  constexpr size_t kMaxListed = 3;
  const size_t count = largest_first.size();
  std::vector<std::string> wordings;
  if (count <= kMaxListed) {
    wordings.push_back(fmt::format("{}", fmt::join(largest_first, " / ")));
  } else {
    wordings.push_back(fmt::format("{}, {} and {} others", largest_first[0],
                                   largest_first[1], count - 2));
  }
  wordings.push_back(fmt::format("{} and {} other{}", largest_first[0],
                                 count - 1, count > 2 ? "s" : ""));
  for (const std::string& wording : wordings) {
    if (wording.size() <= kMaxBytes) return wording;
  }
  // A long name that says something is still better than a bare count.
  constexpr size_t kMaxLeaderBytes = 200;
  return largest_first[0].size() <= kMaxLeaderBytes
             ? wordings.back()
             : fmt::format("group of {} types", count);
}

class PathTreeBuilder {
 public:
  PathTreeBuilder(std::span<const std::string> labels,
                  std::span<const int64_t> cells,
                  std::span<const GroupPath> paths)
      : labels_(labels),
        cells_(cells),
        paths_(paths),
        taken_(labels.begin(), labels.end()) {}

  std::vector<Tree::Node> Build() && {
    std::vector<int> types(labels_.size());
    std::iota(types.begin(), types.end(), 0);
    std::ranges::sort(types, [&](int a, int b) {
      return std::tie(cells_[b], labels_[a]) < std::tie(cells_[a], labels_[b]);
    });
    AddChildren(kRoot, types, 0);
    return std::move(nodes_);
  }

 private:
  // The parts of `types` at `level`, each in the order of `types`.
  std::vector<std::vector<int>> PartsAt(const std::vector<int>& types,
                                        int level) const {
    std::map<int, size_t> part_of_group;
    std::vector<std::vector<int>> parts;
    for (const int type : types) {
      size_t part = parts.size();
      if (level <
          std::min<int64_t>(std::ssize(paths_[type]), kMaxGroupLevels)) {
        part =
            part_of_group.try_emplace(paths_[type][level], part).first->second;
      }
      if (part == parts.size()) parts.emplace_back();
      parts[part].push_back(type);
    }
    std::ranges::stable_sort(parts, std::greater(), [&](const auto& part) {
      int64_t cells = 0;
      for (const int type : part) cells += cells_[type];
      return cells;
    });
    return parts;
  }

  void AddChildren(int parent, const std::vector<int>& types, int level) {
    const std::vector<std::vector<int>> parts = PartsAt(types, level);
    for (const std::vector<int>& part : parts) {
      if (part.size() == 1) {
        nodes_.push_back({labels_[part[0]], parent});
      } else if (parts.size() == 1) {
        AddChildren(parent, part, level + 1);
      } else {
        nodes_.push_back({FreshName(part), parent});
        AddChildren(static_cast<int>(nodes_.size()) - 1, part, level + 1);
      }
    }
  }

  std::string FreshName(const std::vector<int>& types) {
    std::vector<std::string> names;
    names.reserve(types.size());
    for (const int type : types) names.push_back(labels_[type]);
    const std::string plain = GroupName(names);
    std::string name = plain;
    for (int number = 1; !taken_.insert(name).second; ++number) {
      name = fmt::format("{} (group {})", plain, number);
    }
    return name;
  }

  std::span<const std::string> labels_;
  std::span<const int64_t> cells_;
  std::span<const GroupPath> paths_;
  absl::flat_hash_set<std::string> taken_;
  std::vector<Tree::Node> nodes_ = {{kRootName, kNoNode}};
};

}  // namespace

absl::StatusOr<Tree> TreeFromPaths(std::span<const std::string> labels,
                                   std::span<const int64_t> cells,
                                   std::span<const GroupPath> paths) {
  return Tree::Create(PathTreeBuilder(labels, cells, paths).Build());
}

}  // namespace celltaxa
