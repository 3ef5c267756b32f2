#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_SETTINGS_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_SETTINGS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "celltaxa/v1/ensemble.pb.h"
#include "core/methods/ensemble/neighbor_index.h"

namespace celltaxa {

// How a base classifier decides at a node. See v1::EnsembleOptions.
struct VoteSettings {
  // Checks the options' ranges, and fills in the defaults.
  static absl::StatusOr<VoteSettings> From(const v1::EnsembleOptions& options);

  int neighbors = 10;
  v1::NeighborWeighting weighting = v1::NEIGHBOR_WEIGHTING_DISTANCE;
  float min_vote = 0.7F;
  // Absent when the thresholds are dynamic.
  std::optional<float> fixed_threshold;
  SearchKind search = SearchKind::kShortlist;
};

// A model's `defaults`, with each field that `overrides` sets replaced.
v1::EnsembleOptions OverrideOptions(v1::EnsembleOptions defaults,
                                    const v1::EnsembleOptions& overrides);

// Fails, naming the option, unless `value` is from `least` to `most`.
absl::Status CheckEnsembleOption(const char* name, double value, double least,
                                 double most);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_SETTINGS_H_
