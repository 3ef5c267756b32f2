#include "server/embedded.h"

#include <limits>
#include <utility>

#include "absl/time/clock.h"
#include "server/registry/store.h"

namespace celltaxa {

absl::StatusOr<FolderClaim> ClaimFolder(const DataFolder& folder,
                                        absl::FunctionRef<void()> on_wait) {
  // Polls, as the lock's holder may turn out to be a server that is starting.
  for (bool first = true;; first = false) {
    FolderClaim claim = {.socket = folder.FindSocket()};
    if (claim.socket) return claim;
    ASSIGN_OR_RETURN(claim.lock, folder.TryLockForWriting());
    if (claim.lock) return claim;
    if (first) on_wait();
    absl::SleepFor(absl::Milliseconds(50));
  }
}

absl::StatusOr<LocalService> OpenLocalService(
    const DataFolder& folder, Access access,
    absl::FunctionRef<void()> on_wait) {
  FolderClaim claim;
  if (access == Access::kWrite) {
    ASSIGN_OR_RETURN(claim, ClaimFolder(folder, on_wait));
  } else {
    claim.socket = folder.FindSocket();
  }
  LocalService service = {.socket = std::move(claim.socket)};
  if (service.socket) {
    service.channels = ChannelsToSocket(service.socket->path);
    return service;
  }
  ASSIGN_OR_RETURN(
      auto store,
      claim.lock ? Store::OpenForWriting(folder, *std::move(claim.lock),
                                         std::numeric_limits<int64_t>::max())
                 : Store::OpenForReading(folder));
  ASSIGN_OR_RETURN(service.embedded, Server::Embed(std::move(store)));
  service.channels = service.embedded->InProcessChannels();
  return service;
}

}  // namespace celltaxa
