// The dip test of unimodality (Hartigan and Hartigan, Annals of Statistics 13,
// 1985).

#ifndef CELLTAXA_CORE_STATS_DIP_TEST_H_
#define CELLTAXA_CORE_STATS_DIP_TEST_H_

#include <span>

namespace celltaxa {

struct DipTest {
  // The largest gap between the sample's distribution function and the nearest
  // unimodal one: from 1 / (2n) to 1/4.
  double dip = 0;
  // The chance of so large a dip in as many uniform values. Small means several
  // modes. It is read from a table, and never given as under 0.001.
  double p = 1;
};

// Takes linear time. Under four values give a p of 1.
DipTest TestDip(std::span<const float> ascending);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_STATS_DIP_TEST_H_
