#include "client/cli/query_flags.h"

#include <algorithm>
#include <iterator>

#include "client/annotate.h"
#include "client/cli/text.h"
#include "core/base/status.h"

namespace celltaxa {

std::vector<Flag> QueryFlags::Flags() {
  std::vector<Flag> flags = input.Flags();
  flags.insert(
      flags.begin(),
      {{"--model", &models,
        "NAME, NAME@VERSION, NAME@ALIAS or a set. Repeat it for a joint call",
        kRequired},
       {"--min-confidence", &min_confidence,
        "The support, from 0 to 1, that a label needs. Higher gives fewer "
        "wrong "
        "labels and more intermediate ones"},
       {"--fit-to-query", &fit_to_query,
        "Fit the method's statistics to this query, as the papers do. A cell's "
        "label then depends on the other cells"},
       {"--streams", &streams,
        "Streams to open; use two or more per replica"}});
  std::ranges::copy(ensemble.Flags(), std::back_inserter(flags));
  std::ranges::copy(joint.Flags(), std::back_inserter(flags));
  return flags;
}

absl::StatusOr<v1::AnnotateHeader> QueryFlags::Header(const Client& client,
                                                      CellSource& source,
                                                      Console& console) const {
  constexpr int kMaxStreams = 256;
  if (streams < 1 || streams > kMaxStreams) {
    return kInvalidArgument("BAD_OPTION", "--streams must be from 1 to {}",
                            kMaxStreams);
  }
  v1::AnnotateHeader header;
  header.mutable_models()->Add(models.begin(), models.end());
  ASSIGN_OR_RETURN(*header.mutable_joint(), joint.Options());
  DescribeSource(source, header);
  v1::AnnotateOptions& options = *header.mutable_options();
  if (min_confidence) options.set_min_confidence(*min_confidence);
  ASSIGN_OR_RETURN(*options.mutable_ensemble(), ensemble.Options());
  if (fit_to_query) {
    RETURN_IF_ERROR(FitToQuery(client, source, header, console.progress()));
    RETURN_IF_ERROR(source.Restart());
  }
  return header;
}

void SayStart(const v1::AnnotateStart& start, Console& console) {
  for (const v1::PinnedModel& model : start.models()) {
    console.Say(fmt::format("{} ({}): the query has {} of its {} genes",
                            model.model(), EnumWord(model.method()),
                            CountText(model.genes().shared_genes()),
                            CountText(model.genes().model_genes())));
  }
  for (const std::string& note : start.notes()) console.Say(note);
}

}  // namespace celltaxa
