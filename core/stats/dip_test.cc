#include "core/stats/dip_test.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace celltaxa {
namespace {

// The sample's distribution function is drawn through the points (x[i], i), so
// heights and gaps count values. Each step is 1 high.

// Links each point to its neighbour on the convex hull of the points that come
// before it in the direction `step`. Rising, the links trace greatest convex
// minorants; falling, least concave majorants.
std::vector<int> HullLinks(std::span<const float> x, int step) {
  const int size = static_cast<int>(x.size());
  const int first = step > 0 ? 0 : size - 1;
  std::vector<int> links(size, first);
  for (int point = first + step; point >= 0 && point < size; point += step) {
    int near = point - step;
    while (near != first &&
           (double{x[point]} - x[near]) * (near - links[near]) >=
               (double{x[near]} - x[links[near]]) * (point - near)) {
      near = links[near];
    }
    links[point] = near;
  }
  return links;
}

struct IndexRange {
  bool operator==(const IndexRange&) const = default;

  int low = 0;
  int high = 0;
};

// How far `point` lies above the chord, or 0 if the chord is upright.
double AboveChord(std::span<const float> x, IndexRange chord, int point) {
  const double run = double{x[chord.high]} - x[chord.low];
  if (run == 0) return 0;
  return point - chord.low -
         (double{x[point]} - x[chord.low]) * (chord.high - chord.low) / run;
}

// The hull's corners from one end of a range to the other, ascending.
std::vector<int> HullCorners(const std::vector<int>& links, int from, int to) {
  std::vector<int> corners = {from};
  while ((corners.back() - to) * int64_t{from - to} > 0) {
    corners.push_back(links[corners.back()]);
  }
  if (from > to) std::ranges::reverse(corners);
  return corners;
}

struct HullGap {
  double size = 0;
  // The narrower range in which the mode lies.
  IndexRange mode;
};

// The widest gap between the two hulls, which is at a corner of one of them.
HullGap WidestGap(std::span<const float> x, const std::vector<int>& minorant,
                  const std::vector<int>& majorant) {
  HullGap widest;
  size_t below = 1;
  size_t above = 1;
  while (below + 1 < minorant.size() || above + 1 < majorant.size()) {
    const IndexRange floor = {minorant[below - 1], minorant[below]};
    const IndexRange roof = {majorant[above - 1], majorant[above]};
    HullGap gap;
    if (floor.high <= roof.high && below + 1 < minorant.size()) {
      gap = {1 - AboveChord(x, roof, floor.high), {floor.high, roof.high}};
      ++below;
    } else {
      gap = {1 + AboveChord(x, floor, roof.high), {floor.low, roof.high}};
      ++above;
    }
    if (gap.size >= widest.size) widest = gap;
  }
  return widest;
}

// The furthest that the steps within `range` stray from a hull. `side` is 1 for
// a minorant and -1 for a majorant.
double LargestStray(std::span<const float> x, const std::vector<int>& corners,
                    IndexRange range, int side) {
  double largest = 0;
  for (size_t i = 1; i < corners.size(); ++i) {
    const IndexRange chord = {corners[i - 1], corners[i]};
    if (chord.low < range.low || chord.high > range.high) continue;
    for (int point = chord.low; point <= chord.high; ++point) {
      largest = std::max(largest, 1 + side * AboveChord(x, chord, point));
    }
  }
  return largest;
}

// Narrows the range of the mode, fitting the flanks that it gives up with the
// hulls, until the middle fits at least as well as they do.
double DipOf(std::span<const float> x) {
  const std::vector<int> backward = HullLinks(x, 1);
  const std::vector<int> forward = HullLinks(x, -1);
  IndexRange mode = {0, static_cast<int>(x.size()) - 1};
  double stray = 1;
  while (mode.low < mode.high) {
    const std::vector<int> minorant =
        HullCorners(backward, mode.high, mode.low);
    const std::vector<int> majorant = HullCorners(forward, mode.low, mode.high);
    const HullGap gap = WidestGap(x, minorant, majorant);
    if (gap.size <= stray || gap.mode == mode) break;
    stray =
        std::max({stray, LargestStray(x, minorant, {mode.low, gap.mode.low}, 1),
                  LargestStray(x, majorant, {gap.mode.high, mode.high}, -1)});
    mode = gap.mode;
  }
  return stray / (2 * static_cast<double>(x.size()));
}

constexpr std::array kDipTails = {0.9, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.001};

struct DipQuantiles {
  double size;
  // The values of sqrt(size) * dip that are exceeded with those chances.
  std::array<double, kDipTails.size()> scaled;
};

// From 50,000 simulated uniform samples of each size. The scaled dip tends to a
// limit, so the last row serves for larger samples.
constexpr auto kDipTable = std::to_array<DipQuantiles>({
    {4, {0.250, 0.250, 0.315, 0.375, 0.415, 0.447, 0.464, 0.489}},
    {5, {0.224, 0.273, 0.360, 0.395, 0.417, 0.433, 0.439, 0.446}},
    {6, {0.204, 0.301, 0.366, 0.390, 0.404, 0.440, 0.472, 0.540}},
    {8, {0.233, 0.314, 0.354, 0.400, 0.435, 0.469, 0.487, 0.545}},
    {10, {0.246, 0.309, 0.376, 0.413, 0.442, 0.478, 0.505, 0.575}},
    {15, {0.249, 0.324, 0.385, 0.426, 0.459, 0.498, 0.523, 0.596}},
    {20, {0.254, 0.328, 0.396, 0.437, 0.472, 0.512, 0.541, 0.618}},
    {30, {0.260, 0.337, 0.406, 0.447, 0.484, 0.526, 0.557, 0.643}},
    {50, {0.267, 0.346, 0.415, 0.458, 0.496, 0.540, 0.570, 0.666}},
    {100, {0.274, 0.355, 0.426, 0.470, 0.508, 0.558, 0.592, 0.680}},
    {300, {0.282, 0.364, 0.438, 0.484, 0.523, 0.572, 0.608, 0.706}},
    {1000, {0.287, 0.372, 0.447, 0.494, 0.537, 0.589, 0.622, 0.719}},
    {3000, {0.291, 0.375, 0.451, 0.498, 0.539, 0.590, 0.624, 0.730}},
    {10000, {0.293, 0.377, 0.452, 0.500, 0.543, 0.593, 0.626, 0.731}},
});

double DipPValue(double dip, double size) {
  const auto* larger =
      std::ranges::upper_bound(kDipTable.begin() + 1, kDipTable.end() - 1, size,
                               {}, &DipQuantiles::size);
  const auto* smaller = larger - 1;
  const double between = std::min(
      std::log(size / smaller->size) / std::log(larger->size / smaller->size),
      1.0);
  const double scaled = std::sqrt(size) * dip;
  // The smallest possible dip has a p of 1; log p is interpolated from there.
  double last = 1 / (2 * std::sqrt(size));
  double last_p = 1;
  if (scaled <= last * (1 + 1e-9)) return 1;
  for (size_t i = 0; i < kDipTails.size(); ++i) {
    const double next =
        std::lerp(smaller->scaled[i], larger->scaled[i], between);
    if (scaled < next) {
      return last_p *
             std::pow(kDipTails[i] / last_p, (scaled - last) / (next - last));
    }
    last = next;
    last_p = kDipTails[i];
  }
  return last_p;
}

}  // namespace

DipTest TestDip(std::span<const float> ascending) {
  if (ascending.empty()) return {};
  const auto size = static_cast<double>(ascending.size());
  const double dip = DipOf(ascending);
  return {dip, size < kDipTable.front().size ? 1 : DipPValue(dip, size)};
}

}  // namespace celltaxa
