#include "core/analysis/leading_vectors.h"

#include <algorithm>
#include <random>

#include "Eigen/Eigenvalues"

namespace celltaxa {
namespace {

// Gram-Schmidt, twice over, which makes the columns orthogonal to rounding.
void Orthonormalize(Eigen::MatrixXf& basis) {
  for (int column = 0; column < basis.cols(); ++column) {
    for (int pass = 0; pass < 2; ++pass) {
      const Eigen::VectorXf along =
          basis.leftCols(column).transpose() * basis.col(column);
      basis.col(column) -= basis.leftCols(column) * along;
      basis.col(column).normalize();
    }
  }
}

}  // namespace

Eigen::MatrixXf LeadingVectors(SymmetricOperator apply, int size, int count,
                               int rounds, uint64_t seed) {
  // Spare vectors speed the convergence of the last ones wanted.
  constexpr int kSpare = 8;
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Eigen::MatrixXf basis(size, std::min(count + kSpare, size));
  for (float& value : basis.reshaped()) value = normal(random);
  for (int round = 0; round < rounds; ++round) {
    basis = apply(basis);
    Orthonormalize(basis);
  }
  const Eigen::MatrixXf projected = basis.transpose() * apply(basis);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(projected);
  const Eigen::MatrixXf best =
      solver.eigenvectors().rightCols(count).rowwise().reverse();
  return basis * best;
}

}  // namespace celltaxa
