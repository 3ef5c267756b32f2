// The jobs that find new types, and add them to a model.

#ifndef CELLTAXA_SERVER_JOBS_DISCOVERY_JOBS_H_
#define CELLTAXA_SERVER_JOBS_DISCOVERY_JOBS_H_

#include <string>

#include "server/jobs/job_kinds.h"

namespace celltaxa {

absl::Status CheckDiscovery(const JobTools& tools, const Caller& caller,
                            const v1::DiscoverSpec& spec);

absl::StatusOr<v1::DiscoverResult> RunDiscovery(const JobTools& tools,
                                                const Caller& caller,
                                                const v1::DiscoverSpec& spec,
                                                Reference query,
                                                const Progress& progress);

// What an extension will train, worked out without reading a cell.
struct ExtensionPlan {
  v1::TrainSpec train;
  // The stored reference that the model was trained on.
  v1::Reference base;
  // For each cell of the query.
  Column labels;
  // The discovery, with its one model pinned.
  v1::DiscoverSpec discovery;
  bool clusters_only = false;
};

absl::StatusOr<ExtensionPlan> PlanExtension(const JobTools& tools,
                                            const Caller& caller,
                                            const v1::JobSpec& spec);

// Stores the plan's reference together with the query's named cells, so that
// the new version can be trained again and extended in its turn. Storing the
// same cells twice gives the same reference. Leaves the result's `model` empty.
absl::StatusOr<v1::ExtendResult> StoreExtension(const JobTools& tools,
                                                const Caller& caller,
                                                const ExtensionPlan& plan,
                                                Reference query,
                                                const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_JOBS_DISCOVERY_JOBS_H_
