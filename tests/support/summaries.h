#ifndef CELLTAXA_TESTS_SUPPORT_SUMMARIES_H_
#define CELLTAXA_TESTS_SUPPORT_SUMMARIES_H_

#include <vector>

#include "core/cells/type_summaries.h"
#include "core/genes/gene_index.h"

namespace celltaxa {

// A summary for each label, of the values as they are stored.
inline std::vector<GroupSummary> SummarizeAsIs(const Reference& reference) {
  const GeneIndex genes = GeneIndex::Create(reference.genes).value();
  const Normalizer normalizer(genes.gene_of_column(), genes.size(),
                              v1::SCALE_AS_IS, kCellTotal);
  return SummarizeTypes(reference, normalizer, IgnoreProgress).value();
}

}  // namespace celltaxa

#endif  // CELLTAXA_TESTS_SUPPORT_SUMMARIES_H_
