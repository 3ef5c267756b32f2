#include "core/stats/distributions.h"

#include <cmath>
#include <numbers>

#include "boost/math/special_functions/beta.hpp"
#include "boost/math/special_functions/digamma.hpp"
#include "boost/math/special_functions/trigamma.hpp"

namespace celltaxa {
namespace {

namespace policies = boost::math::policies;

// Plain doubles, and no exceptions.
using MathPolicy =
    policies::policy<policies::promote_double<false>,
                     policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>>;

// Below this, a tail comes from its asymptotic form.
constexpr double kSmallestDirectP = 1e-280;

}  // namespace

double StudentLogP(double t, double degrees_of_freedom) {
  const double a = degrees_of_freedom / 2;
  const double x = degrees_of_freedom / (degrees_of_freedom + t * t);
  const double p = boost::math::ibeta(a, 0.5, x, MathPolicy());
  if (p > kSmallestDirectP) return std::log(p);
  // So far out, the incomplete beta function's series is all but geometric.
  const double gamma_ratio =
      boost::math::tgamma_delta_ratio(a, 0.5, MathPolicy());
  return a * std::log(x) + std::log1p(-x) / 2 -
         std::log(a * gamma_ratio / std::numbers::inv_sqrtpi) -
         std::log1p(-x * (a + 0.5) / (a + 1));
}

double ChiSquaredLogP(double statistic) {
  const double half = statistic / 2;
  const double p = std::erfc(std::sqrt(half));
  if (p > kSmallestDirectP) return std::log(p);
  return -half - std::log(std::numbers::pi * half) / 2 - 1 / statistic;
}

double Digamma(double x) { return boost::math::digamma(x, MathPolicy()); }

double Trigamma(double x) { return boost::math::trigamma(x, MathPolicy()); }

double InverseTrigamma(double y) {
  // Bisection of the exponent: trigamma falls steadily from 1/x^2 to 1/x.
  double low = 1e-12;
  double high = 1e12;
  while (high > low * (1 + 1e-12)) {
    const double middle = std::sqrt(low * high);
    (Trigamma(middle) > y ? low : high) = middle;
  }
  return low;
}

}  // namespace celltaxa
