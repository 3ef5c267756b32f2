#include "core/stats/spline.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/stats/quantile.h"

namespace celltaxa {
namespace {

double InnerProduct(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// A constant, a line, and truncated cubics whose differences are linear beyond
// the last knot.
std::vector<std::vector<double>> SplineBasis(const std::vector<double>& x,
                                             int knot_count) {
  std::vector<std::vector<double>> basis = {std::vector<double>(x.size(), 1)};
  if (knot_count < 2) return basis;
  basis.push_back(x);
  std::vector<double> knots(knot_count);
  for (int i = 0; i < knot_count; ++i) {
    knots[i] = Quantile(x, i / (knot_count - 1.0));
  }
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  const auto cubic = [&](double value, double knot) {
    const double past = std::max(value - knot, 0.0);
    return past * past * past / (knots.back() - knot);
  };
  for (size_t knot = 0; knot + 2 < knots.size(); ++knot) {
    std::vector<double>& column = basis.emplace_back(x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      column[i] = cubic(x[i], knots[knot]) - cubic(x[i], knots.end()[-2]);
    }
  }
  return basis;
}

}  // namespace

SplineFit FitNaturalSpline(const std::vector<double>& x,
                           std::span<const double> y, int knots) {
  // A column that keeps less of its squared length adds nothing new.
  constexpr double kDependent = 1e-14;
  std::vector<double> fitted(x.size());
  std::vector<std::vector<double>> orthonormal;
  for (std::vector<double>& column : SplineBasis(x, knots)) {
    const double before = InnerProduct(column, column);
    for (const std::vector<double>& axis : orthonormal) {
      const double along = InnerProduct(column, axis);
      for (size_t i = 0; i < x.size(); ++i) column[i] -= along * axis[i];
    }
    const double after = InnerProduct(column, column);
    if (after <= kDependent * before) continue;
    const double scale = 1 / std::sqrt(after);
    for (double& value : column) value *= scale;
    const double coefficient = InnerProduct(column, y);
    for (size_t i = 0; i < x.size(); ++i) fitted[i] += coefficient * column[i];
    orthonormal.push_back(std::move(column));
  }
  return {std::move(fitted), static_cast<int>(orthonormal.size())};
}

}  // namespace celltaxa
