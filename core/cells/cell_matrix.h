#ifndef CELLTAXA_CORE_CELLS_CELL_MATRIX_H_
#define CELLTAXA_CORE_CELLS_CELL_MATRIX_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace celltaxa {

// One cell's entries.
struct SparseCell {
  int size() const { return static_cast<int>(genes.size()); }

  std::span<const uint32_t> genes;
  std::span<const float> values;
};

// Compressed sparse rows, a row per cell, that nobody has checked yet.
struct SparseRows {
  int cells() const { return static_cast<int>(offsets.size()) - 1; }
  void Append(SparseCell cell);
  // Ends the cell whose entries were pushed onto `genes` and `values`.
  void EndCell() { offsets.push_back(static_cast<uint32_t>(genes.size())); }
  // Removes the cells and keeps the memory.
  void Clear();

  std::vector<uint32_t> offsets = {0};
  std::vector<uint32_t> genes;
  std::vector<float> values;
};

// What cells must satisfy, and how errors name them.
struct CellRules {
  int gene_count = 0;
  // The default leaves a cell's total far from overflowing.
  float max_value = 1e30F;
  // The position of the first cell among all that the user sent.
  int64_t first_cell = 0;
  // Without it, errors give genes by number.
  std::function<std::string(int gene)> gene_name;
};

// Cells that were checked once, when the matrix was made: in each, the genes
// are in range and strictly ascending, and the values positive and finite.
// Immutable. Copies and slices share the entries and are cheap.
class CellMatrix {
 public:
  // No cells.
  CellMatrix() = default;

  // Sorts each cell's entries, sums repeated genes and drops zeros. Fails, with
  // kCellDetail, on a negative, NaN or too large value or a gene out of range.
  static absl::StatusOr<CellMatrix> Create(const CellRules& rules,
                                           SparseRows rows);

  // As Create, on arrays that `owner` keeps alive. It copies them only if they
  // need sorting, summing or dropping.
  static absl::StatusOr<CellMatrix> Share(const CellRules& rules,
                                          std::span<const uint32_t> offsets,
                                          SparseCell entries,
                                          std::shared_ptr<const void> owner);

  int cells() const {
    return offsets_.empty() ? 0 : static_cast<int>(offsets_.size()) - 1;
  }
  int genes() const { return gene_count_; }
  int64_t nonzeros() const {
    return offsets_.empty() ? 0 : offsets_.back() - offsets_.front();
  }

  // Valid while the matrix, or a copy or slice of it, lives.
  SparseCell operator[](int cell) const {
    const size_t size = offsets_[cell + 1] - offsets_[cell];
    return {entries_.genes.subspan(offsets_[cell], size),
            entries_.values.subspan(offsets_[cell], size)};
  }

  // The cells from `begin` up to `end`.
  CellMatrix Slice(int begin, int end) const;

  // A copy of the listed cells, in that order.
  CellMatrix Select(std::span<const int> cells) const;

 private:
  static CellMatrix Own(int gene_count, SparseRows rows);

  int gene_count_ = 0;
  std::span<const uint32_t> offsets_;
  SparseCell entries_;
  std::shared_ptr<const void> owner_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_CELLS_CELL_MATRIX_H_
