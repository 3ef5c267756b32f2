// The majority call of each of a user's clusters, beside each cell's own.

#ifndef CELLTAXA_CLIENT_RESULTS_CLUSTER_CALLS_H_
#define CELLTAXA_CLIENT_RESULTS_CLUSTER_CALLS_H_

#include <memory>

#include "client/results/result_writer.h"
#include "core/cells/column.h"

namespace celltaxa {

// A writer that passes everything to `inner`, with three more columns:
// `cluster`, `cluster_label` and `cluster_share`. A majority is known only at
// the end, so the rows wait in a temporary file until Commit. `clusters` covers
// the whole file.
std::unique_ptr<ResultWriter> WithClusterCalls(
    std::unique_ptr<ResultWriter> inner, Column clusters);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_RESULTS_CLUSTER_CALLS_H_
