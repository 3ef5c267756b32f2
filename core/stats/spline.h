#ifndef CELLTAXA_CORE_STATS_SPLINE_H_
#define CELLTAXA_CORE_STATS_SPLINE_H_

#include <span>
#include <vector>

namespace celltaxa {

struct SplineFit {
  // At each x.
  std::vector<double> fitted;
  // The degrees of freedom used, which tied x may make fewer than asked.
  int rank = 0;
};

// The least-squares natural cubic spline of `y` on `x`, with `knots` knots at
// evenly spaced quantiles, the ends included. One knot gives the mean and two a
// line. `x` is not empty.
SplineFit FitNaturalSpline(const std::vector<double>& x,
                           std::span<const double> y, int knots);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_SPLINE_H_
