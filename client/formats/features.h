#ifndef CELLTAXA_CLIENT_FORMATS_FEATURES_H_
#define CELLTAXA_CLIENT_FORMATS_FEATURES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/genes.pb.h"
#include "client/formats/cell_file.h"
#include "client/formats/frame.h"

namespace celltaxa {

struct ChosenGenes {
  v1::GeneList genes;
  // For each feature, its position in `genes` or kNoGene.
  std::vector<int32_t> gene_of_feature;
};

// Finds the ids and symbols among a file's per-feature columns, and keeps the
// genes of one genome: no antibodies, peaks or guides. Notes what it dropped.
absl::StatusOr<ChosenGenes> ChooseGenes(const Frame& features,
                                        const ReadOptions& options,
                                        std::vector<std::string>& notes);

// The error for a file whose `genomes` do not settle which one to read.
absl::Status GenomeChoiceError(const std::string& wanted,
                               const std::vector<std::string>& genomes);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_FORMATS_FEATURES_H_
