#include "core/stats/limma.h"

#include <algorithm>
#include <cmath>

#include "core/stats/distributions.h"
#include "core/stats/gene_tests.h"
#include "core/stats/quantile.h"
#include "core/stats/spline.h"

namespace celltaxa {
namespace {

// Genes detected in no more of the group are not tested.
constexpr double kMinTestedShare = 0.05;

// A scaled inverse chi-squared distribution of the genes' true variances.
struct VariancePrior {
  std::vector<double> variances;
  double degrees_of_freedom = 0;
};

// The spline is stiffer on few genes, down to a constant.
int TrendKnots(size_t genes) {
  return 1 + (genes >= 3 ? 1 : 0) + (genes >= 6 ? 1 : 0) +
         (genes >= 30 ? 1 : 0);
}

// Matches the mean and variance of the log variances (Smyth, 2004, section 6).
VariancePrior FitVariancePrior(const std::vector<double>& means,
                               const std::vector<double>& variances,
                               double degrees_of_freedom) {
  // Stands for infinity, where the variances differ no more than by chance.
  constexpr double kCertain = 1e11;
  const auto log_bias = [](double freedom) {
    return Digamma(freedom / 2) - std::log(freedom / 2);
  };
  const double median = Median(variances);
  const double floor = 1e-5 * (median > 0 ? median : 1);
  std::vector<double> logs = variances;
  for (double& value : logs) value = std::log(std::max(value, floor));

  const SplineFit trend =
      FitNaturalSpline(means, logs, TrendKnots(logs.size()));
  double squares = 0;
  for (size_t i = 0; i < logs.size(); ++i) {
    squares += (logs[i] - trend.fitted[i]) * (logs[i] - trend.fitted[i]);
  }
  const double excess =
      squares / std::max(static_cast<double>(logs.size()) - trend.rank, 1.0) -
      Trigamma(degrees_of_freedom / 2);
  VariancePrior prior = {trend.fitted,
                         excess > 0 ? 2 * InverseTrigamma(excess) : kCertain};
  const double shift =
      log_bias(prior.degrees_of_freedom) - log_bias(degrees_of_freedom);
  for (double& value : prior.variances) value = std::exp(value + shift);
  return prior;
}

}  // namespace

double ModeratedTests::LogP(double t) const {
  return StudentLogP(t, degrees_of_freedom);
}

ModeratedTests TestModerated(const GroupSummary& group,
                             const GroupSummary& rest, int64_t min_detected) {
  ModeratedTests tests;
  if (group.cells == 0 || rest.cells == 0) return tests;
  const auto cells = static_cast<double>(group.cells + rest.cells);
  std::vector<double> means;
  std::vector<double> variances;
  for (int gene = 0; gene < std::ssize(group.genes); ++gene) {
    const GeneMoments inside = GeneMoments::Of(group, gene);
    if (inside.detected <= kMinTestedShare ||
        group.genes[gene].detected + rest.genes[gene].detected < min_detected) {
      continue;
    }
    const GeneMoments outside = GeneMoments::Of(rest, gene);
    tests.genes.push_back({.gene = gene,
                           .log_fold_change = inside.mean - outside.mean,
                           .detected_in_group = inside.detected,
                           .detected_in_rest = outside.detected});
    means.push_back(
        (inside.mean * inside.cells + outside.mean * outside.cells) / cells);
    // Two cells show no variance; a unit one ranks genes by fold change.
    variances.push_back(cells > 2 ? PooledVariance(inside, outside) : 1);
  }
  if (tests.genes.empty()) return tests;

  const double freedom = std::max(cells - 2, 1.0);
  const VariancePrior prior = FitVariancePrior(means, variances, freedom);
  const double total_freedom = freedom + prior.degrees_of_freedom;
  const double per_variance =
      cells / static_cast<double>(group.cells * rest.cells);
  for (size_t i = 0; i < variances.size(); ++i) {
    const double shrunk = (freedom * variances[i] +
                           prior.degrees_of_freedom * prior.variances[i]) /
                          total_freedom;
    tests.genes[i].t =
        tests.genes[i].log_fold_change / std::sqrt(shrunk * per_variance);
  }
  // The prior cannot know more than all the genes that it was fitted to.
  tests.degrees_of_freedom =
      std::min(total_freedom, freedom * static_cast<double>(variances.size()));
  return tests;
}

}  // namespace celltaxa
