#include "core/cells/type_summaries.h"

#include "core/base/parallel.h"
#include "core/base/status.h"

namespace celltaxa {
namespace {

void AddGroup(const GroupSummary& other, int sign, GroupSummary& group) {
  group.cells += sign * other.cells;
  group.genes.resize(other.genes.size());
  for (size_t gene = 0; gene < other.genes.size(); ++gene) {
    const GeneSums& from = other.genes[gene];
    GeneSums& to = group.genes[gene];
    to.sum += sign * from.sum;
    to.squares += sign * from.squares;
    to.shares += sign * from.shares;
    to.detected += sign * from.detected;
  }
}

void AddCell(SparseCell cell, const Normalizer& normalizer, CellValues& values,
             GroupSummary& group) {
  ++group.cells;
  normalizer.Linear(cell, values);
  if (values.total() <= 0) return;
  const double per_molecule = 1.0 / values.total();
  for (int i = 0; i < values.size(); ++i) {
    group.genes[values.genes()[i]].shares += values.values()[i] * per_molecule;
  }
  normalizer.LinearToLog(LogBase::kTwo, values);
  for (int i = 0; i < values.size(); ++i) {
    group.genes[values.genes()[i]].Add(values.values()[i]);
  }
}

}  // namespace

GroupSummary& GroupSummary::operator+=(const GroupSummary& other) {
  AddGroup(other, 1, *this);
  return *this;
}

GroupSummary& GroupSummary::operator-=(const GroupSummary& other) {
  AddGroup(other, -1, *this);
  return *this;
}

absl::StatusOr<std::vector<GroupSummary>> SummarizeTypes(
    const Reference& reference, const Normalizer& normalizer,
    const Progress& progress) {
  std::vector<GroupSummary> types(
      reference.labels.levels.size(),
      {.genes = std::vector<GeneSums>(normalizer.gene_count())});
  RETURN_IF_ERROR(reference.scan([&](const CellMatrix& batch, int64_t first) {
    ParallelFor(std::ssize(types), [&](int64_t type) {
      CellValues values;
      for (int cell = 0; cell < batch.cells(); ++cell) {
        if (reference.labels.codes[first + cell] != type) continue;
        AddCell(batch[cell], normalizer, values, types[type]);
      }
    });
    return progress("summarising types",
                    static_cast<double>(first + batch.cells()) /
                        static_cast<double>(reference.cells()));
  }));
  return types;
}

}  // namespace celltaxa
