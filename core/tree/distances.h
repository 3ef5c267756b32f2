#ifndef CELLTAXA_CORE_TREE_DISTANCES_H_
#define CELLTAXA_CORE_TREE_DISTANCES_H_

#include <cstddef>
#include <span>
#include <vector>

namespace celltaxa {

// Symmetric distances between items, which start at 0.
class Distances {
 public:
  explicit Distances(int size)
      : size_(size), values_(static_cast<size_t>(size) * size) {}

  // 1 - Pearson's correlation between profiles of one length. A constant
  // profile correlates with nothing. Runs on all cores.
  static Distances Pearson(std::span<const std::vector<double>> profiles);

  int size() const { return size_; }
  double operator()(int a, int b) const { return values_[a * size_ + b]; }
  void Set(int a, int b, double distance) {
    values_[a * size_ + b] = values_[b * size_ + a] = distance;
  }

  // The distances among `items`, which become items 0, 1 and so on.
  Distances Among(std::span<const int> items) const;

 private:
  int size_;
  std::vector<double> values_;
};

// An item's group at each level of a hierarchy, from the top. The numbers only
// tell apart the parts of one group.
using GroupPath = std::vector<int>;

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_TREE_DISTANCES_H_
