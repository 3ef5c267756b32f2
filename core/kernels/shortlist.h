#ifndef CELLTAXA_CORE_KERNELS_SHORTLIST_H_
#define CELLTAXA_CORE_KERNELS_SHORTLIST_H_

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace celltaxa {

struct Neighbor {
  bool operator==(const Neighbor&) const = default;

  float score = 0;
  int32_t cell = 0;
};

// The cells that a search must not return: those whose entry in `group_of_cell`
// is `group`. By default, none.
struct Exclusion {
  bool Excludes(int cell) const {
    return !group_of_cell.empty() && group_of_cell[cell] == group;
  }

  std::span<const int32_t> group_of_cell;
  int32_t group = 0;
};

// The best of the cells offered so far. A tie goes to the lower cell, so the
// order of the offers does not matter.
class Shortlist {
 public:
  // `capacity` is at least 1.
  explicit Shortlist(int capacity, Exclusion exclusion = {})
      : exclusion_(exclusion), keys_(capacity, KeyOf(kNobody)) {}

  // The score that a cell above all those offered so far has to beat.
  float bar() const { return NeighborOf(keys_.back()).score; }

  // The score is finite.
  void Offer(Neighbor offer) {
    const uint64_t key = KeyOf(offer);
    if (key <= keys_.back() || exclusion_.Excludes(offer.cell)) return;
    uint64_t* place = &keys_.back();
    for (; place != keys_.data() && place[-1] < key; --place) {
      *place = place[-1];
    }
    *place = key;
  }

  // Best first.
  std::vector<Neighbor> Best() const {
    std::vector<Neighbor> best;
    best.reserve(keys_.size());
    for (const uint64_t key : keys_) {
      if (key != KeyOf(kNobody)) best.push_back(NeighborOf(key));
    }
    return best;
  }

 private:
  static constexpr Neighbor kNobody = {-std::numeric_limits<float>::infinity()};
  static constexpr uint32_t kSign = 1U << 31;

  // A number that is greater for a better neighbour. Adding 0 turns -0 into 0.
  static uint64_t KeyOf(Neighbor neighbor) {
    const auto bits = std::bit_cast<uint32_t>(neighbor.score + 0.0F);
    const uint64_t order = bits >= kSign ? ~bits : bits | kSign;
    return order << 32 | ~static_cast<uint32_t>(neighbor.cell);
  }
  static Neighbor NeighborOf(uint64_t key) {
    const auto order = static_cast<uint32_t>(key >> 32);
    return {std::bit_cast<float>(order >= kSign ? order - kSign : ~order),
            static_cast<int32_t>(~key)};
  }

  Exclusion exclusion_;
  // Descending.
  std::vector<uint64_t> keys_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_KERNELS_SHORTLIST_H_
