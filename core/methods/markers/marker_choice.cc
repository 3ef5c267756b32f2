#include "core/methods/markers/marker_choice.h"

#include <algorithm>
#include <cmath>

#include "core/stats/highest.h"

namespace celltaxa {
namespace {

constexpr int kRaisedOverall = 20;
constexpr int kCloseRivals = 3;
constexpr int kRaisedPerRival = 5;
// Few, since a cell of an unknown type lacks these genes too.
constexpr int kLoweredPerRival = 3;

struct Pool {
  std::vector<float> means;
  std::vector<float> variances;
};

// Labels count by the root of their cells, so that rare ones are not drowned.
Pool PoolOf(std::span<const GroupSummary> summaries,
            std::span<const int> labels) {
  const size_t genes = summaries.front().genes.size();
  Pool pool = {std::vector<float>(genes), std::vector<float>(genes)};
  double total = 0;
  for (const int label : labels) total += std::sqrt(summaries[label].cells);
  for (const int label : labels) {
    const double per_cell = 1 / (std::sqrt(summaries[label].cells) * total);
    for (size_t gene = 0; gene < genes; ++gene) {
      pool.means[gene] += per_cell * summaries[label].genes[gene].sum;
      pool.variances[gene] += per_cell * summaries[label].genes[gene].squares;
    }
  }
  for (size_t gene = 0; gene < genes; ++gene) {
    pool.variances[gene] = std::max(
        pool.variances[gene] - pool.means[gene] * pool.means[gene], 0.0F);
  }
  return pool;
}

// How far each gene is higher in `high` than in `low`, in deviations.
std::vector<float> Effects(const Pool& high, const Pool& low) {
  // So that a faint gene is not picked for being steady.
  constexpr float kVarianceFloor = 1;
  std::vector<float> effects(high.means.size());
  for (size_t gene = 0; gene < effects.size(); ++gene) {
    const float variance = (high.variances[gene] + low.variances[gene]) / 2;
    effects[gene] = (high.means[gene] - low.means[gene]) /
                    std::sqrt(variance + kVarianceFloor);
  }
  return effects;
}

}  // namespace

std::vector<int> ChooseMarkers(std::span<const GroupSummary> summaries,
                               std::span<const int> positives,
                               std::span<const int> negatives) {
  const Pool own = PoolOf(summaries, positives);
  const std::vector<float> overall = Effects(own, PoolOf(summaries, negatives));
  std::vector<int> markers = HighestOf(overall, kRaisedOverall);

  // The closest rivals are those that show the most of these markers.
  std::vector<float> likeness;
  for (const int label : negatives) {
    double sum = 0;
    for (const int gene : markers) {
      sum += overall[gene] * summaries[label].genes[gene].sum;
    }
    likeness.push_back(sum / summaries[label].cells);
  }
  for (const int close : HighestOf(likeness, kCloseRivals)) {
    const Pool rival = PoolOf(summaries, negatives.subspan(close, 1));
    for (const auto& genes :
         {HighestOf(Effects(own, rival), kRaisedPerRival),
          HighestOf(Effects(rival, own), kLoweredPerRival)}) {
      markers.insert(markers.end(), genes.begin(), genes.end());
    }
  }
  std::sort(markers.begin(), markers.end());
  markers.erase(std::unique(markers.begin(), markers.end()), markers.end());
  return markers;
}

}  // namespace celltaxa
