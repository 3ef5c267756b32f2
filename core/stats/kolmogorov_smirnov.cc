#include "core/stats/kolmogorov_smirnov.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "core/base/parallel.h"
#include "hwy/contrib/sort/vqsort.h"

namespace celltaxa {
namespace {

// Positive floats order as their bits do, so an entry sorts as one integer: its
// value in the high half and its cell's group in the low.
struct EntriesByGene {
  std::vector<int64_t> offsets;
  std::vector<uint64_t> entries;
};

EntriesByGene Transpose(const CellMatrix& values,
                        std::span<const int> group_of_cell) {
  std::vector<int64_t> offsets(values.genes() + 1);
  for (int cell = 0; cell < values.cells(); ++cell) {
    for (const uint32_t gene : values[cell].genes) ++offsets[gene + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  EntriesByGene by_gene = {offsets, std::vector<uint64_t>(values.nonzeros())};
  for (int cell = 0; cell < values.cells(); ++cell) {
    const SparseCell row = values[cell];
    for (int i = 0; i < row.size(); ++i) {
      by_gene.entries[offsets[row.genes[i]]++] =
          uint64_t{std::bit_cast<uint32_t>(row.values[i])} << 32 |
          group_of_cell[cell];
    }
  }
  return by_gene;
}

// Counts cells in each group, and in its siblings.
class GroupCounts {
 public:
  explicit GroupCounts(std::span<const int> parents)
      : parents_(parents), own_(parents.size()), children_(parents.size()) {}

  void Add(int group) {
    for (; group != 0; group = parents_[group]) {
      ++own_[group];
      ++children_[parents_[group]];
    }
  }

  int64_t own(int group) const { return own_[group]; }
  int64_t siblings(int group) const {
    return children_[parents_[group]] - own_[group];
  }

 private:
  std::span<const int> parents_;
  std::vector<int64_t> own_;
  std::vector<int64_t> children_;
};

// For each group, m n D. A group's lead can only grow where one of its own
// cells is passed, and is only defined once all tied cells have been.
std::vector<int64_t> LargestLeads(std::span<const uint64_t> descending,
                                  std::span<const int> parents,
                                  const GroupCounts& all) {
  std::vector<int64_t> leads(parents.size());
  GroupCounts above(parents);
  size_t scored = 0;
  for (size_t i = 0; i < descending.size(); ++i) {
    above.Add(static_cast<int32_t>(descending[i]));
    if (i + 1 < descending.size() &&
        descending[i + 1] >> 32 == descending[i] >> 32) {
      continue;
    }
    for (; scored <= i; ++scored) {
      for (auto group = static_cast<int32_t>(descending[scored]); group != 0;
           group = parents[group]) {
        leads[group] =
            std::max(leads[group], above.own(group) * all.siblings(group) -
                                       above.siblings(group) * all.own(group));
      }
    }
  }
  return leads;
}

}  // namespace

std::vector<std::vector<double>> KolmogorovSmirnovStatistics(
    const CellMatrix& values, std::span<const int> group_of_cell,
    std::span<const int> parents) {
  constexpr int kBlockGenes = 64;
  GroupCounts all(parents);
  for (const int group : group_of_cell) all.Add(group);
  EntriesByGene by_gene = Transpose(values, group_of_cell);
  std::vector<std::vector<double>> statistics(
      parents.size(), std::vector<double>(values.genes()));
  ParallelBlocks(values.genes(), kBlockGenes, [&](int64_t begin, int64_t end) {
    const hwy::Sorter sort;
    for (int64_t gene = begin; gene < end; ++gene) {
      const std::span entries(
          by_gene.entries.data() + by_gene.offsets[gene],
          by_gene.offsets[gene + 1] - by_gene.offsets[gene]);
      if (entries.empty()) continue;
      sort(entries.data(), entries.size(), hwy::SortDescending());
      const std::vector<int64_t> leads = LargestLeads(entries, parents, all);
      for (int group = 1; group < std::ssize(parents); ++group) {
        if (leads[group] == 0) continue;
        const auto lead = static_cast<double>(leads[group]);
        const auto m = static_cast<double>(all.own(group));
        const auto n = static_cast<double>(all.siblings(group));
        statistics[group][gene] = lead * lead / (m * n * (m + n));
      }
    }
  });
  return statistics;
}

}  // namespace celltaxa
