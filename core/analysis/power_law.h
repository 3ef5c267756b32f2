// Inverse power laws of accuracy against the size of a reference (Mukherjee and
// others, 2003).

#ifndef CELLTAXA_CORE_ANALYSIS_POWER_LAW_H_
#define CELLTAXA_CORE_ANALYSIS_POWER_LAW_H_

#include <optional>
#include <span>

#include "celltaxa/v1/sample_size.pb.h"

namespace celltaxa {

// The least-squares law whose plateau is at most 1 and that never falls.
// `sizes` ascend. A `breakpoint` of 0 gives one piece, and any other two.
v1::PowerLaw FitPowerLaw(std::span<const double> sizes,
                         std::span<const double> accuracies,
                         double breakpoint = 0);

// The two-piece law whose breakpoint, among `sizes`, leaves the least residual.
// Nothing if there are under six sizes.
std::optional<v1::PowerLaw> FitTwoPieceLaw(std::span<const double> sizes,
                                           std::span<const double> accuracies);

double AccuracyAt(const v1::PowerLaw& law, double size);

// The size from which the law gives `accuracy`, or infinity if it never does.
double SizeFor(const v1::PowerLaw& law, double accuracy);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_POWER_LAW_H_
