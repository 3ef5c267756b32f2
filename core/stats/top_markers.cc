#include "core/stats/top_markers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/stats/multiple_testing.h"

namespace celltaxa {
namespace {

std::vector<Marker> MarkersOf(ModeratedTests tests, int count) {
  std::vector<GeneContrast>& genes = tests.genes;
  std::stable_sort(genes.begin(), genes.end(),
                   [](const GeneContrast& a, const GeneContrast& b) {
                     return std::abs(a.t) > std::abs(b.t);
                   });
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(genes) && std::ssize(ranks) < count;
       ++rank) {
    if (genes[rank].t > 0) ranks.push_back(rank);
  }
  if (ranks.empty()) return {};
  const auto log_p = [&](int rank) { return tests.LogP(genes[rank].t); };
  const std::vector<double> adjusted =
      AdjustLogP(static_cast<int>(genes.size()), ranks.back() + 1, log_p);
  std::vector<Marker> markers;
  markers.reserve(ranks.size());
  for (const int rank : ranks) {
    markers.push_back({genes[rank], log_p(rank), adjusted[rank]});
  }
  return markers;
}

}  // namespace

std::vector<std::vector<Marker>> TopMarkers(
    std::span<const GroupSummary> groups, int count, int64_t min_detected) {
  GroupSummary all;
  for (const GroupSummary& group : groups) all += group;
  std::vector<std::vector<Marker>> markers(groups.size());
  ParallelFor(std::ssize(groups), [&](int64_t group) {
    GroupSummary rest = all;
    rest -= groups[group];
    markers[group] =
        MarkersOf(TestModerated(groups[group], rest, min_detected), count);
  });
  return markers;
}

int64_t MinDetectedCells(std::span<const int64_t> cells_per_type) {
  const int64_t cells =
      std::accumulate(cells_per_type.begin(), cells_per_type.end(), int64_t{0});
  int64_t least = (cells + 19) / 20;
  for (const int64_t type_cells : cells_per_type) {
    least = std::min(least, type_cells);
  }
  return least;
}

}  // namespace celltaxa
