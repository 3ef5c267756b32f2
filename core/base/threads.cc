#include "core/base/threads.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "tbb/global_control.h"
#include "tbb/task_arena.h"

namespace celltaxa {

int AvailableCores() {
  const int cores = tbb::this_task_arena::max_concurrency();
  // oneTBB knows the affinity mask but not the quota, which is "max" or a
  // number of microseconds in each period.
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    return cores;
  }
  return std::clamp(static_cast<int>(std::ceil(quota / period)), 1, cores);
}

int ThreadLimit() {
  return static_cast<int>(tbb::global_control::active_value(
      tbb::global_control::max_allowed_parallelism));
}

ScopedThreadLimit::ScopedThreadLimit(int threads)
    : control_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, threads)) {}

void RunInBackground(absl::FunctionRef<void()> work) {
  tbb::task_arena(ThreadLimit(), 1, tbb::task_arena::priority::low)
      .execute(work);
}

}  // namespace celltaxa
