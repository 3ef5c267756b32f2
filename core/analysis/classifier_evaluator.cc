#include "core/analysis/classifier_evaluator.h"

namespace celltaxa {

std::map<std::string, int> NodesOfMarkerLabels(
    const Tree& tree, const v1::MarkersDescription& description) {
  std::map<std::string, int> nodes;
  // In the tree's order, so the deepest type that lists a label keeps it.
  for (const v1::ClassifierDescription& classifier :
       description.classifiers()) {
    const int node = tree.Find(classifier.type());
    for (const std::string& label : classifier.labels()) {
      if (node != kNoNode && tree.Find(label) == kNoNode) nodes[label] = node;
    }
  }
  return nodes;
}

ClassifierEvaluator::ClassifierEvaluator(
    const Tree& tree, const v1::MarkersDescription& description,
    const v1::MarkersOptions& options)
    : tree_(tree), node_of_label_(NodesOfMarkerLabels(tree, description)) {
  constexpr int kThresholdSteps = 10;
  for (int node = kRoot + 1; node < tree.size(); ++node) {
    node_of_label_[tree.name(node)] = node;
  }
  for (const v1::ClassifierDescription& classifier :
       description.classifiers()) {
    const int node = tree.Find(classifier.type());
    if (node == kNoNode) continue;
    std::vector<Counter>& counters = tallies_[node].counters;
    counters = {{classifier.threshold()}};
    for (const v1::TypeThreshold& given : options.thresholds()) {
      if (given.type() == classifier.type()) {
        counters[0].threshold = given.threshold();
      }
    }
    for (int step = 1; step < kThresholdSteps; ++step) {
      counters.push_back({static_cast<float>(step) / kThresholdSteps});
    }
  }
}

void ClassifierEvaluator::Add(const std::string& true_label, const Call& call) {
  if (true_label.empty()) return;
  const auto found = node_of_label_.find(true_label);
  const int truth = found == node_of_label_.end() ? kRoot : found->second;
  for (int node = truth; node != kRoot; node = tree_.parent(node)) {
    if (const auto tally = tallies_.find(node); tally != tallies_.end()) {
      ++tally->second.all_positives;
    }
  }
  for (const NodeScore& score : call.scores) {
    const auto entry = tallies_.find(score.node);
    if (entry == tallies_.end()) continue;
    Tally& tally = entry->second;
    const bool positive = tree_.Contains(score.node, truth);
    ++(positive ? tally.positives : tally.negatives);
    tally.roc.Add(score.score, positive);
    for (Counter& counter : tally.counters) {
      (positive ? counter.accepted_positives : counter.accepted_negatives) +=
          score.score >= counter.threshold;
    }
  }
}

v1::ThresholdEffect ClassifierEvaluator::Counter::Effect(
    int64_t positives, int64_t negatives) const {
  const auto accepted = static_cast<double>(accepted_positives);
  const auto rejected = static_cast<double>(negatives - accepted_negatives);
  v1::ThresholdEffect effect;
  effect.set_threshold(threshold);
  if (positives + negatives > 0) {
    effect.set_accuracy((accepted + rejected) / (positives + negatives));
  }
  if (positives > 0) effect.set_sensitivity(accepted / positives);
  if (negatives > 0) effect.set_specificity(rejected / negatives);
  return effect;
}

void ClassifierEvaluator::AddResults(v1::Evaluation& evaluation) const {
  for (const auto& [node, tally] : tallies_) {
    v1::ClassifierEvaluation& result = *evaluation.add_classifiers();
    result.set_type(tree_.name(node));
    result.set_positives(tally.positives);
    result.set_negatives(tally.negatives);
    result.set_positives_not_evaluated(tally.all_positives - tally.positives);
    for (const Counter& counter : tally.counters) {
      *(result.has_in_force() ? result.add_other_thresholds()
                              : result.mutable_in_force()) =
          counter.Effect(tally.positives, tally.negatives);
    }
    if (tally.roc.defined()) *result.mutable_roc() = tally.roc.Curve();
  }
}

}  // namespace celltaxa
