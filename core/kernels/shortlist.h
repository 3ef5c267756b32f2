#ifndef CELLTAXA_CORE_KERNELS_SHORTLIST_H_
#define CELLTAXA_CORE_KERNELS_SHORTLIST_H_

#include <cstddef>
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
      : capacity_(capacity), exclusion_(exclusion) {
    best_.reserve(capacity);
  }

  // The score that a cell above all those offered so far has to beat.
  float bar() const { return bar_; }
  // Best first.
  std::span<const Neighbor> best() const { return best_; }

  void Offer(Neighbor offer) {
    if (offer.score < bar_ || exclusion_.Excludes(offer.cell)) return;
    if (best_.size() < capacity_) {
      best_.push_back(offer);
    } else if (!Beats(offer, best_.back())) {
      return;
    }
    size_t place = best_.size() - 1;
    for (; place > 0 && Beats(offer, best_[place - 1]); --place) {
      best_[place] = best_[place - 1];
    }
    best_[place] = offer;
    if (best_.size() == capacity_) bar_ = best_.back().score;
  }

 private:
  static bool Beats(Neighbor a, Neighbor b) {
    return a.score > b.score || (a.score == b.score && a.cell < b.cell);
  }

  float bar_ = -std::numeric_limits<float>::infinity();
  size_t capacity_;
  Exclusion exclusion_;
  std::vector<Neighbor> best_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_KERNELS_SHORTLIST_H_
