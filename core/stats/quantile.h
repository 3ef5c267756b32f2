#ifndef CELLTAXA_CORE_STATS_QUANTILE_H_
#define CELLTAXA_CORE_STATS_QUANTILE_H_

#include <vector>

namespace celltaxa {

// The value below which `share` of `values` lie, interpolated between the two
// nearest as in R and NumPy. NaN if there are none. Takes linear time.
double Quantile(std::vector<double> values, double share);

double Median(std::vector<double> values);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_QUANTILE_H_
