#include "core/kernels/elementwise.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "core/kernels/narrow.h"
#include "gtest/gtest.h"
#include "tests/support/instruction_sets.h"

namespace celltaxa {
namespace {

constexpr double kEpsilon = std::numeric_limits<float>::epsilon();
// Past two of the widest vectors, so that every length of tail comes up.
constexpr int kLongestArray = 40;

std::vector<float> RandomLevels(int count) {
  std::mt19937_64 random(count);
  std::vector<float> values(count);
  for (float& value : values) {
    value = std::exp(std::uniform_real_distribution<float>(-12, 3)(random));
  }
  return values;
}

TEST(ElementwiseTest, LogsExponentialsAndSumsMatchTheStandardLibrary) {
  ForEachInstructionSet([] {
    for (int count = 0; count <= kLongestArray; ++count) {
      const std::vector<float> values = RandomLevels(count);
      std::vector<float> logs = values;
      std::vector<float> powers = values;
      ScaledLog1p(3, 0.5, logs);
      ScaledExpm1(0.5, powers);
      for (int i = 0; i < count; ++i) {
        const double log = 0.5 * std::log1p(3.0 * values[i]);
        const double power = std::expm1(0.5 * values[i]);
        EXPECT_NEAR(logs[i], log, 5 * kEpsilon * log);
        EXPECT_NEAR(powers[i], power, 5 * kEpsilon * power);
        // Alone, an element goes through the code for a tail.
        float alone = values[i];
        ScaledLog1p(3, 0.5, {&alone, 1});
        EXPECT_EQ(alone, logs[i]);
      }
      const double sum = std::accumulate(values.begin(), values.end(), 0.0);
      EXPECT_NEAR(SumOf(values), sum, count * kEpsilon * sum);
    }
  });
}

TEST(ElementwiseTest, ChecksFindAFaultAtAnyPosition) {
  ForEachInstructionSet([] {
    for (int count = 1; count <= kLongestArray; ++count) {
      const std::vector<float> values = RandomLevels(count);
      std::vector<uint32_t> indices(count);
      // Across the point where a signed comparison would go wrong.
      std::iota(indices.begin(), indices.end(), (1U << 31) - 7);
      EXPECT_TRUE(AllPositiveUpTo(30, values));
      EXPECT_TRUE(StrictlyAscending(indices));
      for (int at = 0; at < count; ++at) {
        for (const float fault : {0.0F, -1.0F, NAN, 31.0F}) {
          std::vector<float> spoilt = values;
          spoilt[at] = fault;
          EXPECT_FALSE(AllPositiveUpTo(30, spoilt));
        }
        if (at == 0) continue;
        std::vector<uint32_t> repeated = indices;
        repeated[at] = repeated[at - 1];
        EXPECT_FALSE(StrictlyAscending(repeated));
      }
    }
  });
}

template <typename T>
void ExpectNarrowsExactly(const std::vector<T>& misfits) {
  for (int count = 1; count <= kLongestArray; ++count) {
    std::vector<T> wide;
    std::string expected;
    for (int i = 0; i < count; ++i) {
      const int value = (UINT16_MAX + 1'699 * i) % (UINT16_MAX + 1);
      wide.push_back(value);
      expected +=
          {static_cast<char>(value % 256), static_cast<char>(value / 256)};
    }
    std::string bytes(2 * count, '?');
    EXPECT_TRUE(Narrow(wide, bytes.data()));
    EXPECT_EQ(bytes, expected);
    std::vector<T> restored(count);
    Widen(expected.data(), restored);
    EXPECT_EQ(restored, wide);
    for (int at = 0; at < count; ++at) {
      for (const T misfit : misfits) {
        std::vector<T> spoilt = wide;
        spoilt[at] = misfit;
        EXPECT_FALSE(Narrow(spoilt, bytes.data())) << misfit;
      }
    }
  }
}

TEST(ElementwiseTest, NarrowsOnlyWhatSixteenBitsHoldExactly) {
  ForEachInstructionSet([] {
    ExpectNarrowsExactly<uint32_t>({1 << 16, 1U << 31, UINT32_MAX});
    ExpectNarrowsExactly<float>({0.5, -1, 65'536, 1e20, NAN, INFINITY});
  });
}

}  // namespace
}  // namespace celltaxa
