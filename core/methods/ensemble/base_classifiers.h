// The 30 base classifiers: every gene selection with every similarity.

#ifndef CELLTAXA_CORE_METHODS_ENSEMBLE_BASE_CLASSIFIERS_H_
#define CELLTAXA_CORE_METHODS_ENSEMBLE_BASE_CLASSIFIERS_H_

#include <array>
#include <bitset>
#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/ensemble.pb.h"
#include "core/methods/ensemble/gene_selection.h"
#include "core/methods/ensemble/similarity.h"

namespace celltaxa {

inline constexpr int kBaseCount = kSelectionCount * kSimilarityCount;

using BaseSet = std::bitset<kBaseCount>;
template <typename T>
using PerBase = std::array<T, kBaseCount>;

inline int BaseOf(int selection, Similarity similarity) {
  return selection * kSimilarityCount + similarity;
}

// The similarities that `bases` pairs with the selection.
SimilaritySet SimilaritiesOf(BaseSet bases, int selection);

// Such as "DE.pearson".
std::string BaseName(int base);

// Those that `name` stands for, in any case: one, or all of one selection or
// one similarity.
absl::StatusOr<BaseSet> BasesNamed(const std::string& name);

// Those that `options` names, or `all` if it names none. Fails if a name
// matches none of `all`.
absl::StatusOr<BaseSet> ChosenBases(const v1::EnsembleOptions& options,
                                    BaseSet all);

// Each base classifier's share of the vote, given the held-out `errors` of the
// `trained` ones. The shares sum to 1.
absl::StatusOr<PerBase<double>> WeighBases(const v1::EnsembleOptions& options,
                                           BaseSet trained,
                                           const PerBase<float>& errors);

// Those that have a share.
BaseSet VotingBases(const PerBase<double>& weights);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_ENSEMBLE_BASE_CLASSIFIERS_H_
