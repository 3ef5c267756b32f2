#include "core/methods/linear/panel.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"

namespace celltaxa {
namespace {

// Genes picked over all types, against the average and against neighbours.
// More add more noise than signal, most of all for a small reference.
constexpr int kOverallPicks = 500;
constexpr int kNeighborPicks = 1000;
// Each type and each pair gets this many, however many types there are.
constexpr int kMinOverallPicks = 8;
constexpr int kMinNeighborPicks = 3;
constexpr int kNeighborTypes = 4;
// Added to a gene's variance, so that a faint gene is not picked for being
// steady.
constexpr float kEffectVarianceFloor = 1;

// A few strong genes survive a change of platform better than many weak ones.
constexpr int kSpecificGenes = 8;
// Standard errors by which the best of thousands of means is taken to be lucky.
constexpr float kLuckErrors = 1.5F;

// The positions of the `count` highest scores, the first of equal ones first.
// NaN, which only a damaged model gives, is lowest.
std::vector<int> HighestOf(const Eigen::ArrayXf& scores, int count) {
  const Eigen::ArrayXf keys =
      scores.isNaN().select(-Eigen::NumTraits<float>::infinity(), scores);
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + std::min<int64_t>(count, keys.size());
  std::partial_sort(order.begin(), end, order.end(), [&](int a, int b) {
    return keys[a] != keys[b] ? keys[a] > keys[b] : a < b;
  });
  return {order.begin(), end};
}

std::vector<int> UnionOf(std::span<const std::vector<int>> lists) {
  std::vector<int> all;
  for (const auto& list : lists)
    all.insert(all.end(), list.begin(), list.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

// `lengths` has the length of each type's log cells on the shared genes.
std::vector<std::vector<SpecificGene>> SpecificGenes(
    const TypeProfiles& profiles, std::span<const int> genes,
    const Eigen::ArrayXf& lengths) {
  const Eigen::ArrayXXf means =
      RowsOf(profiles.means, genes).rowwise() / lengths.transpose();
  const Eigen::ArrayXXf variances =
      RowsOf(profiles.variances, genes).rowwise() /
      lengths.square().transpose();
  const Eigen::ArrayXf pooled =
      (variances.matrix() * profiles.Weights()).array();
  const Eigen::ArrayXf total = means.rowwise().sum();
  std::vector<std::vector<SpecificGene>> specific(profiles.types());
  for (int type = 0; type < profiles.types(); ++type) {
    const auto cells = static_cast<float>(profiles.cells[type]);
    const Eigen::ArrayXf error =
        ((variances.col(type) + pooled) / (2 * cells)).sqrt();
    const Eigen::ArrayXf own = (means.col(type) - kLuckErrors * error).max(0);
    const Eigen::ArrayXf rest =
        (total - means.col(type)) / static_cast<float>(profiles.types() - 1);
    const Eigen::ArrayXf weights =
        (own - rest) * (own / (own + rest + kTiny)).cube();
    for (const int slot : HighestOf(weights, kSpecificGenes)) {
      if (!(weights[slot] > 0)) break;
      specific[type].push_back(
          {slot, weights[slot], own[slot] / means(slot, type)});
    }
  }
  return specific;
}

}  // namespace

std::vector<std::vector<int>> TellingGenes(const TypeProfiles& profiles,
                                           std::span<const int> genes) {
  const int types = profiles.types();
  const Eigen::ArrayXXf means = RowsOf(profiles.means, genes);
  const Eigen::ArrayXXf variances = RowsOf(profiles.variances, genes);
  const auto most_raised = [&](int type, const Eigen::ArrayXf& other_means,
                               const Eigen::ArrayXf& other_variances,
                               int count) {
    const auto variance = (variances.col(type) + other_variances) / 2;
    return HighestOf((means.col(type) - other_means) /
                         (variance + kEffectVarianceFloor).sqrt(),
                     count);
  };

  Eigen::ArrayXf total = Eigen::ArrayXf::Zero(means.rows());
  Eigen::ArrayXf pooled = total;
  for (int type = 0; type < types; ++type) {
    total += means.col(type);
    pooled += variances.col(type) / static_cast<float>(types);
  }
  std::vector<std::vector<int>> picks(types);
  ParallelFor(types, [&](int type) {
    picks[type] = most_raised(
        type, (total - means.col(type)) / static_cast<float>(types - 1), pooled,
        std::max(kMinOverallPicks, kOverallPicks / types));
  });

  Eigen::MatrixXf directions = means(UnionOf(picks), Eigen::all);
  for (auto direction : directions.colwise()) direction.normalize();
  const int neighbors = std::min(kNeighborTypes, types - 1);
  const int per_pair =
      std::max(kMinNeighborPicks, kNeighborPicks / (types * neighbors));
  ParallelFor(types, [&](int type) {
    Eigen::ArrayXf cosines =
        (directions.transpose() * directions.col(type)).array();
    cosines[type] = -1;
    std::vector<std::vector<int>> lists = {picks[type]};
    for (const int other : HighestOf(cosines, neighbors)) {
      lists.push_back(
          most_raised(type, means.col(other), variances.col(other), per_pair));
    }
    picks[type] = UnionOf(lists);
    for (int& pick : picks[type]) pick = genes[pick];
  });
  return picks;
}

GenePanel::GenePanel(const TypeProfiles& profiles, std::vector<int> shared)
    : shared(std::move(shared)),
      genes(UnionOf(TellingGenes(profiles, this->shared))),
      depths(profiles.types()) {
  Eigen::ArrayXf lengths(profiles.types());
  for (int type = 0; type < profiles.types(); ++type) {
    float detected = 0;
    float squares = 0;
    for (const int gene : this->shared) {
      const float mean = profiles.means(gene, type);
      const float variance = profiles.variances(gene, type);
      detected += static_cast<float>(profiles.detection(gene, type));
      squares += mean * mean + variance;
    }
    depths[type] = std::log1p(detected);
    lengths[type] = std::sqrt(squares) + kTiny;
  }
  specific = SpecificGenes(profiles, genes, lengths);
}

}  // namespace celltaxa
