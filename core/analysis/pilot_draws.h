// Random references of many sizes from one pilot, and the cells to test them
// on.

#ifndef CELLTAXA_CORE_ANALYSIS_PILOT_DRAWS_H_
#define CELLTAXA_CORE_ANALYSIS_PILOT_DRAWS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/cells/column.h"

namespace celltaxa {

inline constexpr int kMinDrawnPerType = 3;

// The cells of each label that a reference takes.
struct Quota {
  int cells = 0;
  std::vector<int> of_label;
};

// The quotas for about the `wanted` sizes, ascending, or for the default sizes
// if none are wanted. Labels keep their proportions, but give kMinDrawnPerType
// cells if they can and hold back a fifth, or at least one. Sizes that this
// makes nearly equal are taken once. Every label has two cells or more.
std::vector<Quota> PlanQuotas(std::span<const int64_t> cells_of_label,
                              std::vector<int> wanted);

// One shuffle of each label's cells. A reference takes from the front, so those
// of one draw are nested, and tests take from the back.
class PilotDraw {
 public:
  PilotDraw(const Column& labels, uint64_t seed, int draw);

  std::vector<int> TrainingCells(const Quota& quota) const;

  // Up to `share` of each label's cells, none of them among the training cells.
  std::vector<int> TestCells(const Quota& quota, double share) const;

 private:
  std::vector<std::vector<int>> cells_of_label_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_PILOT_DRAWS_H_
