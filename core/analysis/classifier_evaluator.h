#ifndef CELLTAXA_CORE_ANALYSIS_CLASSIFIER_EVALUATOR_H_
#define CELLTAXA_CORE_ANALYSIS_CLASSIFIER_EVALUATOR_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "celltaxa/v1/evaluation.pb.h"
#include "celltaxa/v1/markers.pb.h"
#include "core/analysis/roc.h"
#include "core/methods/call.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The node of each label that a marker model's classifiers took for their own,
// unless the label names a node itself.
std::map<std::string, int> NodesOfMarkerLabels(
    const Tree& tree, const v1::MarkersDescription& description);

// Tests each of a marker model's classifiers on the cells that reach it, in
// memory that does not grow with their number.
class ClassifierEvaluator {
 public:
  // `tree` outlives it. `options` may override the described thresholds.
  ClassifierEvaluator(const Tree& tree,
                      const v1::MarkersDescription& description,
                      const v1::MarkersOptions& options);

  // `call` has the score of every classifier that was evaluated. An empty label
  // is a missing one.
  void Add(const std::string& true_label, const Call& call);

  void AddResults(v1::Evaluation& evaluation) const;

 private:
  struct Counter {
    v1::ThresholdEffect Effect(int64_t positives, int64_t negatives) const;

    float threshold = 0;
    int64_t accepted_positives = 0;
    int64_t accepted_negatives = 0;
  };

  struct Tally {
    // Whether they reached the classifier or not.
    int64_t all_positives = 0;
    int64_t positives = 0;
    int64_t negatives = 0;
    // For the threshold in force, and then for others.
    std::vector<Counter> counters;
    RocCounter roc;
  };

  const Tree& tree_;
  std::map<std::string, int> node_of_label_;
  // By node.
  std::map<int, Tally> tallies_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_CLASSIFIER_EVALUATOR_H_
