#ifndef CELLTAXA_CORE_BASE_TURNS_H_
#define CELLTAXA_CORE_BASE_TURNS_H_

#include <cstdint>

#include "absl/synchronization/mutex.h"

namespace celltaxa {

// Lets a number of threads work at once, and the others in order of arrival.
// Use it as a lock, with std::lock_guard.
class Turns {
 public:
  explicit Turns(int at_once) : admitted_(at_once) {}

  void lock() {
    const absl::MutexLock lock(&mutex_);
    const int64_t ticket = tickets_++;
    const auto admitted = [&] { return ticket < admitted_; };
    mutex_.Await(absl::Condition(&admitted));
  }

  void unlock() {
    const absl::MutexLock lock(&mutex_);
    ++admitted_;
  }

 private:
  absl::Mutex mutex_;
  int64_t tickets_ = 0;
  int64_t admitted_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_TURNS_H_
