#include "client/results/result_columns.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/tree/tree.h"

namespace celltaxa {
namespace {

using Text = ResultColumn::Text;
using Number = ResultColumn::Number;

// Text for each node or enum value, worked out once rather than for each cell.
class Texts {
 public:
  template <typename Make>
  Texts(int count, const Make& make) {
    auto texts = std::make_shared<std::vector<std::string>>();
    for (int i = 0; i < count; ++i) texts->push_back(make(i));
    texts_ = std::move(texts);
  }

  // Empty if out of range.
  std::string_view operator[](size_t i) const {
    return i < texts_->size() ? (*texts_)[i] : std::string_view();
  }

 private:
  std::shared_ptr<const std::vector<std::string>> texts_;
};

template <typename Nodes>
std::string_view JoinNames(const Texts& names, const Nodes& nodes,
                           std::string& out) {
  out.clear();
  for (const int node : nodes) {
    if (!out.empty()) out += '|';
    out += names[node];
  }
  return out;
}

// The entry of the call's path for `level`, from 0, or -1 if it has none.
int PathEntry(const v1::Call& call, int level) {
  const int reached =
      std::min(call.level_nodes_size(), call.level_weights_size());
  if (level < reached) return level;
  return call.status() == v1::CALL_STATUS_ASSIGNED ? reached - 1 : -1;
}

Texts StatusWords() {
  return {v1::CallStatus_ARRAYSIZE, [](int status) {
            return EnumWord(static_cast<v1::CallStatus>(status));
          }};
}

std::vector<ResultColumn> CallColumns(const Tree& tree, const Texts& names) {
  const Texts statuses = StatusWords();
  const Texts reasons(v1::StopReason_ARRAYSIZE, [](int reason) {
    return EnumWord(static_cast<v1::StopReason>(reason));
  });
  const Texts candidates(tree.size(), [&](int node) {
    std::string joined;
    if (node != kRoot && !tree.is_leaf(node)) {
      JoinNames(names, tree.Leaves(node), joined);
    }
    return joined;
  });
  return {
      {"label", Text([](const ResultRow& row) -> std::string_view {
         return row.call.label();
       })},
      {"status",
       Text([=](const ResultRow& row) { return statuses[row.call.status()]; })},
      {"confidence",
       Number([](const ResultRow& row) { return row.call.confidence(); })},
      {"reason",
       Text([=](const ResultRow& row) { return reasons[row.call.reason()]; })},
      {"candidates",
       Text([=](const ResultRow& row) { return candidates[row.call.node()]; })},
  };
}

void AddLevelColumns(int level, const Texts& names,
                     std::vector<ResultColumn>& columns) {
  columns.push_back(
      {fmt::format("level_{}", level + 1), Text([=](const ResultRow& row) {
         const int entry = PathEntry(row.call, level);
         return names[entry < 0 ? kNoNode : row.call.level_nodes(entry)];
       })});
  columns.push_back(
      {fmt::format("weight_{}", level + 1), Number([=](const ResultRow& row) {
         const int entry = PathEntry(row.call, level);
         return entry < 0 ? NAN : row.call.level_weights(entry);
       })});
}

void AddScoreColumns(int rank, const Texts& names,
                     std::vector<ResultColumn>& columns) {
  columns.push_back(
      {fmt::format("top_{}", rank + 1), Text([=](const ResultRow& row) {
         const auto& scores = row.call.scores();
         return names[rank < scores.size() ? scores[rank].node() : kNoNode];
       })});
  columns.push_back(
      {fmt::format("score_{}", rank + 1), Number([=](const ResultRow& row) {
         const auto& scores = row.call.scores();
         return rank < scores.size() ? scores[rank].score() : NAN;
       })});
}

// One model's own call, under its name, with its version if the name repeats.
void AddModelColumns(const v1::AnnotateStart& start, int model,
                     std::vector<ResultColumn>& columns) {
  const auto name_of = [](const v1::PinnedModel& pinned) {
    return pinned.model().substr(0, pinned.model().find('@'));
  };
  std::string name = name_of(start.models(model));
  if (std::ranges::count(start.models(), name, name_of) > 1) {
    name = start.models(model).model();
  }
  const auto own = [model](const ResultRow& row) -> const v1::Call& {
    return model < row.call.model_calls_size() ? row.call.model_calls(model)
                                               : v1::Call::default_instance();
  };
  columns.push_back(
      {"label_" + name, Text([=](const ResultRow& row) -> std::string_view {
         return own(row).label();
       })});
  columns.push_back({"status_" + name,
                     Text([own, words = StatusWords()](const ResultRow& row) {
                       return words[own(row).status()];
                     })});
  columns.push_back({"confidence_" + name, Number([=](const ResultRow& row) {
                       return own(row).confidence();
                     })});
}

// The leaves, or the nodes of one marker model's classifiers.
std::vector<int> ScoredNodes(const v1::AnnotateStart& start, const Tree& tree) {
  if (start.models_size() != 1 || start.models(0).has_tree() ||
      start.models(0).method() != v1::METHOD_MARKERS) {
    return tree.Leaves();
  }
  std::vector<int> nodes;
  for (const v1::NodeCoverage& classifier : start.models(0).coverage()) {
    if (tree.Contains(kRoot, classifier.node())) {
      nodes.push_back(classifier.node());
    }
  }
  return nodes;
}

// A row's scores by node, so that each column need not search for its own.
class ScoresByNode {
 public:
  explicit ScoresByNode(int nodes) : scores_(nodes) {}

