#ifndef CELLTAXA_CORE_CELLS_NORMALIZER_H_
#define CELLTAXA_CORE_CELLS_NORMALIZER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "celltaxa/v1/cells.pb.h"
#include "core/cells/cell_matrix.h"

namespace celltaxa {

// The molecules that a whole reference cell is scaled to.
inline constexpr float kCellTotal = 10'000;

enum class LogBase { kNatural, kTwo };

// The largest value that can be undone and summed on `scale`.
float MaxValueOf(v1::Scale scale);

// One cell on a model's genes. Reuse it from cell to cell, one per thread.
class CellValues {
 public:
  int size() const { return size_; }
  // Distinct, in an order that only the gene list decides, not always rising.
  std::span<const uint32_t> genes() const { return {genes_.data(), Size()}; }
  std::span<const float> values() const { return {values_.data(), Size()}; }
  // The sum of the linear values before any scaling: for counts, the depth.
  float total() const { return total_; }

 private:
  friend class Normalizer;

  size_t Size() const { return static_cast<size_t>(size_); }

  std::vector<uint32_t> genes_;
  std::vector<float> values_;
  std::vector<float> undone_;
  int size_ = 0;
  float total_ = 0;
};

// Turns cells of one gene list and scale into the values that every method
// starts from. Immutable and thread-safe.
class Normalizer {
 public:
  // `gene_of_column` has, for each column, one of `gene_count` genes or
  // kNoGene. Columns of one gene are summed. Cells are scaled to `total`.
  Normalizer(std::vector<int32_t> gene_of_column, int gene_count,
             v1::Scale scale, float total);

  int gene_count() const { return static_cast<int>(has_gene_.size()); }
  // Whether the gene list has `gene`. One that it lacks must be left out of a
  // calculation, never read as zero.
  bool has_gene(int gene) const { return has_gene_[gene]; }
  v1::Scale scale() const { return scale_; }
  float total() const { return total_; }

  // The cell's linear values: any logarithm undone, and nothing scaled.
  void Linear(SparseCell cell, CellValues& out) const;

  // log(1 + x) of the linear values scaled to total(). On SCALE_AS_IS, the
  // values as they came.
  void Log(SparseCell cell, LogBase base, CellValues& out) const;

  // The second half of Log, for a caller that needs the linear values too.
  void LinearToLog(LogBase base, CellValues& cell) const;

 private:
  // Adds the entries of genes that have several columns to `out`.
  void SumRepeated(SparseCell cell, CellValues& out) const;

  // A column of a gene that has several holds kNoGene here.
  std::vector<int32_t> gene_of_column_;
  // Those columns, ascending, and their genes.
  std::vector<uint32_t> repeated_columns_;
  std::vector<uint32_t> repeated_genes_;
  std::vector<bool> has_gene_;
  // Whether each column is the gene of its own number, as in training.
  bool columns_are_genes_ = true;
  v1::Scale scale_;
  float total_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_CELLS_NORMALIZER_H_
