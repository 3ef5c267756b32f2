#ifndef CELLTAXA_CLIENT_RESULTS_UNASSIGNED_WARNING_H_
#define CELLTAXA_CLIENT_RESULTS_UNASSIGNED_WARNING_H_

#include <cstdint>
#include <optional>
#include <string>

#include "fmt/format.h"

namespace celltaxa {

// What to tell the user if most of a query's cells are unassigned.
inline std::optional<std::string> UnassignedWarning(int64_t unassigned,
                                                    int64_t cells) {
  if (2 * unassigned <= cells) return std::nullopt;
  return fmt::format(
      "{:.1f}% of the cells are unassigned. The model may be for another "
      "tissue, so doubt the other labels too.",
      100.0 * unassigned / cells);
}

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_RESULTS_UNASSIGNED_WARNING_H_
