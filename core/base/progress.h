#ifndef CELLTAXA_CORE_BASE_PROGRESS_H_
#define CELLTAXA_CORE_BASE_PROGRESS_H_

#include <functional>
#include <string_view>

#include "absl/status/status.h"

namespace celltaxa {

// Long work reports its stage, in words for a person, and the fraction of that
// stage that is done, about once a second or more often. If the report returns
// an error, as on cancellation, the work stops and returns it. Thread-safe.
using Progress =
    std::function<absl::Status(std::string_view stage, double fraction)>;

// A Progress for work that nobody watches.
inline absl::Status IgnoreProgress(std::string_view /*stage*/,
                                   double /*fraction*/) {
  return absl::OkStatus();
}

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_PROGRESS_H_
