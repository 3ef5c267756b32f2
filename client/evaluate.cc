#include "client/evaluate.h"

#include "client/jobs.h"
#include "core/base/status.h"

namespace celltaxa {

absl::StatusOr<v1::EvaluateResponse> EvaluateCells(
    const Client& client, CellSource& source, const v1::AnnotateHeader& header,
    const Column& labels, const Progress& progress) {
  BatchPlace place;
  auto response = client.Evaluate(
      [&](v1::EvaluateRequest& request) -> absl::StatusOr<bool> {
        if (request.part_case() == v1::EvaluateRequest::PART_NOT_SET) {
          *request.mutable_header() = header;
          return true;
        }
        RETURN_IF_ERROR(progress("evaluating", source.fraction_read()));
        v1::LabelledBatch& batch = *request.mutable_batch();
        ASSIGN_OR_RETURN(const bool more,
                         source.Next(*batch.mutable_cells(), place));
        batch.clear_labels();
        AppendColumn(labels, place, *batch.mutable_labels());
        return more;
      });
  RETURN_IF_ERROR(source.NameCell(response.status()));
  return response;
}

}  // namespace celltaxa
