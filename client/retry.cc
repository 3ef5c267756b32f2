#include "client/retry.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "core/base/status.h"
#include "transport/grpc_status.h"

namespace celltaxa {
namespace {

bool IsOutage(const absl::Status& status) {
  // A proxy reports a dead server by resetting the stream, with any of these.
  const bool reset = absl::IsCancelled(status) || absl::IsInternal(status) ||
                     absl::IsUnknown(status);
  return absl::IsUnavailable(status) || ReasonOf(status) == kBusyReason ||
         (reset && ReasonOf(status) == kTransportReason);
}

}  // namespace

absl::Status RetryOutages(absl::Duration patience,
                          absl::FunctionRef<absl::Status()> attempt) {
  absl::Status status = attempt();
  const absl::Time deadline = absl::Now() + patience;
  for (absl::Duration pause = absl::Milliseconds(20);
       IsOutage(status) && absl::Now() < deadline;
       pause = std::min(2 * pause, absl::Seconds(1))) {
    absl::SleepFor(pause);
    status = attempt();
  }
  return status;
}

}  // namespace celltaxa
