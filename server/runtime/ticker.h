#ifndef CELLTAXA_SERVER_RUNTIME_TICKER_H_
#define CELLTAXA_SERVER_RUNTIME_TICKER_H_

#include <functional>
#include <thread>
#include <utility>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace celltaxa {

// Calls a function every `period` on a thread of its own, until destroyed.
// Declare it after the members that the function uses.
class Ticker {
 public:
  Ticker(absl::Duration period, std::function<void()> tick)
      : thread_([this, period, tick = std::move(tick)] {
          while (!stop_.WaitForNotificationWithTimeout(period)) tick();
        }) {}
  ~Ticker() { stop_.Notify(); }

 private:
  absl::Notification stop_;
  std::jthread thread_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_RUNTIME_TICKER_H_
