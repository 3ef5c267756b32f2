// Converts gene indices and counts to and from 16 bits, which hold nearly all
// real ones. The narrow side is little-endian bytes, two for each element.

#ifndef CELLTAXA_CORE_KERNELS_NARROW_H_
#define CELLTAXA_CORE_KERNELS_NARROW_H_

#include <cstdint>
#include <span>

namespace celltaxa {

// False, with `bytes` in any state, unless every element is a whole number from
// 0 to 65,535.
bool Narrow(std::span<const uint32_t> wide, char* bytes);
bool Narrow(std::span<const float> wide, char* bytes);

void Widen(const char* bytes, std::span<uint32_t> wide);
void Widen(const char* bytes, std::span<float> wide);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_KERNELS_NARROW_H_
