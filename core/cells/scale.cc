#include "core/cells/scale.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"

namespace celltaxa {
namespace {

// One thing that the values might be.
struct Reading {
  double Undo(double value) const {
    return log_of_base == 0 ? value : std::expm1(value * log_of_base);
  }

  v1::Scale scale;
  double log_of_base;
  const char* undone;
};

constexpr std::array<Reading, 4> kReadings = {{
    {v1::SCALE_LINEAR, 0, "as they are"},
    {v1::SCALE_LN, 1, "with ln(1 + x) undone"},
    {v1::SCALE_LOG2, std::numbers::ln2, "with log2(1 + x) undone"},
    {v1::SCALE_UNSPECIFIED, std::numbers::ln10, "with log10(1 + x) undone"},
}};
constexpr const Reading& kNaturalLog = kReadings[1];

// How badly each reading fits some evidence.
using Misfits = std::array<double, kReadings.size()>;

// log2 of a billion. No cell's logarithms reach it.
constexpr float kLargestLogarithm = 30;
// The cells looked at, which are spread over the sample.
constexpr int kMostCells = 200;

// The reading that fits well, and far better than any other.
std::optional<int> ClearBest(const Misfits& misfits) {
  constexpr double kGoodFit = 0.03;
  constexpr double kMargin = 3;
  const auto best = std::ranges::min_element(misfits);
  const auto rivals = std::ranges::count_if(
      misfits, [&](double misfit) { return misfit <= kMargin * *best + 1e-6; });
  if (*best > kGoodFit || rivals > 1) return std::nullopt;
  return static_cast<int>(best - misfits.begin());
}

std::vector<float> SmallestDistinct(std::span<const float> values) {
  constexpr size_t kKept = 6;
  std::vector<float> smallest;
  for (const float value : values) {
    if (smallest.size() == kKept && value >= smallest.back()) continue;
    const auto place = std::ranges::lower_bound(smallest, value);
    if (place != smallest.end() && *place == value) continue;
    smallest.insert(place, value);
    if (smallest.size() > kKept) smallest.pop_back();
  }
  return smallest;
}

// A cell's linear values are counts times one factor, so they are multiples of
// a step. Returns their mean distance from such multiples, in steps.
double LatticeMisfit(const Reading& reading, std::span<const float> ascending) {
  // Beyond this many steps, rounding in the file hides the lattice.
  constexpr double kMostSteps = 200;
  double step = reading.Undo(ascending.front());
  for (size_t i = 1; i < ascending.size(); ++i) {
    const double gap =
        reading.Undo(ascending[i]) - reading.Undo(ascending[i - 1]);
    // The smallest value is more than one count.
    if (gap < 0.6 * step) step = gap;
  }
  if (reading.Undo(ascending[1]) > kMostSteps * step) return 1;
  double distance = 0;
  for (const float value : ascending) {
    const double steps = reading.Undo(value) / step;
    distance += std::abs(steps - std::round(steps));
  }
  return distance / static_cast<double>(ascending.size() - 1);
}

std::optional<int> ByLattice(std::span<const SparseCell> cells) {
  std::array<int, kReadings.size()> votes = {};
  int voters = 0;
  for (const SparseCell& cell : cells) {
    const std::vector<float> smallest = SmallestDistinct(cell.values);
    if (smallest.size() < 2) continue;
    ++voters;
    Misfits misfits;
    for (size_t i = 0; i < kReadings.size(); ++i) {
      misfits[i] = LatticeMisfit(kReadings[i], smallest);
    }
    if (const auto best = ClearBest(misfits)) ++votes[*best];
  }
  const auto winner = std::ranges::max_element(votes);
  if (3 * *winner <= voters) return std::nullopt;
  return static_cast<int>(winner - votes.begin());
}

std::vector<double> SortedLogTotals(const Reading& reading,
                                    std::span<const SparseCell> cells) {
  std::vector<double> totals;
  for (const SparseCell& cell : cells) {
    double total = 0;
    for (const float value : cell.values) total += reading.Undo(value);
    totals.push_back(std::log10(total));
  }
  std::ranges::sort(totals);
  return totals;
}

// Values such as TPM have no lattice, but every cell has the same total.
std::optional<int> ByTotals(std::span<const SparseCell> cells) {
  constexpr size_t kFewestForSpread = 4;
  Misfits misfits;
  for (size_t i = 0; i < kReadings.size(); ++i) {
    const std::vector<double> totals = SortedLogTotals(kReadings[i], cells);
    const size_t quarter = totals.size() / 4;
    misfits[i] = totals.size() >= kFewestForSpread
                     ? totals[totals.size() - 1 - quarter] - totals[quarter]
                     // Among so few cells, only a power of ten stands out.
                     : 100 * std::abs(totals[0] - std::round(totals[0]));
  }
  return ClearBest(misfits);
}

absl::StatusOr<ScaleGuess> Decide(int best, const char* evidence) {
  const Reading& reading = kReadings[best];
  const std::string explanation =
      fmt::format("{}, {}", reading.undone, evidence);
  if (reading.scale == v1::SCALE_UNSPECIFIED) {
    return kInvalidArgument("UNSUPPORTED_SCALE",
                            "the values are logarithms to base 10 ({}); give "
                            "counts, or logarithms to base e or 2",
                            explanation);
  }
  return ScaleGuess{reading.scale, false, explanation};
}

ScaleGuess AssumeBase(std::span<const SparseCell> cells) {
  // Nobody scales a cell to more than a million.
  constexpr double kLargestLogTotal = 6.05;
  const std::vector<double> totals = SortedLogTotals(kNaturalLog, cells);
  if (totals[totals.size() * 3 / 4] > kLargestLogTotal) {
    return {v1::SCALE_LOG2, true,
            "the values look like logarithms but do not show their base; base "
            "2 was assumed, as base e would give totals above a million"};
  }
  return {v1::SCALE_LN, true,
          "the values look like logarithms but do not show their base; base e "
          "was assumed"};
}

}  // namespace

absl::StatusOr<ScaleGuess> DetectScale(const CellMatrix& sample) {
  std::vector<SparseCell> cells;
  float largest = 0;
  bool whole = true;
  for (int cell = 0; cell < sample.cells(); ++cell) {
    if (sample[cell].size() > 0) cells.push_back(sample[cell]);
  }
  if (cells.empty()) {
    return ScaleGuess{v1::SCALE_COUNTS, true,
                      "the cells looked at are empty; counts were assumed"};
  }
  if (cells.size() > kMostCells) {
    for (size_t i = 0; i < kMostCells; ++i) {
      cells[i] = cells[i * cells.size() / kMostCells];
    }
    cells.resize(kMostCells);
  }
  for (const SparseCell& cell : cells) {
    for (const float value : cell.values) {
      largest = std::max(largest, value);
      whole = whole && value == std::trunc(value);
    }
  }

  if (whole) {
    return ScaleGuess{v1::SCALE_COUNTS, false, "the values are whole numbers"};
  }
  if (largest > kLargestLogarithm) {
    return ScaleGuess{
        v1::SCALE_LINEAR, false,
        fmt::format("the values have fractions, and {:g} is too large for a "
                    "logarithm",
                    largest)};
  }
  if (const auto best = ByLattice(cells)) {
    return Decide(*best, "each cell's values are multiples of one step");
  }
  if (const auto best = ByTotals(cells)) {
    return Decide(*best, "the values give every cell the same total");
  }
  return AssumeBase(cells);
}

}  // namespace celltaxa
