// What clients and the server both need to know of a job.

#ifndef CELLTAXA_TRANSPORT_JOB_FACTS_H_
#define CELLTAXA_TRANSPORT_JOB_FACTS_H_

#include <string>

#include "celltaxa/v1/job_service.pb.h"

namespace celltaxa {

inline bool HasEnded(const v1::Job& job) {
  return job.state() != v1::JOB_STATE_QUEUED &&
         job.state() != v1::JOB_STATE_RUNNING;
}

// The name of the spec's field, such as "train".
inline std::string KindOf(const v1::Job& job) {
  const auto* field =
      v1::JobSpec::descriptor()->FindFieldByNumber(job.spec().kind_case());
  return field == nullptr ? "" : field->name();
}

}  // namespace celltaxa

#endif  // CELLTAXA_TRANSPORT_JOB_FACTS_H_
