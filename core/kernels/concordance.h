// The pair counting of Kendall's correlation, for one query against several
// cells at once. Exact, and so the same on every instruction set.

#ifndef CELLTAXA_CORE_KERNELS_CONCORDANCE_H_
#define CELLTAXA_CORE_KERNELS_CONCORDANCE_H_

#include <array>
#include <cstdint>
#include <span>

namespace celltaxa {

inline constexpr int kConcordanceCells = 16;

// One gene's rank in each of the cells. Ranks are not negative.
struct alignas(32) GeneRanks {
  int16_t of[kConcordanceCells] = {};
};

// For each cell, the pairs of genes that it orders as the query does, less
// those that it orders the other way. The genes, of which there are at most
// 32,767, come in the query's ascending order, and the query ranks exactly the
// first `below[i]` of them under gene i.
std::array<int32_t, kConcordanceCells> NetConcordantPairs(
    std::span<const int> below, std::span<const GeneRanks> genes);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_KERNELS_CONCORDANCE_H_
