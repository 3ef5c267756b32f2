#include <memory>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/query_flags.h"
#include "client/cli/session.h"
#include "client/cli/text.h"
#include "client/cli/write_results.h"
#include "client/formats/labels.h"
#include "client/results/cluster_calls.h"
#include "core/base/status.h"

namespace celltaxa {
namespace {

struct AnnotateArgs {
  std::string file;
  std::string output;
  int top_scores = 0;
  std::string shard = "0/1";
  std::string clusters;
  QueryFlags query;
};

absl::StatusOr<std::pair<int, int>> ParseShard(const std::string& text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  int shard = 0;
  int shards = 0;
  if (absl::SimpleAtoi(parts.first, &shard) &&
      absl::SimpleAtoi(parts.second, &shards) && shard >= 0 && shard < shards) {
    return std::pair(shard, shards);
  }
  return kInvalidArgument(
      "BAD_OPTION", "--shard is I/N, with I from 0 to N - 1, and not '{}'",
      text);
}

absl::Status RunAnnotate(const AnnotateArgs& args, Session& session) {
  Console& console = session.console();
  ASSIGN_OR_RETURN(const auto shard, ParseShard(args.shard));
  ASSIGN_OR_RETURN(CellSource source,
                   args.query.input.Open(args.file, console));
  ASSIGN_OR_RETURN(auto writer, OpenResults(args.output, args.file));
  if (!args.clusters.empty()) {
    if (shard.second > 1) {
      return kInvalidArgument("BAD_OPTION",
                              "a cluster's majority needs all its cells; leave "
                              "out --shard or --clusters");
    }
    ASSIGN_OR_RETURN(Labels clusters, ReadLabels(source.file(), args.clusters));
    writer = WithClusterCalls(std::move(writer), std::move(clusters.labels));
  }

  ASSIGN_OR_RETURN(const Client client, session.Connect(Access::kRead));
  ASSIGN_OR_RETURN(v1::AnnotateHeader header,
                   args.query.Header(client, source, console));
  header.mutable_options()->set_top_scores(args.top_scores);
  RETURN_IF_ERROR(source.Restart(shard.first, shard.second));
  ASSIGN_OR_RETURN(const CallTally tally,
                   WriteResults(client, source, header, args.query.streams, {},
                                *writer, console));

  cli::v1::AnnotationSummary summary;
  summary.set_input(args.file);
  summary.set_output(args.output);
  summary.set_scale(header.scale());
  tally.Fill(summary);
  return session.Show(summary,
                      fmt::format("{}Wrote {} cells to {}\n", tally.ToString(),
                                  CountText(summary.cells()), args.output));
}

}  // namespace

Command AnnotateCommand() {
  auto args = std::make_shared<AnnotateArgs>();
  Command command = {
      .name = "annotate",
      .summary = "Label each cell of a file",
      .flags = {{"FILE", &args->file, "The cells to label", kRequired},
                {"--output", &args->output, "The CSV file to write", kRequired},
                {"--top-scores", &args->top_scores,
                 "Add the scores of this many types, best first"},
                {"--clusters", &args->clusters,
                 "A column or table of your clusters, to add each one's "
                 "majority call"},
                {"--shard", &args->shard,
                 "I/N labels only part I, from 0, of N equal parts"}},
      .run = [args](Session& session) { return RunAnnotate(*args, session); }};
  command.AddFlags(args->query.Flags());
  return command;
}

}  // namespace celltaxa
