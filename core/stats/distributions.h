// Tail probabilities, as natural logarithms so that they never underflow, and
// the special functions that limma needs.

#ifndef CELLTAXA_CORE_STATS_DISTRIBUTIONS_H_
#define CELLTAXA_CORE_STATS_DISTRIBUTIONS_H_

namespace celltaxa {

// The chance that Student's t lies further from 0 than `t`, on either side.
double StudentLogP(double t, double degrees_of_freedom);

// The chance that chi-squared, on one degree of freedom, exceeds `statistic`.
double ChiSquaredLogP(double statistic);

// These take positive arguments.
double Digamma(double x);
double Trigamma(double x);
double InverseTrigamma(double y);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_DISTRIBUTIONS_H_
