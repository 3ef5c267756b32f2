// Turns what was measured of a cell into probabilities. The constants are the
// same for every model: held-out cells of one reference cannot show what
// another study or an unknown type looks like, so they were fitted across
// studies.

#ifndef CELLTAXA_CORE_METHODS_LINEAR_CALIBRATION_H_
#define CELLTAXA_CORE_METHODS_LINEAR_CALIBRATION_H_

#include <cstdint>
#include <span>

namespace celltaxa {

// How well a cell fits the type that it is nearest to.
struct Evidence {
  // How much of the type's difference from the average it shows, where the
  // type's own cells show 1, and the deviation among those.
  float amplitude = 0;
  float amplitude_spread = 0;
  // The same for the type's few most specific genes.
  float specific = 0;
  float specific_spread = 0;
  // How far it strays towards other types, as a share of that difference.
  float stray = 0;
  // Its expression of genes far beyond their level in any type.
  float unexplained = 0;
  // Of the type: see Discriminant::Type.
  float distinctness = 0;
};

// The probability that the cell's type is none of the reference's.
float UnknownProbability(const Evidence& evidence);

// That probability for a cell that gives no evidence.
inline constexpr float kUnknownPrior = 0.15F;

// What a type's abundance in the reference adds to a cell's score for it.
float AbundanceBonus(int64_t cells);

// Replaces a cell's scores, in deviations of the noise, by the probability of
// each type given that it is one of them.
void ScoresToProbabilities(std::span<float> scores);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_METHODS_LINEAR_CALIBRATION_H_
