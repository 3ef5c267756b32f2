#include "core/kernels/narrow.h"

#include <bit>
#include <cstddef>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/narrow.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace celltaxa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little);

// Converts between int32 lanes and lanes of the wide type, either way.
template <typename D, typename V>
HWY_INLINE auto Recast(D to, V lanes) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float> ||
                std::is_same_v<hn::TFromV<V>, float>) {
    return hn::ConvertTo(to, lanes);
  } else {
    return hn::BitCast(to, lanes);
  }
}

// These two take whole vectors of `d` from `i` on, and advance `i`.
template <typename D>
HWY_INLINE bool NarrowVectors(D d, std::span<const hn::TFromD<D>> wide,
                              uint16_t* narrow, size_t& i) {
  const hn::Rebind<int32_t, D> whole;
  const hn::Rebind<uint16_t, D> small;
  for (; i + hn::Lanes(d) <= wide.size(); i += hn::Lanes(d)) {
    const auto given = hn::LoadU(d, &wide[i]);
    const auto clamped = hn::DemoteTo(small, Recast(whole, given));
    const auto restored = Recast(d, hn::PromoteTo(whole, clamped));
    if (!hn::AllTrue(d, hn::Eq(given, restored))) return false;
    hn::StoreU(clamped, small, narrow + i);
  }
  return true;
}

template <typename D>
HWY_INLINE void WidenVectors(D d, const uint16_t* narrow,
                             std::span<hn::TFromD<D>> wide, size_t& i) {
  const hn::Rebind<int32_t, D> whole;
  const hn::Rebind<uint16_t, D> small;
  for (; i + hn::Lanes(d) <= wide.size(); i += hn::Lanes(d)) {
    const auto given = hn::LoadU(small, narrow + i);
    hn::StoreU(Recast(d, hn::PromoteTo(whole, given)), d, &wide[i]);
  }
}

template <typename T>
HWY_INLINE bool NarrowAll(std::span<const T> wide, char* bytes) {
  auto* narrow = reinterpret_cast<uint16_t*>(bytes);
  size_t i = 0;
  return NarrowVectors(hn::ScalableTag<T>(), wide, narrow, i) &&
         NarrowVectors(hn::CappedTag<T, 1>(), wide, narrow, i);
}

template <typename T>
HWY_INLINE void WidenAll(const char* bytes, std::span<T> wide) {
  const auto* narrow = reinterpret_cast<const uint16_t*>(bytes);
  size_t i = 0;
  WidenVectors(hn::ScalableTag<T>(), narrow, wide, i);
  WidenVectors(hn::CappedTag<T, 1>(), narrow, wide, i);
}

bool NarrowIndicesKernel(std::span<const uint32_t> wide, char* bytes) {
  return NarrowAll(wide, bytes);
}

bool NarrowCountsKernel(std::span<const float> wide, char* bytes) {
  return NarrowAll(wide, bytes);
}

void WidenIndicesKernel(const char* bytes, std::span<uint32_t> wide) {
  WidenAll(bytes, wide);
}

void WidenCountsKernel(const char* bytes, std::span<float> wide) {
  WidenAll(bytes, wide);
}

}  // namespace celltaxa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace celltaxa {

HWY_EXPORT(NarrowIndicesKernel);
HWY_EXPORT(NarrowCountsKernel);
HWY_EXPORT(WidenIndicesKernel);
HWY_EXPORT(WidenCountsKernel);

bool Narrow(std::span<const uint32_t> wide, char* bytes) {
  return HWY_DYNAMIC_DISPATCH(NarrowIndicesKernel)(wide, bytes);
}

bool Narrow(std::span<const float> wide, char* bytes) {
  return HWY_DYNAMIC_DISPATCH(NarrowCountsKernel)(wide, bytes);
}

void Widen(const char* bytes, std::span<uint32_t> wide) {
  HWY_DYNAMIC_DISPATCH(WidenIndicesKernel)(bytes, wide);
}

void Widen(const char* bytes, std::span<float> wide) {
  HWY_DYNAMIC_DISPATCH(WidenCountsKernel)(bytes, wide);
}

}  // namespace celltaxa
#endif  // HWY_ONCE
