#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/annotate.h"
#include "client/cli/call_tally.h"
#include "client/cli/commands.h"
#include "client/cli/query_flags.h"
#include "client/cli/session.h"
#include "client/cli/text.h"
#include "client/results/result_writer.h"
#include "core/base/status.h"

namespace celltaxa {
namespace {

struct AnnotateArgs {
  std::string file;
  std::string output;
  int top_scores = 0;
  std::string shard = "0/1";
  QueryFlags query;
};

// Passes the calls to the output file, the summary and the progress bar.
class AnnotateSink final : public CallSink {
 public:
  AnnotateSink(const v1::AnnotateOptions& options, int64_t cells,
               ResultWriter& writer, Console& console)
      : options_(options), cells_(cells), writer_(writer), console_(console) {}

  absl::Status Start(const v1::AnnotateStart& start) override {
    SayStart(start, console_);
    ASSIGN_OR_RETURN(tally_, CallTally::Create(start));
    ASSIGN_OR_RETURN(auto columns, ResultColumns(start, options_));
    return writer_.Start(std::move(columns));
  }

  absl::Status Add(const BatchPlace& place,
                   const v1::CallBatch& results) override {
    RETURN_IF_ERROR(writer_.Add(place, results));
    tally_->Add(results);
    return console_.progress()("labelling", 1.0 * tally_->cells() / cells_);
  }

  const CallTally& tally() const { return *tally_; }

 private:
  const v1::AnnotateOptions& options_;
  int64_t cells_;
  ResultWriter& writer_;
  Console& console_;
  std::optional<CallTally> tally_;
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
  const std::filesystem::path inputs[] = {args.file};
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(args.output, inputs));
  const auto writer = NewCsvResultWriter(std::move(file));

  ASSIGN_OR_RETURN(const Client client, session.Connect(Access::kRead));
  ASSIGN_OR_RETURN(v1::AnnotateHeader header,
                   args.query.Header(client, source, console));
  header.mutable_options()->set_top_scores(args.top_scores);
  RETURN_IF_ERROR(source.Restart(shard.first, shard.second));
  AnnotateSink sink(header.options(), source.remaining(), *writer, console);
  RETURN_IF_ERROR(
      AnnotateCells(client, source, header, args.query.streams, sink));
  RETURN_IF_ERROR(writer->Commit());

  cli::v1::AnnotationSummary summary;
  summary.set_input(args.file);
  summary.set_output(args.output);
  summary.set_scale(header.scale());
  sink.tally().Fill(summary);
  return session.Show(
      summary, fmt::format("{}Wrote {} cells to {}\n", sink.tally().ToString(),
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
                {"--shard", &args->shard,
                 "I/N labels only part I, from 0, of N equal parts"}},
      .run = [args](Session& session) { return RunAnnotate(*args, session); }};
  command.AddFlags(args->query.Flags());
  return command;
}

}  // namespace celltaxa
