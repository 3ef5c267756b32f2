#include "server/annotation/cache.h"

#include <atomic>
#include <new>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "tests/support/status_matchers.h"

namespace celltaxa {
namespace {

class CacheTest : public testing::Test {
 protected:
  // Each value takes 4 of the cache's 10 bytes.
  absl::StatusOr<std::shared_ptr<const void>> Get(const std::string& key) {
    return cache_.Get(key, [&] {
      loaded_ += key;
      return Cache::Item{std::make_shared<int>(), 4};
    });
  }

  Metrics metrics_;
  Cache cache_{10, metrics_};
  std::string loaded_;
};

TEST_F(CacheTest, DropsTheLeastRecentlyUsed) {
  for (const char* key : {"a", "b", "a", "c", "a", "b"}) ASSERT_OK(Get(key));
  EXPECT_EQ(loaded_, "abcb");
  EXPECT_EQ(cache_.bytes(), 8);
}

TEST_F(CacheTest, KeepsWhatIsHeldAndRefusesWhatDoesNotFitBesideIt) {
  const auto first = Get("a");
  {
    const auto second = Get("b");
    EXPECT_THAT(Get("c"), FailsWith("CACHE_FULL", "--cache-bytes"));
  }
  EXPECT_OK(Get("c"));
  EXPECT_EQ(Get("a"), first);
}

TEST_F(CacheTest, AFailedLoadIsTriedAgain) {
  const auto fail = []() -> Cache::Item { throw std::bad_alloc(); };
  EXPECT_THAT(cache_.Get("a", fail), FailsWith("OUT_OF_MEMORY", ""));
  EXPECT_OK(Get("a"));
}

TEST_F(CacheTest, CallersOfOneKeyShareALoad) {
  std::atomic<int> loads = 0;
  const auto load = [&] {
    ++loads;
    absl::SleepFor(absl::Milliseconds(20));
    return Cache::Item{std::make_shared<int>(), 1};
  };
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] { EXPECT_OK(cache_.Get("a", load)); });
  }
  callers.clear();
  EXPECT_EQ(loads, 1);
}

}  // namespace
}  // namespace celltaxa
