#ifndef CELLTAXA_SERVER_ANNOTATION_ANNOTATOR_H_
#define CELLTAXA_SERVER_ANNOTATION_ANNOTATOR_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "celltaxa/v1/annotation_service.pb.h"
#include "server/annotation/engine.h"

namespace celltaxa {

// One stream's state. Its models are pinned when it opens, so deleting them or
// moving an alias does not disturb it. Not thread-safe.
class Annotator {
 public:
  static absl::StatusOr<Annotator> Open(Engine& engine, const Caller& caller,
                                        v1::AnnotateHeader header);

  // The tree that the calls refer to.
  const Tree& tree() const { return models_.front().bound->model().tree; }
  const std::vector<PinnedModel>& models() const { return models_; }
  v1::AnnotateStart Start() const;

  // Checks the stream's next batch. Errors number its cells from `first_cell`,
  // or else on from the last batch.
  absl::StatusOr<CellMatrix> Accept(
      v1::CellBatch batch, std::optional<int64_t> first_cell = std::nullopt);

  std::vector<Call> Classify(const CellMatrix& cells) const;

  // Replaces `results` by the cells' calls, reusing its memory.
  void Annotate(const CellMatrix& cells, v1::CallBatch& results) const;

 private:
  Annotator(Engine& engine, v1::AnnotateHeader header)
      : engine_(&engine), header_(std::move(header)) {}

  Engine* engine_;
  v1::AnnotateHeader header_;
  std::vector<PinnedModel> models_;
  int64_t next_cell_ = 0;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_ANNOTATION_ANNOTATOR_H_
