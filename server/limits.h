#ifndef CELLTAXA_SERVER_LIMITS_H_
#define CELLTAXA_SERVER_LIMITS_H_

#include <cstdint>

namespace celltaxa {

inline constexpr int64_t kMaxModelBytes = int64_t{1} << 30;
// Models that vote in one joint call.
inline constexpr int kMaxJointModels = 32;

// The limits that an operator may move. docs/limits.md lists them for users.
struct ServerLimits {
  // Open at once. With tokens, one user may have half of them.
  int streams = 256;
  // A stream that neither sends nor reads for this long is cancelled.
  int idle_seconds = 600;
  // Queued or running.
  int jobs = 100;
  // Jobs that run at once. Each uses all the cores, and its own memory.
  int job_workers = 1;
  int64_t upload_bytes = int64_t{200} << 30;
  int64_t stored_bytes = int64_t{1} << 40;
  // For loaded models and their bindings.
  int64_t cache_bytes = int64_t{2} << 30;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_LIMITS_H_
