#include "core/analysis/thinning.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace celltaxa {
namespace {

// A draw from the beta distribution whose mean is `capture`.
double ChanceOfCapture(double count, double capture,
                       const v1::BetaBinomial& model, std::mt19937_64& random) {
  // Past this, molecules are as good as independent, or as good as one.
  constexpr double kMaxLogit = 20;
  const double logit = model.tau0() + model.tau1() * std::log(count + 0.1);
  const double size = std::exp(-std::clamp(logit, -kMaxLogit, kMaxLogit));
  const double kept = std::gamma_distribution(capture * size)(random);
  const double lost = std::gamma_distribution((1 - capture) * size)(random);
  if (kept + lost > 0) return kept / (kept + lost);
  return std::bernoulli_distribution(capture)(random) ? 1 : 0;
}

}  // namespace

absl::StatusOr<CellMatrix> ThinCounts(const CellMatrix& counts, double capture,
                                      const v1::BetaBinomial* model,
                                      uint64_t seed) {
  constexpr float kMaxCount = 1e15F;
  std::mt19937_64 random(seed);
  SparseRows rows;
  for (int cell = 0; cell < counts.cells(); ++cell) {
    const SparseCell row = counts[cell];
    for (int i = 0; i < row.size(); ++i) {
      const int64_t count = std::llround(std::min(row.values[i], kMaxCount));
      const double chance = model == nullptr
                                ? capture
                                : ChanceOfCapture(static_cast<double>(count),
                                                  capture, *model, random);
      const int64_t kept = std::binomial_distribution(count, chance)(random);
      if (kept == 0) continue;
      rows.genes.push_back(row.genes[i]);
      rows.values.push_back(static_cast<float>(kept));
    }
    rows.EndCell();
  }
  return CellMatrix::Create({.gene_count = counts.genes()}, std::move(rows));
}

}  // namespace celltaxa
