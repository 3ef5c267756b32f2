#include "core/model/train.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/base/limits.h"
#include "core/base/status.h"
#include "core/base/version.h"
#include "core/genes/gene_match.h"
#include "core/model/describe.h"
#include "core/model/methods.h"
#include "core/tree/build_tree.h"

namespace celltaxa {
namespace {

// Drops excluded and unused labels, and sorts the rest, so that the model does
// not depend on how the labels happened to be numbered.
absl::Status KeepTrainingLabels(const v1::TrainOptions& options, Column& labels,
                                std::vector<std::string>& notes) {
  const std::vector<int64_t> counts = labels.Counts();
  std::map<std::string, int> kept;
  for (int level = 0; level < std::ssize(counts); ++level) {
    if (counts[level] > 0) kept[labels.levels[level]] = level;
  }
  if (const auto missing = std::ranges::count(labels.codes, Column::kMissing)) {
    notes.push_back(
        fmt::format("Cells left out for lack of a label: {}.", missing));
  }
  for (const std::string& label : options.excluded_labels()) {
    const auto entry = kept.extract(label);
    notes.push_back(fmt::format("Cells left out for the label '{}': {}.", label,
                                entry ? counts[entry.mapped()] : 0));
  }

  std::vector<int32_t> new_code(counts.size(), Column::kMissing);
  labels.levels.clear();
  for (const auto& [label, level] : kept) {
    new_code[level] = static_cast<int32_t>(labels.levels.size());
    labels.levels.push_back(label);
  }
  for (int32_t& code : labels.codes) {
    if (code != Column::kMissing) code = new_code[code];
  }
  if (kept.size() < 2) {
    return kInvalidArgument(
        "TOO_FEW_TYPES",
        "training needs cells of at least two types, but {}; check the label "
        "column",
        kept.empty() ? "no cell has a label"
                     : fmt::format("all are '{}'", labels.levels.front()));
  }
  return absl::OkStatus();
}

// A label such as "doublet" often has several parents, which is no fault once
// it is left out.
v1::TreeOptions TreeWithoutExcluded(const v1::TrainOptions& options) {
  v1::TreeOptions tree = options.tree();
  std::set<std::string> leaves(options.excluded_labels().begin(),
                               options.excluded_labels().end());
  for (const v1::TreeEdge& edge : tree.edges()) leaves.erase(edge.parent());
  for (v1::TreeEdge& edge : *tree.mutable_edges()) {
    if (leaves.contains(edge.child())) edge.set_child(edge.parent());
  }
  return tree;
}

absl::Status CheckTrainingSize(const Column& labels, const GeneIndex& genes) {
  constexpr int kPlausibleSingletons = 20;
  const std::vector<int64_t> counts = labels.Counts();
  const int64_t alone = std::ranges::count(counts, 1);
  if (alone > kPlausibleSingletons &&
      2 * alone > std::reduce(counts.begin(), counts.end())) {
    return kInvalidArgument(
        "TOO_MANY_TYPES",
        "most cells have a label of their own, such as '{}'; is this the right "
        "column?",
        labels.levels[std::ranges::find(counts, 1) - counts.begin()]);
  }
  RETURN_IF_ERROR(CheckTypeGenes(labels, genes));
  return CheckTrainingGenes(genes);
}

}  // namespace

absl::Status CheckTypeGenes(const Column& labels, const GeneIndex& genes) {
  if (labels.levels.size() > kMaxTypes ||
      labels.levels.size() * genes.size() > kMaxTypeGenes) {
    return kResourceExhausted(
        "TOO_MANY_TYPES",
        "there are {} types and {} genes; the limits are {} types, and {} for "
        "types times genes",
        labels.levels.size(), genes.size(), kMaxTypes, kMaxTypeGenes);
  }
  return absl::OkStatus();
}

absl::StatusOr<GeneIndex> PrepareReference(const v1::TrainOptions& options,
                                           Reference& reference,
                                           std::vector<std::string>& notes) {
  notes.insert(notes.end(), options.notes().begin(), options.notes().end());
  RETURN_IF_ERROR(KeepTrainingLabels(options, reference.labels, notes));
  ASSIGN_OR_RETURN(GeneIndex genes, GeneIndex::Create(reference.genes));
  RETURN_IF_ERROR(CheckTrainingSize(reference.labels, genes));
  return genes;
}

absl::StatusOr<std::vector<float>> MeanShares(
    std::span<const GroupSummary> summaries) {
  GroupSummary all;
  for (const GroupSummary& summary : summaries) all += summary;
  std::vector<float> shares;
  shares.reserve(all.genes.size());
  for (const GeneSums& gene : all.genes) {
    shares.push_back(std::min(1.0, gene.shares / all.cells));
  }
  if (std::ranges::max(shares) == 0) {
    return kInvalidArgument("EMPTY_REFERENCE",
                            "every value of the labelled cells is zero");
  }
  return shares;
}

v1::Provenance TrainingProvenance(v1::TrainOptions options, v1::Method method,
                                  v1::Scale scale) {
  options.set_method(method);
  options.mutable_tree();
  if (options.ensemble().ByteSizeLong() == 0) options.clear_ensemble();
  if (options.markers().ByteSizeLong() == 0) options.clear_markers();
  v1::Provenance provenance;
  *provenance.mutable_options() = std::move(options);
  provenance.set_reference_scale(scale);
  provenance.set_product_version(ProductVersion());
  return provenance;
}

absl::StatusOr<Model> TrainModel(Reference reference,
                                 const v1::TrainOptions& options,
                                 const Progress& progress) {
  const v1::Method id = options.method() == v1::METHOD_UNSPECIFIED
                            ? kDefaultMethod
                            : options.method();
  ASSIGN_OR_RETURN(const Method method, FindMethod(id));
  std::vector<std::string> notes;
  ASSIGN_OR_RETURN(GeneIndex genes,
                   PrepareReference(options, reference, notes));

  const Normalizer normalizer(genes.gene_of_column(), genes.size(),
                              reference.scale, kCellTotal);
  ASSIGN_OR_RETURN(const std::vector<GroupSummary> summaries,
                   SummarizeTypes(reference, normalizer, progress));
  ASSIGN_OR_RETURN(std::vector<float> shares, MeanShares(summaries));

  RETURN_IF_ERROR(progress("building the tree", 0));
  const std::vector<std::string>& labels = reference.labels.levels;
  ASSIGN_OR_RETURN(Tree tree,
                   BuildTree(labels, summaries, TreeWithoutExcluded(options)));
  std::vector<int> node_of_label;
  node_of_label.reserve(labels.size());
  for (const std::string& label : labels) {
    node_of_label.push_back(tree.Find(label));
  }

  const TrainingSet set = {reference, genes,         normalizer, summaries,
                           tree,      node_of_label, options};
  ASSIGN_OR_RETURN(Trained trained, method.train(set, progress));

  v1::ModelDescription description;
  description.set_method(id);
  description.mutable_notes()->Add(notes.begin(), notes.end());
  description.MergeFrom(DescribeTraining(set, trained.held_out));
  description.MergeFrom(trained.description);
  ShowOwnMarkers(trained.description.markers(), description);
  *description.mutable_provenance() =
      TrainingProvenance(options, id, reference.scale);
  return Model{.description = std::move(description),
               .tree = std::move(tree),
               .genes = std::move(genes),
               .gene_shares = std::move(shares),
               .classifier = std::move(trained.classifier)};
}

}  // namespace celltaxa
