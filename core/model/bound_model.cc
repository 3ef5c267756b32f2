#include "core/model/bound_model.h"

#include <span>
#include <utility>

#include "absl/memory/memory.h"
#include "core/base/parallel.h"
#include "core/base/status.h"
#include "core/cells/batch_proto.h"
#include "core/genes/gene_match.h"

namespace celltaxa {

float SharedTotal(const Model& model, std::span<const int32_t> gene_of_column) {
  std::vector<bool> shared(model.genes.size());
  for (const int32_t gene : gene_of_column) {
    if (gene != kNoGene) shared[gene] = true;
  }
  double share = 0;
  for (int gene = 0; gene < model.genes.size(); ++gene) {
    if (shared[gene]) share += model.gene_shares[gene];
  }
  return static_cast<float>(kCellTotal * share);
}

absl::Status CheckAnnotateOptions(const v1::AnnotateOptions& options) {
  if (!(options.min_confidence() >= 0 && options.min_confidence() <= 1)) {
    return kInvalidArgument("BAD_OPTION",
                            "the least confidence must be from 0 to 1, not {}",
                            options.min_confidence());
  }
  if (options.top_scores() < 0) {
    return kInvalidArgument("BAD_OPTION",
                            "the number of top scores cannot be negative");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const BoundModel>> BoundModel::Create(
    std::shared_ptr<const Model> model, const v1::GeneList& genes,
    v1::Scale scale, const v1::AnnotateOptions& options,
    const v1::QueryProfile* profile) {
  RETURN_IF_ERROR(CheckGeneList(genes));
  RETURN_IF_ERROR(CheckScale(scale));
  RETURN_IF_ERROR(CheckAnnotateOptions(options));
  if (model->description.method() != v1::METHOD_MARKERS &&
      options.markers().ByteSizeLong() > 0) {
    return kInvalidArgument(
        "BAD_OPTION",
        "only a marker model has types to choose and thresholds to set");
  }
  ASSIGN_OR_RETURN(GeneMatch match,
                   MatchGenes(model->genes, genes, options.genes()));
  const float total = SharedTotal(*model, match.gene_of_column);
  if (!(total > 0)) {
    return kInvalidArgument("TOO_FEW_SHARED_GENES",
                            "no reference cell expresses any of the genes that "
                            "the query shares with the model");
  }
  const Normalizer normalizer(std::move(match.gene_of_column),
                              model->genes.size(), scale, total);
  auto bound = absl::WrapUnique(new BoundModel);
  ASSIGN_OR_RETURN(bound->classifier_,
                   model->classifier->Bind({model->tree, model->genes,
                                            normalizer, options, profile}));
  bound->model_ = std::move(model);
  bound->gene_report_ = std::move(match.report);
  return bound;
}

std::vector<Call> BoundModel::Classify(const CellMatrix& cells) const {
  std::vector<Call> calls(cells.cells());
  ParallelBlocks(cells.cells(), classifier_->block_cells(),
                 [&](int64_t begin, int64_t end) {
                   classifier_->Classify(
                       cells.Slice(begin, end),
                       std::span(calls).subspan(begin, end - begin));
                 });
  return calls;
}

}  // namespace celltaxa
