// Mixtures of normal distributions in one dimension.

#ifndef CELLTAXA_CORE_STATS_GAUSSIAN_MIXTURE_H_
#define CELLTAXA_CORE_STATS_GAUSSIAN_MIXTURE_H_

#include <optional>
#include <span>
#include <vector>

namespace celltaxa {

struct Gaussian {
  double weight = 1;
  double mean = 0;
  double deviation = 1;
};

// Fits a mixture by expectation-maximisation from `start`, whose weights need
// not sum to 1. The components come back by ascending mean, less any that lost
// all its weight. Values are pooled into fine bins first, so the time hardly
// grows with their number, and their order does not matter.
std::vector<Gaussian> FitGaussianMixture(std::span<const float> values,
                                         std::vector<Gaussian> start);

// The point between the two means at which the weighted densities are equal,
// or nothing if one of them is the greater all the way.
std::optional<double> CrossingPoint(const Gaussian& low, const Gaussian& high);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_GAUSSIAN_MIXTURE_H_
