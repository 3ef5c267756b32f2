#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_PARAMETERS_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_PARAMETERS_H_

#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/ensemble.pb.h"
#include "core/methods/ensemble/base_classifiers.h"
#include "core/methods/ensemble/panels.h"
#include "core/methods/ensemble/thresholds.h"
#include "core/tree/tree.h"

namespace celltaxa {

// The most cells that a user may ask a model to keep.
inline constexpr int kMaxKeptCells = 200'000;

// All that training learns.
struct EnsembleParameters {
  // Checks everything that later code relies on, as `bytes` are untrusted.
  static absl::StatusOr<EnsembleParameters> Parse(const std::string& bytes,
                                                  const Tree& tree,
                                                  int gene_count);
  std::string Serialize() const;

  v1::EnsembleOptions defaults;
  Exemplars exemplars;
  // For the trained base classifiers, on a query that has every gene.
  Thresholds thresholds;
  PerBase<float> errors = {};
};

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_PARAMETERS_H_