  float Find(const ResultRow& row, int node) {
    if (std::exchange(cell_, row.cell) != row.cell) {
      std::ranges::fill(scores_, NAN);
      for (const v1::NodeScore& score : row.call.scores()) {
        scores_.at(score.node()) = score.score();
      }
    }
    return scores_[node];
  }

 private:
  int64_t cell_ = -1;
  std::vector<float> scores_;
};

}  // namespace

absl::StatusOr<std::vector<ResultColumn>> ResultColumns(
    const v1::AnnotateStart& start, const v1::AnnotateOptions& options) {
  ASSIGN_OR_RETURN(const Tree tree, Tree::FromProto(start.tree()));
  const Texts names(tree.size(), [&](int node) { return tree.name(node); });
  std::vector<ResultColumn> columns = CallColumns(tree, names);
  for (int level = 0; level < tree.depth(); ++level) {
    AddLevelColumns(level, names, columns);
  }
  columns.push_back({"nearest", Text([=](const ResultRow& row) {
                       return JoinNames(names, row.call.nearest(), row.scratch);
                     })});

  const auto& nodes = start.tree().nodes();
  if (std::ranges::any_of(nodes, [](const v1::Node& node) {
        return !node.ontology_id().empty();
      })) {
    const Texts terms(tree.size(),
                      [&](int node) { return nodes[node].ontology_id(); });
    columns.push_back({"ontology_id", Text([=](const ResultRow& row) {
                         return terms[row.call.node()];
                       })});
  }
  const std::vector<int> scored = ScoredNodes(start, tree);
  if (options.top_scores() == kEveryScore) {
    const auto scores = std::make_shared<ScoresByNode>(tree.size());
    for (const int node : scored) {
      columns.push_back(
          {"probability_" + tree.name(node), Number([=](const ResultRow& row) {
             return scores->Find(row, node);
           })});
    }
  } else {
    const int ranks = std::min<int>(options.top_scores(), std::ssize(scored));
    for (int rank = 0; rank < ranks; ++rank) {
      AddScoreColumns(rank, names, columns);
    }
  }
  if (start.models_size() > 1) {
    for (int model = 0; model < start.models_size(); ++model) {
      AddModelColumns(start, model, columns);
    }
  }
  return columns;
}

ResultColumn ColumnOfText(std::string name, const Column& texts) {
  return {std::move(name),
          Text([&texts](const ResultRow& row) -> std::string_view {
            return texts[row.cell];
          })};
}

}  // namespace celltaxa
