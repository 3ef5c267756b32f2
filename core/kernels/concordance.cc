#include "core/kernels/concordance.h"

#include <cstddef>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/concordance.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace celltaxa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void NetConcordantPairsKernel(std::span<const int> below,
                              std::span<const GeneRanks> genes, int32_t* net) {
  const hn::CappedTag<int16_t, kConcordanceCells> d;
  const auto one = hn::Set(d, 1);
  const auto minus_one = hn::Set(d, -1);
  for (size_t cell = 0; cell < kConcordanceCells; cell += hn::Lanes(d)) {
    for (size_t i = 0; i < below.size();) {
      // Takes as many genes as 16-bit sums have room for.
      int room = std::numeric_limits<int16_t>::max();
      auto sums = hn::Zero(d);
      for (; i < below.size() && below[i] <= room; room -= below[i++]) {
        const auto rank = hn::Load(d, &genes[i].of[cell]);
#pragma GCC unroll 4
        for (int j = 0; j < below[i]; ++j) {
          const auto rise = hn::Sub(rank, hn::Load(d, &genes[j].of[cell]));
          sums = hn::Add(sums, hn::Min(hn::Max(rise, minus_one), one));
        }
      }
      GeneRanks part;
      hn::Store(sums, d, part.of);
      for (size_t lane = 0; lane < hn::Lanes(d); ++lane) {
        net[cell + lane] += part.of[lane];
      }
    }
  }
}

}  // namespace celltaxa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace celltaxa {

HWY_EXPORT(NetConcordantPairsKernel);

std::array<int32_t, kConcordanceCells> NetConcordantPairs(
    std::span<const int> below, std::span<const GeneRanks> genes) {
  std::array<int32_t, kConcordanceCells> net = {};
  HWY_DYNAMIC_DISPATCH(NetConcordantPairsKernel)(below, genes, net.data());
  return net;
}

}  // namespace celltaxa
#endif  // HWY_ONCE
