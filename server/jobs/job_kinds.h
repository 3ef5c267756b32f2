// What each kind of job does.

#ifndef CELLTAXA_SERVER_JOBS_JOB_KINDS_H_
#define CELLTAXA_SERVER_JOBS_JOB_KINDS_H_

#include <functional>

#include "celltaxa/v1/job_service.pb.h"
#include "core/base/progress.h"
#include "server/annotation/engine.h"
#include "server/jobs/job_store.h"
#include "server/registry/model_registry.h"
#include "server/registry/reference_store.h"

namespace celltaxa {

// What jobs work with.
struct JobTools {
  const ModelRegistry& models;
  const ReferenceStore& references;
  const JobStore& jobs;
  Engine& engine;
  // For a job that makes a reference, and the most that one may take.
  Store& store;
  int64_t upload_bytes;
};

// A job's last step, which is quick. Its changes are applied together with the
// job's success, and not at all if the job has been cancelled.
using JobCommit = std::function<absl::Status(Changes&, v1::JobResult&)>;

// Refuses at once a job that is sure to fail.
absl::Status CheckJob(const JobTools& tools, const Caller& caller,
                      const v1::JobSpec& spec);

// Does the work. It stores nothing but, for an extension, a reference that is
// kept just once, so it may be cut short and run again.
absl::StatusOr<JobCommit> RunJob(const JobTools& tools, const Caller& caller,
                                 const v1::JobSpec& spec,
                                 const Progress& progress);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_JOBS_JOB_KINDS_H_
