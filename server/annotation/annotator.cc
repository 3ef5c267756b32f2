#include "server/annotation/annotator.h"

#include <algorithm>
#include <utility>

#include "core/base/limits.h"
#include "core/cells/batch_proto.h"
#include "core/methods/call_proto.h"

namespace celltaxa {

absl::StatusOr<Annotator> Annotator::Open(Engine& engine, const Caller& caller,
                                          v1::AnnotateHeader header) {
  if (header.models_size() != 1) {
    return kInvalidArgument("BAD_HEADER", "the header must name one model");
  }
  Annotator annotator(engine, std::move(header));
  for (const std::string& name : annotator.header_.models()) {
    ASSIGN_OR_RETURN(const ModelVersion version,
                     engine.source().Resolve(caller, name));
    ASSIGN_OR_RETURN(annotator.models_.emplace_back(),
                     engine.Bind(version, annotator.header_));
  }
  return annotator;
}

v1::AnnotateStart Annotator::Start() const {
  v1::AnnotateStart start;
  *start.mutable_tree() = models_.front().bound->model().description.tree();
  for (const auto& [version, bound] : models_) {
    v1::PinnedModel& pinned = *start.add_models();
    pinned.set_model(version.ToString());
    pinned.set_digest(version.digest);
    pinned.set_method(bound->model().description.method());
    *pinned.mutable_genes() = bound->gene_report();
    for (v1::NodeCoverage& coverage : bound->classifier().Coverage()) {
      *pinned.add_coverage() = std::move(coverage);
    }
  }
  return start;
}

absl::StatusOr<CellMatrix> Annotator::Accept(
    v1::CellBatch batch, std::optional<int64_t> first_cell) {
  constexpr int64_t kMaxFirstCell = int64_t{1} << 60;
  CellRules rules = RulesFor(header_.genes(), header_.scale());
  rules.first_cell =
      std::clamp<int64_t>(first_cell.value_or(next_cell_), 0, kMaxFirstCell);
  ASSIGN_OR_RETURN(CellMatrix cells, CellsFromProto(rules, std::move(batch)));
  next_cell_ = rules.first_cell + cells.cells();

  const int64_t scores =
      std::min(header_.options().top_scores(), tree().size());
  if (cells.cells() * (scores + tree().depth()) > kMaxBatchScores) {
    return kResourceExhausted(
        "BATCH_TOO_LARGE",
        "the calls would hold over {} scores and weights; send smaller batches",
        kMaxBatchScores);
  }
  return cells;
}

std::vector<Call> Annotator::Classify(const CellMatrix& cells) const {
  return engine_->Classify(models_.front(), cells);
}

void Annotator::Annotate(const CellMatrix& cells,
                         v1::CallBatch& results) const {
  results.Clear();
  for (const Call& call : Classify(cells)) {
    CallToProto(tree(), call, *results.add_calls());
  }
}

}  // namespace celltaxa
