#include "server/annotation/evaluation_stream.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace celltaxa {
namespace {

// Empty unless the calls are one marker model's own.
const v1::MarkersDescription& MarkersOf(const Annotator& annotator) {
  if (annotator.is_joint()) return v1::MarkersDescription::default_instance();
  return annotator.models().front().bound->model().description.markers();
}

std::map<std::string, TypeSet> TypesOfLabels(const Annotator& annotator) {
  std::map<std::string, TypeSet> types = annotator.TypesOfLabels();
  for (const auto& [label, node] :
       NodesOfMarkerLabels(annotator.tree(), MarkersOf(annotator))) {
    types.emplace(label, TypeSet::OfNode(annotator.tree(), node));
  }
  return types;
}

}  // namespace

EvaluationStream::EvaluationStream(Annotator annotator)
    : annotator_(std::move(annotator)),
      evaluator_(annotator_.tree(), TypesOfLabels(annotator_)),
      classifiers_(annotator_.tree(), MarkersOf(annotator_),
                   annotator_.options().markers()) {}

absl::Status EvaluationStream::Add(v1::LabelledBatch batch) {
  // Bounds the memory that every type's score takes.
  constexpr int kSliceCells = 1024;
  ASSIGN_OR_RETURN(const CellMatrix cells,
                   annotator_.Accept(std::move(*batch.mutable_cells())));
  if (batch.labels_size() != cells.cells()) {
    return kInvalidArgument("BAD_BATCH", "a batch has {} cells but {} labels",
                            cells.cells(), batch.labels_size());
  }
  for (int first = 0; first < cells.cells(); first += kSliceCells) {
    int cell = first;
    for (const Call& call : annotator_.Classify(cells.Slice(
             first, std::min(first + kSliceCells, cells.cells())))) {
      classifiers_.Add(batch.labels(cell), call);
      RETURN_IF_ERROR(evaluator_.Add(batch.labels(cell++), call));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::EvaluateResponse> EvaluationStream::Finish() const {
  v1::EvaluateResponse response;
  *response.mutable_start() = annotator_.Start();
  ASSIGN_OR_RETURN(*response.mutable_evaluation(), evaluator_.Result());
  classifiers_.AddResults(*response.mutable_evaluation());
  for (const v1::PinnedModel& model : response.start().models()) {
    response.mutable_evaluation()->add_models(model.model());
  }
  return response;
}

}  // namespace celltaxa
