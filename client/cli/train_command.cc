#include <memory>

#include "client/cli/commands.h"
#include "client/cli/job_flags.h"
#include "client/cli/model_text.h"
#include "server/registry/model_names.h"

namespace celltaxa {
namespace {

struct TrainArgs {
  std::string name;
  JobFlags job;
  TrainFlags train;
};

absl::Status RunTrain(const TrainArgs& args, Session& session) {
  // The server would refuse it too, but only after the upload.
  RETURN_IF_ERROR(CheckModelName(args.name));
  v1::JobSpec spec;
  spec.mutable_train()->set_name(args.name);
  ASSIGN_OR_RETURN(*spec.mutable_train()->mutable_options(),
                   args.train.Options());
  ASSIGN_OR_RETURN(const auto finished, args.job.Run(session, spec));
  if (!finished) return absl::OkStatus();
  return ShowModel(session, finished->client.GetModel(
                                finished->job.result().train().model()));
}

}  // namespace

Command TrainCommand() {
  auto args = std::make_shared<TrainArgs>();
  Command command = {
      .name = "train",
      .summary = "Train the next version of a model on labelled cells",
      .flags = {{"--name", &args->name, "The model's name", kRequired}},
      .run = [args](Session& session) { return RunTrain(*args, session); }};
  command.AddFlags(args->job.Flags());
  command.AddFlags(args->train.Flags());
  return command;
}

}  // namespace celltaxa
