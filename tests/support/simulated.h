#ifndef CELLTAXA_TESTS_SUPPORT_SIMULATED_H_
#define CELLTAXA_TESTS_SUPPORT_SIMULATED_H_

#include <numeric>
#include <utility>
#include <vector>

#include "core/simulation/simulate.h"

namespace celltaxa {

// Simulated cells that are drawn once and kept in memory.
struct SimulatedSet {
  Reference reference;
  CellMatrix cells;
};

inline SimulatedSet SimulateSet(const SimulationOptions& options) {
  Reference reference = Simulate(options).value().reference;
  std::vector<int64_t> all(reference.cells());
  std::iota(all.begin(), all.end(), 0);
  CellMatrix cells = ReadCells(reference, all).value();
  reference.scan = ScanOf(cells);
  return {std::move(reference), std::move(cells)};
}

}  // namespace celltaxa

#endif  // CELLTAXA_TESTS_SUPPORT_SIMULATED_H_
