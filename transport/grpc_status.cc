#include "transport/grpc_status.h"

#include <string>

#include "absl/strings/cord.h"
#include "core/base/status.h"

namespace celltaxa {
namespace {

// Clients drop metadata over 8 KiB, and with it the whole error. A byte may
// take three on the way.
std::string Shortened(std::string message) {
  constexpr size_t kMaxBytes = 2'000;
  if (message.size() <= kMaxBytes) return message;
  size_t end = kMaxBytes;
  // Not within a UTF-8 character.
  while (end > 0 && (message[end] & 0xC0) == 0x80) --end;
  return message.substr(0, end) + "...";
}

}  // namespace

grpc::Status ToGrpcStatus(const absl::Status& status,
                          grpc::ServerContextBase& context) {
  status.ForEachPayload([&](absl::string_view key, const absl::Cord& value) {
    context.AddTrailingMetadata(std::string(key), std::string(value));
  });
  return {static_cast<grpc::StatusCode>(status.code()),
          Shortened(MessageOf(status))};
}

absl::Status FromGrpcStatus(const grpc::Status& status,
                            const grpc::ClientContext& context) {
  absl::Status result =
      MakeError(static_cast<absl::StatusCode>(status.error_code()),
                kTransportReason, status.error_message());
  for (const auto& [key, value] : context.GetServerTrailingMetadata()) {
    if (!key.starts_with("celltaxa-")) continue;
    result = WithDetail(result, {key.data(), key.size()},
                        {value.data(), value.size()});
  }
  return result;
}

bool IsUnreachable(const absl::Status& status) {
  return absl::IsUnavailable(status) && ReasonOf(status) == kTransportReason;
}

}  // namespace celltaxa
