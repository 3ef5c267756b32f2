#ifndef CELLTAXA_CORE_METHODS_CALL_H_
#define CELLTAXA_CORE_METHODS_CALL_H_

#include <algorithm>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "celltaxa/v1/call.pb.h"
#include "core/tree/tree.h"

namespace celltaxa {

struct NodeScore {
  bool operator==(const NodeScore&) const = default;

  int node = kNoNode;
  float score = 0;
};

// Leaves the best `count`, best first, and by node on a tie.
inline void KeepBest(size_t count, std::vector<NodeScore>& scores) {
  const auto end = scores.begin() + std::min(count, scores.size());
  std::partial_sort(scores.begin(), end, scores.end(),
                    [](const NodeScore& a, const NodeScore& b) {
                      return a.score != b.score ? a.score > b.score
                                                : a.node < b.node;
                    });
  scores.erase(end, scores.end());
}

// One cell's answer, from any method. Its status follows from its node:
// unassigned at the root, assigned at a leaf, and otherwise intermediate.
struct Call {
  bool operator==(const Call&) const = default;

  // Whether there was too little of the cell to say anything of it.
  bool unjudged() const {
    return node == kRoot && (reason == v1::STOP_REASON_EMPTY_CELL ||
                             reason == v1::STOP_REASON_TOO_FEW_GENES);
  }

  int node = kRoot;
  // From 0 to 1: the support for `node`. At the root, the support for giving
  // the cell no label.
  float confidence = 0;
  // Set unless `node` is a leaf.
  v1::StopReason reason = v1::STOP_REASON_UNSPECIFIED;
  // The support for each node on the way to `node`, starting below the root.
  absl::InlinedVector<float, 6> weights;
  // For a cell that stopped early, the types that came closest, best first.
  absl::InlinedVector<int, 4> nearest;
  // The best `top_scores` types, best first, and by node on a tie.
  std::vector<NodeScore> scores;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_CALL_H_
