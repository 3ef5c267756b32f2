// One tree of types for models whose trees and vocabularies differ.

#ifndef CELLTAXA_CORE_ANALYSIS_JOINT_TREE_H_
#define CELLTAXA_CORE_ANALYSIS_JOINT_TREE_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/joint.pb.h"
#include "celltaxa/v1/model.pb.h"
#include "core/tree/type_set.h"

namespace celltaxa {

struct JointTree {
  Tree tree;
  // The same, with the ontology terms that the models have for its nodes.
  v1::Tree described;
  // For each model and each of its nodes.
  std::vector<std::vector<TypeSet>> sets;
  // The labels that stand for other types than themselves.
  std::map<std::string, TypeSet> types_of_label;
  // Points out labels that look misspelt.
  std::vector<std::string> notes;
};

// Starts from the tree with the most types, and puts each type that it lacks
// beside that type's nearest relatives in another. Labels mean what
// vocabulary.h says. Groups keep the names that users gave.
absl::StatusOr<JointTree> JoinTrees(
    std::span<const v1::ModelDescription* const> models,
    const v1::JointOptions& options);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_JOINT_TREE_H_
