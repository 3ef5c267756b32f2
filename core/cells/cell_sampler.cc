#include "core/cells/cell_sampler.h"

#include <iterator>
#include <utility>

#include "xxhash.h"

namespace celltaxa {

void CellSampler::Add(const CellMatrix& cells) {
  for (int i = 0; i < cells.cells(); ++i) {
    const SparseCell cell = cells[i];
    if (cell.size() == 0) continue;
    const uint64_t hash = XXH3_64bits_withSeed(
        cell.values.data(), cell.values.size_bytes(),
        XXH3_64bits(cell.genes.data(), cell.genes.size_bytes()));
    if (hash >= cutoff_ || kept_.contains(hash)) continue;
    kept_[hash].Append(cell);
    entries_ += cell.size();
    while (kept_.size() > max_cells_ || entries_ > max_entries_) {
      const auto highest = std::prev(kept_.end());
      cutoff_ = highest->first;
      entries_ -= std::ssize(highest->second.genes);
      kept_.erase(highest);
    }
  }
}

absl::StatusOr<CellMatrix> CellSampler::Sample(const CellRules& rules) const {
  SparseRows rows;
  for (const auto& [hash, cell] : kept_) rows.Append({cell.genes, cell.values});
  return CellMatrix::Create(rules, std::move(rows));
}

}  // namespace celltaxa
