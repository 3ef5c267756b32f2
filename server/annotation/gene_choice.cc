#include "server/annotation/gene_choice.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/quoting.h"
#include "core/base/status.h"
#include "core/genes/features.h"
#include "core/genes/gene_index.h"

namespace celltaxa {

absl::StatusOr<v1::ChooseGenesResponse> AnswerGeneChoice(
    const v1::ChooseGenesRequest& request) {
  v1::ChooseGenesResponse response;
  FeatureTable table = {{request.index().begin(), request.index().end()}};
  for (const v1::FeatureColumn& column : request.columns()) {
    if (!column.values().empty() &&
        column.values_size() != request.index_size()) {
      return kInvalidArgument(
          "BAD_FEATURES", "the column {} has {} values for {} features",
          Quoted(column.name()), column.values_size(), request.index_size());
    }
    table.column_names.push_back(column.name());
  }
  table.read_column =
      [&](const std::string& name) -> absl::StatusOr<std::vector<std::string>> {
    const auto column =
        std::ranges::find(request.columns(), name, &v1::FeatureColumn::name);
    if (column == request.columns().end()) {
      return kNotFound("COLUMN_NOT_FOUND",
                       "there is no column {}; the columns are: {}",
                       Quoted(name), Listed(table.column_names));
    }
    if (column->values().empty()) response.add_needed_columns(name);
    std::vector<std::string> values(column->values().begin(),
                                    column->values().end());
    values.resize(table.index.size());
    return values;
  };
  absl::StatusOr<ChosenGenes> chosen = ChooseGenes(
      table,
      {.gene_column = request.gene_column(), .genome = request.genome()});
  if (!response.needed_columns().empty()) return response;
  RETURN_IF_ERROR(chosen.status());
  *response.mutable_genes() = std::move(chosen->genes);
  for (int feature = 0; feature < request.index_size(); ++feature) {
    if (chosen->gene_of_feature[feature] != kNoGene) {
      response.add_features(feature);
    }
  }
  response.mutable_notes()->Add(chosen->notes.begin(), chosen->notes.end());
  return response;
}

}  // namespace celltaxa
