#include "core/stats/highest.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace celltaxa {

std::vector<int> HighestOf(std::span<const float> scores, int count) {
  const size_t wanted = std::min<size_t>(count, scores.size());
  if (wanted == 0) return {};
  // Negated scores, so that the best sort first.
  std::vector<std::pair<float, int>> best;
  best.reserve(2 * wanted);
  // A score must pass this to be among the best so far. Nearly none do.
  float bar = NAN;
  for (int i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] <= bar) continue;
    best.emplace_back(std::isnan(scores[i]) ? INFINITY : -scores[i], i);
    if (best.size() < 2 * wanted) continue;
    std::ranges::nth_element(best, best.begin() + wanted - 1);
    best.resize(wanted);
    bar = -best.back().first;
  }
  std::ranges::sort(best);
  std::vector<int> positions(wanted);
  for (size_t i = 0; i < wanted; ++i) positions[i] = best[i].second;
  return positions;
}

}  // namespace celltaxa
