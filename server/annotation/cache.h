#ifndef CELLTAXA_SERVER_ANNOTATION_CACHE_H_
#define CELLTAXA_SERVER_ANNOTATION_CACHE_H_

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "server/runtime/metrics.h"

namespace celltaxa {

// Immutable values within a budget of bytes. A value that someone holds is
// pinned; of the others, the least recently used go first. Thread-safe.
class Cache {
 public:
  struct Item {
    std::shared_ptr<const void> value;
    int64_t bytes = 0;
  };

  Cache(int64_t budget, Metrics& metrics)
      : budget_(budget), metrics_(metrics) {}

  // The key's value, from `load` if it is absent. Callers of one key wait for a
  // single load. Errors are not kept. Fails if the value does not fit beside
  // the pinned ones. `load` may use the cache for other keys.
  absl::StatusOr<std::shared_ptr<const void>> Get(
      const std::string& key, absl::FunctionRef<absl::StatusOr<Item>()> load);

  int64_t bytes() const;

 private:
  struct Entry {
    std::string key;
    Item item;
  };

  // Null if the caller is now the one to load the key.
  std::shared_ptr<const void> FindOrClaim(const std::string& key);
  bool MakeRoom(int64_t bytes);

  const int64_t budget_;
  Metrics& metrics_;
  mutable absl::Mutex mutex_;
  // Least recently used first.
  std::list<Entry> entries_;
  absl::flat_hash_map<std::string, std::list<Entry>::iterator> index_;
  absl::flat_hash_set<std::string> loading_;
  int64_t bytes_ = 0;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_ANNOTATION_CACHE_H_
