// Cells as they travel and are stored.

#ifndef CELLTAXA_CORE_CELLS_BATCH_PROTO_H_
#define CELLTAXA_CORE_CELLS_BATCH_PROTO_H_

#include "absl/status/statusor.h"
#include "celltaxa/v1/cells.pb.h"
#include "celltaxa/v1/genes.pb.h"
#include "core/cells/cell_matrix.h"

namespace celltaxa {

// Fails unless `scale` names one.
absl::Status CheckScale(v1::Scale scale);

// The rules for cells on these genes, which must outlive them, and this scale.
CellRules RulesFor(const v1::GeneList& genes, v1::Scale scale);

// Replaces the contents of `batch`, in the 16-bit form where that is exact.
void RowsToProto(const SparseRows& rows, v1::CellBatch& batch);

// Checks an untrusted batch and takes over its memory.
absl::StatusOr<CellMatrix> CellsFromProto(const CellRules& rules,
                                          v1::CellBatch batch);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_CELLS_BATCH_PROTO_H_
