#include "server/jobs/job_kinds.h"

#include <utility>

#include "core/model/train.h"

namespace celltaxa {
namespace {

absl::Status NoKind() {
  return kInvalidArgument("BAD_JOB", "the job must say what kind it is");
}

// `options`, with the reference's own tree unless they choose one.
v1::TrainOptions WithReferenceTree(v1::TrainOptions options,
                                   const OpenedReference& opened) {
  if (!opened.tree.empty() && options.tree().ByteSizeLong() == 0) {
    options.mutable_tree()->mutable_edges()->Add(opened.tree.begin(),
                                                 opened.tree.end());
  }
  return options;
}

absl::StatusOr<JobCommit> RunTraining(const JobTools& tools,
                                      const Caller& caller,
                                      const v1::TrainSpec& spec,
                                      OpenedReference opened,
                                      const Progress& progress) {
  const v1::TrainOptions options = WithReferenceTree(spec.options(), opened);
  ASSIGN_OR_RETURN(Model model,
                   TrainModel(std::move(opened.reference), options, progress));
  model.description.mutable_provenance()->set_reference_digest(opened.digest);
  RETURN_IF_ERROR(progress("storing the model", 0));
  ASSIGN_OR_RETURN(PackedModel packed, PackedModel::Of(model));
  return [&models = tools.models, caller, name = spec.name(),
          packed = std::move(packed)](Changes& changes,
                                      v1::JobResult& result) mutable {
    ASSIGN_OR_RETURN(const ModelVersion added,
                     models.Add(caller, name, std::move(packed), changes));
    result.mutable_train()->set_model(added.ToString());
    return absl::OkStatus();
  };
}

}  // namespace

absl::Status CheckJob(const JobTools& tools, const Caller& caller,
                      const v1::JobSpec& spec) {
  RETURN_IF_ERROR(tools.references.Get(caller, spec.reference()).status());
  switch (spec.kind_case()) {
    case v1::JobSpec::kTrain:
      return tools.models.CheckCanAdd(caller, spec.train().name());
    case v1::JobSpec::KIND_NOT_SET:
      break;
  }
  return NoKind();
}

absl::StatusOr<JobCommit> RunJob(const JobTools& tools, const Caller& caller,
                                 const v1::JobSpec& spec,
                                 const Progress& progress) {
  ASSIGN_OR_RETURN(OpenedReference opened,
                   tools.references.Open(caller, spec.reference()));
  switch (spec.kind_case()) {
    case v1::JobSpec::kTrain:
      return RunTraining(tools, caller, spec.train(), std::move(opened),
                         progress);
    case v1::JobSpec::KIND_NOT_SET:
      break;
  }
  return NoKind();
}

}  // namespace celltaxa
