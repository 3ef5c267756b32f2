#include "core/cells/batch_proto.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "core/cells/normalizer.h"
#include "core/genes/gene_index.h"

namespace celltaxa {
namespace {

// RepeatedField::Assign copies an element at a time.
template <typename T>
void CopyField(const std::vector<T>& from,
               google::protobuf::RepeatedField<T>& to) {
  to.Clear();
  if (from.empty()) return;
  const auto size = static_cast<int>(from.size());
  to.Reserve(size);
  std::copy(from.begin(), from.end(), to.AddNAlreadyReserved(size));
}

template <typename T>
std::span<const T> SpanOf(const google::protobuf::RepeatedField<T>& field) {
  return {field.data(), static_cast<size_t>(field.size())};
}

}  // namespace

absl::Status CheckScale(v1::Scale scale) {
  if (scale != v1::SCALE_UNSPECIFIED && v1::Scale_IsValid(scale)) {
    return absl::OkStatus();
  }
  return kInvalidArgument("BAD_SCALE",
                          "the header must give the values' scale, such as "
                          "SCALE_COUNTS; DetectScale finds it from a sample");
}

CellRules RulesFor(const v1::GeneList& genes, v1::Scale scale) {
  return {.gene_count = ColumnCount(genes),
          .max_value = MaxValueOf(scale),
          .gene_name = [&genes](int gene) { return ColumnName(genes, gene); }};
}

void RowsToProto(const SparseRows& rows, v1::CellBatch& batch) {
  CopyField(rows.offsets, *batch.mutable_offsets());
  CopyField(rows.genes, *batch.mutable_gene_indices());
  CopyField(rows.values, *batch.mutable_values());
}

absl::StatusOr<CellMatrix> CellsFromProto(const CellRules& rules,
                                          v1::CellBatch batch) {
  if (batch.offsets_size() > kMaxBatchCells + 1) {
    return kResourceExhausted(
        "BATCH_TOO_LARGE",
        "the batch has {} cells, and the limit is {}; send smaller batches",
        batch.offsets_size() - 1, kMaxBatchCells);
  }
  const auto owner = std::make_shared<const v1::CellBatch>(std::move(batch));
  return CellMatrix::Share(
      rules, SpanOf(owner->offsets()),
      {SpanOf(owner->gene_indices()), SpanOf(owner->values())}, owner);
}

}  // namespace celltaxa
