#include "core/kernels/row_sums.h"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/row_sums.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace celltaxa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using RowLanes = hn::CappedTag<float, kRowLanes>;

void SumRowsKernel(const float* table, std::span<const uint32_t> rows,
                   std::span<const float> weights, std::span<float> sums) {
  const RowLanes d;
  const size_t lanes = hn::Lanes(d);
  const size_t width = sums.size();
  size_t column = 0;
  // Four sums at once hide the latency of each.
  for (; column + 4 * lanes <= width; column += 4 * lanes) {
    auto sum0 = hn::Zero(d);
    auto sum1 = sum0;
    auto sum2 = sum0;
    auto sum3 = sum0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const float* row = table + rows[i] * width + column;
      const auto weight = hn::Set(d, weights[i]);
      sum0 = hn::MulAdd(weight, hn::LoadU(d, row), sum0);
      sum1 = hn::MulAdd(weight, hn::LoadU(d, row + lanes), sum1);
      sum2 = hn::MulAdd(weight, hn::LoadU(d, row + 2 * lanes), sum2);
      sum3 = hn::MulAdd(weight, hn::LoadU(d, row + 3 * lanes), sum3);
    }
    hn::StoreU(sum0, d, &sums[column]);
    hn::StoreU(sum1, d, &sums[column + lanes]);
    hn::StoreU(sum2, d, &sums[column + 2 * lanes]);
    hn::StoreU(sum3, d, &sums[column + 3 * lanes]);
  }
  for (; column < width; column += lanes) {
    auto sum = hn::Zero(d);
    for (size_t i = 0; i < rows.size(); ++i) {
      const float* row = table + rows[i] * width + column;
      sum = hn::MulAdd(hn::Set(d, weights[i]), hn::LoadU(d, row), sum);
    }
    hn::StoreU(sum, d, &sums[column]);
  }
}

void AddToRowsKernel(std::span<const float> addend,
                     std::span<const uint32_t> rows,
                     std::span<const float> weights, float* table) {
  const RowLanes d;
  const size_t lanes = hn::Lanes(d);
  const size_t width = addend.size();
  const auto add = [&](auto weight, auto part, float* to) HWY_ATTR {
    hn::StoreU(hn::MulAdd(weight, part, hn::LoadU(d, to)), d, to);
  };
  size_t column = 0;
  // The addend stays in registers.
  for (; column + 4 * lanes <= width; column += 4 * lanes) {
    const auto part0 = hn::LoadU(d, &addend[column]);
    const auto part1 = hn::LoadU(d, &addend[column + lanes]);
    const auto part2 = hn::LoadU(d, &addend[column + 2 * lanes]);
    const auto part3 = hn::LoadU(d, &addend[column + 3 * lanes]);
    for (size_t i = 0; i < rows.size(); ++i) {
      float* row = table + rows[i] * width + column;
      const auto weight = hn::Set(d, weights[i]);
      add(weight, part0, row);
      add(weight, part1, row + lanes);
      add(weight, part2, row + 2 * lanes);
      add(weight, part3, row + 3 * lanes);
    }
  }
  for (; column < width; column += lanes) {
    const auto part = hn::LoadU(d, &addend[column]);
    for (size_t i = 0; i < rows.size(); ++i) {
      add(hn::Set(d, weights[i]), part, table + rows[i] * width + column);
    }
  }
}

}  // namespace celltaxa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace celltaxa {

HWY_EXPORT(SumRowsKernel);
HWY_EXPORT(AddToRowsKernel);

void SumRows(const float* table, std::span<const uint32_t> rows,
             std::span<const float> weights, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(SumRowsKernel)(table, rows, weights, sums);
}

void AddToRows(std::span<const float> addend, std::span<const uint32_t> rows,
               std::span<const float> weights, float* table) {
  HWY_DYNAMIC_DISPATCH(AddToRowsKernel)(addend, rows, weights, table);
}

}  // namespace celltaxa
#endif  // HWY_ONCE
