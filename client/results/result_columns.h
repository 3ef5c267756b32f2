// The columns of a result, whatever file they go to. docs/results.md describes
// each of them.

#ifndef CELLTAXA_CLIENT_RESULTS_RESULT_COLUMNS_H_
#define CELLTAXA_CLIENT_RESULTS_RESULT_COLUMNS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/annotation_service.pb.h"
#include "core/base/limits.h"
#include "core/cells/column.h"

namespace celltaxa {

// As `top_scores`, gives a column for each type rather than for each rank.
inline constexpr int kEveryScore = kMaxTreeNodes;

struct ResultRow {
  // The cell's position in its file.
  int64_t cell;
  const v1::Call& call;
  // Where a column may build its text.
  std::string& scratch;
};

struct ResultColumn {
  // Empty where the cell has none. Valid until the next column is asked.
  using Text = std::function<std::string_view(const ResultRow&)>;
  // NaN where the cell has none.
  using Number = std::function<float(const ResultRow&)>;

  std::string name;
  std::variant<Text, Number> value;
};

// All the columns after the cell's id.
absl::StatusOr<std::vector<ResultColumn>> ResultColumns(
    const v1::AnnotateStart& start, const v1::AnnotateOptions& options);

// Gives each cell's entry of `texts`, which covers its file and outlives this.
ResultColumn ColumnOfText(std::string name, const Column& texts);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_RESULTS_RESULT_COLUMNS_H_
