// Turns named clusters of a discovery into training cells.

#ifndef CELLTAXA_CORE_ANALYSIS_EXTENSION_H_
#define CELLTAXA_CORE_ANALYSIS_EXTENSION_H_

#include <string>

#include "absl/status/statusor.h"
#include "celltaxa/v1/discovery.pb.h"
#include "celltaxa/v1/options.pb.h"
#include "core/cells/column.h"
#include "core/cells/reference.h"

namespace celltaxa {

// For each cell of the discovery's query, its cluster's name, if `spec` has
// one.
absl::StatusOr<Column> NameClusters(const v1::DiscoverResult& discovery,
                                    const v1::ExtendSpec& spec);

// The cells of `base` and then the labelled cells of `added`, as linear values
// on the genes that both have, under the names that `base` gives them. Reads no
// cell until it is scanned.
absl::StatusOr<Reference> CombineReferences(
    Reference base, Reference added, const v1::GeneMatchOptions& options);

// Puts the new labels into a user's tree, whose root has the name `root`. A
// learnt tree is left to be learnt again.
absl::Status AddToTree(const v1::ExtendSpec& spec, const std::string& root,
                       v1::TreeOptions& tree);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_EXTENSION_H_
