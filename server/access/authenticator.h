#ifndef CELLTAXA_SERVER_ACCESS_AUTHENTICATOR_H_
#define CELLTAXA_SERVER_ACCESS_AUTHENTICATOR_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/access/caller.h"

namespace celltaxa {

// The tokens that a server accepts. No list at all means that it asks for
// none, and an empty list that it lets no one in.
using AcceptedTokens = std::optional<std::vector<v1::TokenRecord>>;

// Tells who holds a token. Thread-safe.
class Authenticator {
 public:
  explicit Authenticator(AcceptedTokens tokens) : tokens_(std::move(tokens)) {}

  AcceptedTokens tokens() const;
  void SetTokens(AcceptedTokens tokens);

  // `header` is the value of a call's `authorization` metadata. The time taken
  // says nothing of which tokens exist.
  absl::StatusOr<Caller> Identify(std::string_view header) const;

 private:
  mutable absl::Mutex mutex_;
  AcceptedTokens tokens_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_ACCESS_AUTHENTICATOR_H_
