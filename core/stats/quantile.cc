#include "core/stats/quantile.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace celltaxa {

double Quantile(std::vector<double> values, double share) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  double whole = 0;
  const double part =
      std::modf(share * static_cast<double>(values.size() - 1), &whole);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(whole);
  std::nth_element(values.begin(), below, values.end());
  if (part == 0) return *below;
  return (1 - part) * *below +
         part * *std::min_element(below + 1, values.end());
}

double Median(std::vector<double> values) {
  return Quantile(std::move(values), 0.5);
}

}  // namespace celltaxa
