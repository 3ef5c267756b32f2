#include "core/methods/linear/cross_validation.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/parallel.h"
#include "core/base/status.h"
#include "core/methods/linear/factors.h"
#include "core/methods/linear/tree_caller.h"

namespace celltaxa {
namespace {

constexpr int kLinearFolds = 4;

// Each cell's fold, or nothing if the sample has under two donors.
std::vector<int> FoldsByDonor(const Column& donors,
                              const ReferenceSample& sample) {
  if (donors.codes.empty()) return {};
  std::map<int32_t, int> fold_of_donor;
  std::vector<int> folds;
  for (const int64_t position : sample.positions) {
    const int next = static_cast<int>(fold_of_donor.size()) % kLinearFolds;
    folds.push_back(
        fold_of_donor.try_emplace(donors.codes[position], next).first->second);
  }
  fold_of_donor.erase(Column::kMissing);
  return fold_of_donor.size() < 2 ? std::vector<int>() : folds;
}

// Deals each label's cells out in turn, starting at a fold of its own.
std::vector<int> FoldsByLabel(int label_count, const ReferenceSample& sample) {
  std::vector<int> dealt(label_count);
  std::vector<int> folds;
  folds.reserve(sample.labels.size());
  for (const int label : sample.labels) {
    folds.push_back((label + dealt[label]++) % kLinearFolds);
  }
  return folds;
}

absl::StatusOr<TypeProfiles> SummarizeOtherFolds(const TrainingSet& set,
                                                 const ReferenceSample& sample,
                                                 std::span<const int> folds,
                                                 int fold) {
  Reference rest = {.labels = {.levels = set.reference.labels.levels},
                    .scan = ScanOf(sample.cells)};
  for (size_t cell = 0; cell < folds.size(); ++cell) {
    rest.labels.codes.push_back(folds[cell] == fold ? Column::kMissing
                                                    : sample.labels[cell]);
  }
  ASSIGN_OR_RETURN(const std::vector<GroupSummary> summaries,
                   SummarizeTypes(rest, set.normalizer, IgnoreProgress));
  return TypeProfiles::Of(summaries, set.node_of_label);
}

absl::StatusOr<std::vector<HeldOutCall>> CallFold(const TrainingSet& set,
                                                  const ReferenceSample& sample,
                                                  std::span<const int> folds,
                                                  int fold) {
  std::vector<HeldOutCall> held_out;
  if (std::ranges::count(folds, fold) == 0) return held_out;
  ASSIGN_OR_RETURN(TypeProfiles profiles,
                   SummarizeOtherFolds(set, sample, folds, fold));
  if (profiles.types() < 2) return held_out;

  std::vector<int> type_of_node(set.tree.size(), -1);
  for (int type = 0; type < profiles.types(); ++type) {
    type_of_node[profiles.nodes[type]] = type;
  }
  std::vector<int> type_of_cell;
  std::vector<int> tested;
  for (int cell = 0; cell < sample.cells.cells(); ++cell) {
    const int type = type_of_node[set.node_of_label[sample.labels[cell]]];
    type_of_cell.push_back(folds[cell] == fold ? -1 : type);
    if (folds[cell] == fold && type >= 0) tested.push_back(cell);
  }
  profiles.factors = FitFactors(profiles, sample.cells, type_of_cell,
                                set.normalizer, set.options.seed());
  // The sample evens out the types, but the model will favour common ones.
  const std::vector<int> sampled = [&] {
    std::vector<int> counts(set.summaries.size());
    for (const int label : sample.labels) ++counts[label];
    return counts;
  }();
  for (size_t label = 0; label < sampled.size(); ++label) {
    const int type = type_of_node[set.node_of_label[label]];
    if (type < 0) continue;
    profiles.cells[type] =
        profiles.cells[type] * set.summaries[label].cells / sampled[label];
  }

  std::vector<Call> calls(tested.size());
  TreeCaller(profiles, set.tree, set.normalizer, v1::AnnotateOptions())
      .Classify(sample.cells.Select(tested), calls);
  for (size_t i = 0; i < tested.size(); ++i) {
    held_out.push_back(
        {set.node_of_label[sample.labels[tested[i]]], calls[i].node});
  }
  return held_out;
}

}  // namespace

absl::StatusOr<ReferenceSample> ReferenceSample::Draw(const TrainingSet& set) {
  // Enough for the factors, and for each type's recall to within a tenth.
  constexpr int64_t kCellsPerType = 40;
  constexpr int64_t kMinCells = 3'000;
  constexpr int64_t kMaxCells = 12'000;
  const Column& labels = set.reference.labels;
  const int64_t size = std::clamp<int64_t>(
      kCellsPerType * std::ssize(labels.levels), kMinCells, kMaxCells);
  ReferenceSample sample;
  sample.positions = SampleByLabel(labels, size, set.options.seed());
  ASSIGN_OR_RETURN(sample.cells, ReadCells(set.reference, sample.positions));
  for (const int64_t position : sample.positions) {
    sample.labels.push_back(labels.codes[position]);
  }
  return sample;
}

absl::StatusOr<CrossValidation> CrossValidateLinear(
    const TrainingSet& set, const ReferenceSample& sample,
    const Progress& progress) {
  std::vector<int> folds = FoldsByDonor(set.reference.donors, sample);
  CrossValidation result = {.by_donor = !folds.empty()};
  if (folds.empty()) folds = FoldsByLabel(set.summaries.size(), sample);
  // Folds run side by side only while their summaries are small, so that more
  // cores do not multiply a large model's memory.
  constexpr int64_t kSmallTypeGenes = 1'000'000;
  const bool small =
      std::ssize(set.summaries) * set.genes.size() <= kSmallTypeGenes;
  const int at_once = small ? kLinearFolds : 1;
  std::array<std::vector<HeldOutCall>, kLinearFolds> calls;
  for (int first = 0; first < kLinearFolds; first += at_once) {
    RETURN_IF_ERROR(progress("cross-validating", 1.0 * first / kLinearFolds));
    RETURN_IF_ERROR(TryParallelFor(at_once, [&](int i) -> absl::Status {
      ASSIGN_OR_RETURN(calls[first + i],
                       CallFold(set, sample, folds, first + i));
      return absl::OkStatus();
    }));
  }
  for (const std::vector<HeldOutCall>& fold : calls) {
    result.calls.insert(result.calls.end(), fold.begin(), fold.end());
  }
  return result;
}

}  // namespace celltaxa
