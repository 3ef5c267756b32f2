#include "core/stats/gaussian_mixture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace celltaxa {
namespace {

constexpr int kMixtureBins = 200;
constexpr int kMaxMixtureSteps = 300;
// The gain in mean log likelihood below which the fit has converged.
constexpr double kMixtureTolerance = 1e-6;

struct MixtureBin {
  double centre = 0;
  // Of all the values.
  double share = 0;
};

std::vector<MixtureBin> OccupiedBins(std::span<const float> values,
                                     double lowest, double width) {
  std::array<int, kMixtureBins> counts = {};
  for (const float value : values) {
    ++counts[std::min(static_cast<int>((value - lowest) / width),
                      kMixtureBins - 1)];
  }
  std::vector<MixtureBin> bins;
  for (int bin = 0; bin < kMixtureBins; ++bin) {
    if (counts[bin] == 0) continue;
    bins.push_back({lowest + (bin + 0.5) * width,
                    counts[bin] / static_cast<double>(values.size())});
  }
  return bins;
}

// Less the constant that all components share.
double LogPeak(const Gaussian& component) {
  return std::log(component.weight / component.deviation);
}

double LogFalloff(const Gaussian& component, double x) {
  const double z = (x - component.mean) / component.deviation;
  return -z * z / 2;
}

// One step of EM. Returns the mean log likelihood before it.
double ImproveMixture(std::span<const MixtureBin> bins, double min_deviation,
                      std::vector<Gaussian>& components) {
  struct Part {
    double log_peak = 0;
    double density = 0;
    double weight = 0;
    // Of the offsets from the old mean.
    double sum = 0;
    double squares = 0;
  };
  std::vector<Part> parts(components.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i].log_peak = LogPeak(components[i]);
  }
  double likelihood = 0;
  for (const MixtureBin& bin : bins) {
    double highest = std::numeric_limits<double>::lowest();
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i].density =
          parts[i].log_peak + LogFalloff(components[i], bin.centre);
      highest = std::max(highest, parts[i].density);
    }
    double total = 0;
    for (Part& part : parts) {
      part.density = std::exp(part.density - highest);
      total += part.density;
    }
    likelihood += bin.share * (highest + std::log(total));
    for (size_t i = 0; i < parts.size(); ++i) {
      const double weight = bin.share * parts[i].density / total;
      const double offset = bin.centre - components[i].mean;
      parts[i].weight += weight;
      parts[i].sum += weight * offset;
      parts[i].squares += weight * offset * offset;
    }
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    components[i].weight = parts[i].weight;
    if (parts[i].weight == 0) continue;
    const double shift = parts[i].sum / parts[i].weight;
    components[i].mean += shift;
    components[i].deviation =
        std::sqrt(std::max(parts[i].squares / parts[i].weight - shift * shift,
                           min_deviation * min_deviation));
  }
  std::erase_if(components, [](const Gaussian& c) { return c.weight == 0; });
  return likelihood;
}

}  // namespace

std::vector<Gaussian> FitGaussianMixture(std::span<const float> values,
                                         std::vector<Gaussian> start) {
  if (values.empty() || start.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(values);
  const double width = std::max<double>(highest - lowest, 1e-6) / kMixtureBins;
  const std::vector<MixtureBin> bins = OccupiedBins(values, lowest, width);
  double likelihood = std::numeric_limits<double>::lowest();
  for (int step = 0; step < kMaxMixtureSteps; ++step) {
    // No component may shrink onto one bin, where its likelihood has no bound.
    const double next = ImproveMixture(bins, width, start);
    if (std::abs(next - likelihood) < kMixtureTolerance) break;
    likelihood = next;
  }
  std::ranges::stable_sort(start, {}, &Gaussian::mean);
  return start;
}

std::optional<double> CrossingPoint(const Gaussian& low, const Gaussian& high) {
  // Between the means one density falls and the other rises.
  const double peak_gap = LogPeak(low) - LogPeak(high);
  const auto low_leads = [&](double x) {
    return peak_gap + LogFalloff(low, x) > LogFalloff(high, x);
  };
  double left = low.mean;
  double right = high.mean;
  if (!low_leads(left) || low_leads(right)) return std::nullopt;
  for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
    const double middle = (left + right) / 2;
    (low_leads(middle) ? left : right) = middle;
  }
  return left;
}

}  // namespace celltaxa
