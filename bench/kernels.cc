// Prints the billions of multiply-adds a second that each method's main kernel
// does on one core, and then that the core does with nothing but registers.

#include <algorithm>
#include <random>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/clock.h"
#include "core/kernels/neighbor_scan.h"
#include "core/kernels/row_sums.h"
#include "fmt/format.h"

// The sums are an array of vectors, which SVE does not allow.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/kernels.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace celltaxa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Runs enough chains of `step` to hide its latency. Returns the lanes stepped.
template <typename D, typename Step>
HWY_INLINE double StepInRegisters(D d, const Step& step) {
  constexpr int kChains = 10;
  constexpr int kSteps = 100'000;
  volatile hn::TFromD<D> opaque = 1;
  hn::Vec<D> chains[kChains];
#pragma GCC unroll 10
  for (auto& chain : chains) chain = hn::Set(d, opaque);
  const auto factor = hn::Set(d, opaque - 1);
  for (int i = 0; i < kSteps; ++i) {
#pragma GCC unroll 10
    for (auto& chain : chains) chain = step(chain, factor);
  }
  auto all = hn::Zero(d);
#pragma GCC unroll 10
  for (auto& chain : chains) all = hn::Add(all, chain);
  opaque = hn::GetLane(hn::SumOfLanes(d, all));
  return static_cast<double>(hn::Lanes(d)) * kChains * kSteps;
}

double PeakOfFloats() {
  return StepInRegisters(hn::ScalableTag<float>(),
                         [](auto sum, auto factor)
                             HWY_ATTR { return hn::MulAdd(sum, factor, sum); });
}

double PeakOfPairs() {
#if HWY_TARGET == HWY_SCALAR
  return 0;
#else
  const hn::ScalableTag<int32_t> d;
  return 2 * StepInRegisters(d, [d](auto sum, auto factor) HWY_ATTR {
           const hn::ScalableTag<int16_t> halves;
           auto spare = hn::Zero(d);
           return hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, sum),
                                                hn::BitCast(halves, factor),
                                                sum, spare);
         });
#endif
}

}  // namespace celltaxa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace celltaxa {
namespace {

HWY_EXPORT(PeakOfFloats);
HWY_EXPORT(PeakOfPairs);

// The best of many runs of `work`, which returns its multiply-adds.
double BillionsASecond(absl::FunctionRef<double()> work) {
  double best = 0;
  for (int run = 0; run < 200; ++run) {
    const absl::Time start = absl::Now();
    const double done = work();
    best =
        std::max(best, done / absl::ToDoubleNanoseconds(absl::Now() - start));
  }
  return best;
}

// A block of queries against 10,000 cells, on 200 genes of which half are in
// each query.
double RateOfScan(std::mt19937& random) {
  constexpr int kCells = 10'000;
  constexpr int kPairs = 100;
  constexpr int kQueries = 64;
  ProductTiles tiles(kCells, 2 * kPairs);
  for (int cell = 0; cell < kCells; ++cell) {
    tiles.SetScoring(cell, 0, 1, 0);
    for (int gene = 0; gene < 2 * kPairs; ++gene) {
      tiles.SetWeight(cell, gene, static_cast<int16_t>(random() % 1000));
    }
  }
  std::vector<ProductQuery> queries(kQueries);
  for (ProductQuery& query : queries) {
    for (uint32_t pair = random() % 2; pair < kPairs; pair += 2) {
      query.terms.push_back({pair, {{1, 1}}});
    }
  }
  return BillionsASecond([&] {
    std::vector<Shortlist> lists(kQueries, Shortlist(12));
    for (int i = 0; i < kQueries; ++i) queries[i].shortlists[0] = &lists[i];
    ScanProducts(tiles, queries);
    return 1.0 * kCells * kPairs * kQueries;
  });
}

// Cells with 200 of a panel's 1,000 genes, against `types` types.
double RateOfSums(int types, std::mt19937& random) {
  constexpr int kPanel = 1'000;
  constexpr int kEntries = 200;
  constexpr int kCells = 1'000;
  const std::vector<float> table(static_cast<size_t>(kPanel) * types, 1);
  const std::vector<float> levels(kEntries, 1);
  std::vector<std::vector<uint32_t>> cells(kCells,
                                           std::vector<uint32_t>(kEntries));
  for (auto& genes : cells) {
    std::ranges::generate(genes, [&] { return random() % kPanel; });
  }
  std::vector<float> sums(types);
  return BillionsASecond([&] {
    for (const auto& genes : cells) SumRows(table.data(), genes, levels, sums);
    return 1.0 * kCells * kEntries * types;
  });
}

void PrintRates() {
  std::mt19937 random(1);
  const double floats =
      BillionsASecond([] { return HWY_DYNAMIC_DISPATCH(PeakOfFloats)(); });
  const double pairs =
      BillionsASecond([] { return HWY_DYNAMIC_DISPATCH(PeakOfPairs)(); });
  fmt::print("the ensemble's scan\t{}\t{}\n", RateOfScan(random), pairs);
  for (const int types : {8, 304}) {
    fmt::print("the default method's sums, {} types\t{}\t{}\n", types,
               RateOfSums(types, random), floats);
  }
}

}  // namespace
}  // namespace celltaxa

int main() { celltaxa::PrintRates(); }
#endif  // HWY_ONCE
