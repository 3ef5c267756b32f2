#ifndef CELLTAXA_CORE_STATS_HIGHEST_H_
#define CELLTAXA_CORE_STATS_HIGHEST_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace celltaxa {

// The positions of the `count` highest scores, best first, and the first of
// equal ones first. NaN is lowest.
inline std::vector<int> HighestOf(std::span<const float> scores, int count) {
  const auto key = [&](int i) {
    return std::isnan(scores[i]) ? -std::numeric_limits<float>::infinity()
                                 : scores[i];
  };
  std::vector<int> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + std::min<int64_t>(count, std::ssize(order));
  std::partial_sort(order.begin(), end, order.end(), [&](int a, int b) {
    return key(a) != key(b) ? key(a) > key(b) : a < b;
  });
  return {order.begin(), end};
}

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_HIGHEST_H_
