// Each base classifier's walk down the tree, by votes among neighbours.

#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_WALK_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_WALK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "celltaxa/v1/call.pb.h"
#include "core/methods/call.h"
#include "core/methods/ensemble/panels.h"
#include "core/methods/ensemble/settings.h"
#include "core/methods/ensemble/thresholds.h"

namespace celltaxa {

// The cells to walk together: enough that the reference's trip from memory
// costs little beside the arithmetic, and few enough to stay in the cache.
inline constexpr int kWalkBlockCells = 256;

// How far one base classifier has taken one cell.
struct Walk {
  int node = kRoot;
  // Set once it has stopped above the leaves.
  v1::StopReason reason = v1::STOP_REASON_UNSPECIFIED;
  // Where it stopped, each neighbour's own node and share of the weight.
  std::vector<NodeScore> neighbors;
};

// Keeps exemplars from being the neighbours of cells in their own group.
struct HoldOut {
  std::span<const int32_t> group_of_exemplar;
  std::span<const int32_t> group_of_cell;
};

// The weights of `neighbors`, which come best first. They sum to 1.
std::vector<double> NeighborWeights(std::span<const Neighbor> neighbors,
                                    v1::NeighborWeighting weighting);

// The walks of a block of cells. Its arguments must outlive it. Calls for
// different selections may run at once.
class Walks {
 public:
  Walks(const Panels& panels, const VoteSettings& settings,
        const Thresholds& thresholds, const SortedCells& cells,
        HoldOut hold_out = {})
      : panels_(panels),
        settings_(settings),
        thresholds_(thresholds),
        cells_(cells),
        hold_out_(hold_out),
        walks_(cells.size()) {}

  // Takes every base classifier of the panels as far as it goes.
  void Finish();

  // Lets the selection's base classifiers decide for the cells that they have
  // brought to `node`. Parents must come before their children.
  void Step(int node, int selection);

  const PerBase<Walk>& operator[](int cell) const { return walks_[cell]; }

 private:
  void Vote(const Panel& panel, int base, std::span<const Neighbor> neighbors,
            Walk& walk) const;

  const Panels& panels_;
  const VoteSettings& settings_;
  const Thresholds& thresholds_;
  const SortedCells& cells_;
  HoldOut hold_out_;
  std::vector<PerBase<Walk>> walks_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_WALK_H_
