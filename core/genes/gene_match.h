#ifndef CELLTAXA_CORE_GENES_GENE_MATCH_H_
#define CELLTAXA_CORE_GENES_GENE_MATCH_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/genes.pb.h"
#include "core/genes/gene_index.h"

namespace celltaxa {

struct GeneMatch {
  // For each of the query's columns, the model's gene or kNoGene. Several
  // columns may have one gene.
  std::vector<int32_t> gene_of_column;
  v1::GeneMatchReport report;
};

// Pairs each column with a gene: by id, whatever its version; else by symbol;
// else through the gene maps; else by symbol in another letter case, where that
// is unambiguous. The order of the columns does not matter.
//
// Fails with SPECIES_MISMATCH if most symbols differ as Cd4 and CD4 do and the
// options do not allow it, and with TOO_FEW_SHARED_GENES if the overlap is too
// small to trust. Both messages show names from each side.
absl::StatusOr<GeneMatch> MatchGenes(const GeneIndex& model,
                                     const v1::GeneList& query,
                                     const v1::GeneMatchOptions& options);

// Refuses a reference whose genes are row numbers, which would pair with any
// other file's row numbers.
absl::Status CheckTrainingGenes(const GeneIndex& genes);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_GENES_GENE_MATCH_H_
