#include "core/stats/gene_tests.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace celltaxa {

GeneMoments GeneMoments::Of(const GroupSummary& group, int gene) {
  // Sums that were added and subtracted leave rounding where 0 is meant.
  constexpr double kRounding = 1e-11;
  const GeneSums& sums = group.genes[gene];
  const auto cells = static_cast<double>(group.cells);
  if (sums.detected == 0) return {.cells = cells};
  const double mean = sums.sum / cells;
  const double scatter = sums.squares - mean * sums.sum;
  return {
      .cells = cells,
      .mean = mean,
      .scatter = cells > 1 && scatter > kRounding * sums.squares ? scatter : 0,
      .detected = static_cast<double>(sums.detected) / cells};
}

double PooledVariance(const GeneMoments& group, const GeneMoments& rest) {
  return (group.scatter + rest.scatter) /
         std::max(group.cells + rest.cells - 2, 1.0);
}

double BartlettStatistic(const GeneMoments& group, const GeneMoments& rest) {
  const double pooled = PooledVariance(group, rest);
  if (group.cells < 2 || rest.cells < 2 || pooled == 0) return 0;
  const double a = group.cells - 1;
  const double b = rest.cells - 1;
  const double log_ratio = -a * std::log(group.scatter / a / pooled) -
                           b * std::log(rest.scatter / b / pooled);
  return std::max(log_ratio, 0.0) / (1 + (1 / a + 1 / b - 1 / (a + b)) / 3);
}

double Separation(const GeneMoments& group, const GeneMoments& rest) {
  const double gap = std::abs(group.mean - rest.mean);
  if (gap == 0) return 0;
  const auto weighted = [](const GeneMoments& side) {
    return side.cells * side.scatter / std::max(side.cells - 1, 1.0);
  };
  const double variance =
      (weighted(group) + weighted(rest)) / (group.cells + rest.cells);
  return variance > 0 ? gap / std::sqrt(variance)
                      : std::numeric_limits<double>::infinity();
}

double YatesStatistic(Proportion group, Proportion rest) {
  const auto cells = static_cast<double>(group.cells + rest.cells);
  const auto hits = static_cast<double>(group.hits + rest.hits);
  const double margins =
      hits * (cells - hits) * static_cast<double>(group.cells * rest.cells);
  if (margins == 0) return 0;
  const auto imbalance = static_cast<double>(
      std::abs(group.hits * rest.cells - rest.hits * group.cells));
  const double corrected = std::max(imbalance - cells / 2, 0.0);
  return cells * corrected * corrected / margins;
}

}  // namespace celltaxa
