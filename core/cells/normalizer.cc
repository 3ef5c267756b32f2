#include "core/cells/normalizer.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/genes/gene_index.h"
#include "core/kernels/elementwise.h"

namespace celltaxa {

float MaxValueOf(v1::Scale scale) {
  // e^60 is 1e26, so the sum over all genes still fits a float.
  constexpr float kMaxLogarithm = 60;
  // Squares of such values must fit a float too.
  constexpr float kMaxAsIs = 1e12F;
  if (scale == v1::SCALE_LN || scale == v1::SCALE_LOG2) return kMaxLogarithm;
  return scale == v1::SCALE_AS_IS ? kMaxAsIs : CellRules().max_value;
}

Normalizer::Normalizer(std::vector<int32_t> gene_of_column, int gene_count,
                       v1::Scale scale, float total)
    : gene_of_column_(std::move(gene_of_column)),
      has_gene_(gene_count),
      scale_(scale),
      total_(total) {
  std::vector<bool> repeated(gene_count);
  for (const int32_t gene : gene_of_column_) {
    if (gene == kNoGene) continue;
    repeated[gene] = has_gene_[gene];
    has_gene_[gene] = true;
  }
  for (uint32_t column = 0; column < gene_of_column_.size(); ++column) {
    int32_t& gene = gene_of_column_[column];
    columns_are_genes_ &= gene == column && !repeated[gene];
    if (gene == kNoGene || !repeated[gene]) continue;
    repeated_columns_.push_back(column);
    repeated_genes_.push_back(std::exchange(gene, kNoGene));
  }
}

void Normalizer::Linear(SparseCell cell, CellValues& out) const {
  if (scale_ == v1::SCALE_LN || scale_ == v1::SCALE_LOG2) {
    out.undone_.assign(cell.values.begin(), cell.values.end());
    ScaledExpm1(scale_ == v1::SCALE_LN ? 1 : std::numbers::ln2_v<float>,
                out.undone_);
    cell.values = out.undone_;
  }
  if (out.genes_.size() < cell.genes.size()) {
    out.genes_.resize(cell.genes.size());
    out.values_.resize(cell.genes.size());
  }
  if (columns_are_genes_) {
    std::copy_n(cell.genes.data(), cell.size(), out.genes_.data());
    std::copy_n(cell.values.data(), cell.size(), out.values_.data());
    out.size_ = cell.size();
  } else {
    out.size_ = GatherMapped(gene_of_column_, cell.genes, cell.values,
                             out.genes_.data(), out.values_.data());
  }
  if (!repeated_columns_.empty()) SumRepeated(cell, out);
  out.total_ = SumOf(out.values());
}

void Normalizer::SumRepeated(SparseCell cell, CellValues& out) const {
  absl::InlinedVector<std::pair<uint32_t, float>, 32> entries;
  auto next = cell.genes.begin();
  for (size_t i = 0; i < repeated_columns_.size(); ++i) {
    next = std::lower_bound(next, cell.genes.end(), repeated_columns_[i]);
    if (next == cell.genes.end()) break;
    if (*next != repeated_columns_[i]) continue;
    entries.emplace_back(repeated_genes_[i],
                         cell.values[next - cell.genes.begin()]);
  }
  std::sort(entries.begin(), entries.end());
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i == 0 || entries[i].first != entries[i - 1].first) {
      out.genes_[out.size_] = entries[i].first;
      out.values_[out.size_++] = 0;
    }
    out.values_[out.size_ - 1] += entries[i].second;
  }
}

void Normalizer::Log(SparseCell cell, LogBase base, CellValues& out) const {
  Linear(cell, out);
  LinearToLog(base, out);
}

void Normalizer::LinearToLog(LogBase base, CellValues& cell) const {
  if (scale_ == v1::SCALE_AS_IS) return;
  const float factor = total_ / cell.total_;
  // A total of zero, or one so small that its inverse overflows.
  if (!(factor <= std::numeric_limits<float>::max())) {
    cell.size_ = 0;
    return;
  }
  ScaledLog1p(factor, base == LogBase::kTwo ? std::numbers::log2e_v<float> : 1,
              {cell.values_.data(), cell.Size()});
}

}  // namespace celltaxa
