#include "core/analysis/pilot_draws.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace celltaxa {
namespace {

Quota QuotaFor(std::span<const int64_t> cells_of_label, double share) {
  Quota quota;
  for (const int64_t cells : cells_of_label) {
    const int64_t proportional =
        std::llround(share * static_cast<double>(cells));
    const int64_t wanted = std::max<int64_t>(
        std::min(proportional, cells * 4 / 5), kMinDrawnPerType);
    quota.of_label.push_back(static_cast<int>(std::min(wanted, cells - 1)));
    quota.cells += quota.of_label.back();
  }
  return quota;
}

}  // namespace

std::vector<Quota> PlanQuotas(std::span<const int64_t> cells_of_label,
                              std::vector<int> wanted) {
  // A size must be this many times the one before to be worth its trials.
  constexpr double kMinGrowth = 1.1;
  const auto cells = static_cast<double>(std::accumulate(
      cells_of_label.begin(), cells_of_label.end(), int64_t{0}));
  if (wanted.empty()) {
    wanted = {20, 40, 60, 80, 100, 200, 300, 400, 500};
    while (wanted.back() < cells) wanted.push_back(2 * wanted.back());
  }
  std::ranges::sort(wanted);
  std::vector<Quota> quotas;
  for (const int size : wanted) {
    Quota quota = QuotaFor(cells_of_label, size / cells);
    if (quotas.empty() || quota.cells >= kMinGrowth * quotas.back().cells) {
      quotas.push_back(std::move(quota));
    }
  }
  return quotas;
}

PilotDraw::PilotDraw(const Column& labels, uint64_t seed, int draw)
    : cells_of_label_(labels.levels.size()) {
  for (int cell = 0; cell < std::ssize(labels.codes); ++cell) {
    if (labels.codes[cell] != Column::kMissing) {
      cells_of_label_[labels.codes[cell]].push_back(cell);
    }
  }
  std::seed_seq seeds = {seed, seed >> 32, static_cast<uint64_t>(draw)};
  std::mt19937_64 random(seeds);
  for (std::vector<int>& cells : cells_of_label_) {
    std::ranges::shuffle(cells, random);
  }
}

std::vector<int> PilotDraw::TrainingCells(const Quota& quota) const {
  std::vector<int> chosen;
  for (size_t label = 0; label < cells_of_label_.size(); ++label) {
    const std::vector<int>& cells = cells_of_label_[label];
    chosen.insert(chosen.end(), cells.begin(),
                  cells.begin() + quota.of_label[label]);
  }
  return chosen;
}

std::vector<int> PilotDraw::TestCells(const Quota& quota, double share) const {
  std::vector<int> chosen;
  for (size_t label = 0; label < cells_of_label_.size(); ++label) {
    const std::vector<int>& cells = cells_of_label_[label];
    const int size = static_cast<int>(cells.size());
    const int count = std::min(static_cast<int>(std::ceil(share * size)),
                               size - quota.of_label[label]);
    chosen.insert(chosen.end(), cells.end() - count, cells.end());
  }
  return chosen;
}

}  // namespace celltaxa
