#include "core/analysis/power_law.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "Eigen/Core"
#include "unsupported/Eigen/NonLinearOptimization"
#include "unsupported/Eigen/NumericalDiff"

namespace celltaxa {
namespace {

// A slower decay cannot be told from a line, nor a faster one from a step.
constexpr double kMinDecay = 0.02;
constexpr double kMaxDecay = 8;

// What the scale multiplies.
double GapShape(const v1::PowerLaw& law, double size) {
  if (size >= law.breakpoint()) return std::pow(size, -law.decay());
  return std::pow(law.breakpoint(), -law.decay()) *
         std::pow(size / law.breakpoint(), -law.early_decay());
}

// The residuals as a function of the decays alone: given those, the best
// plateau and scale have a closed form, bounds included. The names are Eigen's.
struct DecayResiduals {
  using Scalar = double;
  using InputType = Eigen::VectorXd;
  using ValueType = Eigen::VectorXd;
  using JacobianType = Eigen::MatrixXd;
  // NOLINTBEGIN(readability-identifier-naming): Eigen's names.
  enum {
    InputsAtCompileTime = Eigen::Dynamic,
    ValuesAtCompileTime = Eigen::Dynamic
  };
  // NOLINTEND(readability-identifier-naming)

  int inputs() const { return breakpoint > 0 ? 2 : 1; }
  int values() const { return static_cast<int>(sizes.size()); }

  int operator()(const Eigen::VectorXd& log_decays,
                 Eigen::VectorXd& residuals) const {
    Solve(log_decays, residuals);
    return 0;
  }

  v1::PowerLaw Solve(const Eigen::VectorXd& log_decays,
                     Eigen::VectorXd& residuals) const {
    const auto decay = [&](int i) {
      return std::clamp(std::exp(log_decays[i]), kMinDecay, kMaxDecay);
    };
    v1::PowerLaw law;
    law.set_decay(decay(0));
    law.set_breakpoint(breakpoint);
    if (breakpoint > 0) law.set_early_decay(decay(1));
    Eigen::ArrayXd shape(values());
    for (int i = 0; i < values(); ++i) shape[i] = GapShape(law, sizes[i]);
    const auto measured = Eigen::ArrayXd::Map(accuracies.data(), values());
    const Eigen::ArrayXd centred = shape - shape.mean();
    const double slope = (centred * measured).sum() / centred.square().sum();
    law.set_scale(slope < 0 ? slope : 0);
    law.set_plateau(measured.mean() - law.scale() * shape.mean());
    if (law.plateau() > 1) {
      law.set_plateau(1);
      law.set_scale(
          std::min((shape * (measured - 1)).sum() / shape.square().sum(), 0.0));
    }
    residuals = law.plateau() + law.scale() * shape - measured;
    law.set_residual(residuals.squaredNorm());
    return law;
  }

  std::span<const double> sizes;
  std::span<const double> accuracies;
  double breakpoint = 0;
};

}  // namespace

v1::PowerLaw FitPowerLaw(std::span<const double> sizes,
                         std::span<const double> accuracies,
                         double breakpoint) {
  Eigen::NumericalDiff<DecayResiduals> problem(
      DecayResiduals{sizes, accuracies, breakpoint});
  Eigen::VectorXd residuals;
  v1::PowerLaw best;
  best.set_residual(std::numeric_limits<double>::infinity());
  for (const double start : {0.3, 1.5}) {
    Eigen::VectorXd log_decays =
        Eigen::VectorXd::Constant(problem.inputs(), std::log(start));
    Eigen::LevenbergMarquardt<decltype(problem)> solver(problem);
    // Bounds the first step, which could otherwise leap past the decays'
    // limits.
    solver.parameters.factor = 1;
    solver.minimize(log_decays);
    const v1::PowerLaw law = problem.Solve(log_decays, residuals);
    if (law.residual() < best.residual()) best = law;
  }
  return best;
}

std::optional<v1::PowerLaw> FitTwoPieceLaw(std::span<const double> sizes,
                                           std::span<const double> accuracies) {
  // The later piece alone places the plateau, so it gets more of the points.
  constexpr size_t kMinBefore = 1;
  constexpr size_t kMinAfter = 3;
  // One more than the law has parameters.
  constexpr size_t kMinPoints = 6;
  if (sizes.size() < kMinPoints) return std::nullopt;
  std::optional<v1::PowerLaw> best;
  for (size_t i = kMinBefore; i + kMinAfter < sizes.size(); ++i) {
    const v1::PowerLaw law = FitPowerLaw(sizes, accuracies, sizes[i]);
    if (!best || law.residual() < best->residual()) best = law;
  }
  return best;
}

double AccuracyAt(const v1::PowerLaw& law, double size) {
  return law.plateau() + law.scale() * GapShape(law, size);
}

double SizeFor(const v1::PowerLaw& law, double accuracy) {
  if (accuracy >= law.plateau()) return std::numeric_limits<double>::infinity();
  const double size =
      std::pow(law.scale() / (accuracy - law.plateau()), 1 / law.decay());
  if (size >= law.breakpoint()) return size;
  return law.breakpoint() *
         std::pow(size / law.breakpoint(), law.decay() / law.early_decay());
}

}  // namespace celltaxa
