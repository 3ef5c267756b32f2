#ifndef CELLTAXA_CORE_MODEL_MODEL_H_
#define CELLTAXA_CORE_MODEL_MODEL_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/model.pb.h"
#include "core/genes/gene_index.h"
#include "core/methods/method.h"
#include "core/tree/tree.h"

namespace celltaxa {

// A trained model of any method. It is shared as a pointer to const, and is
// then immutable and thread-safe.
struct Model {
  v1::ModelDescription description;
  Tree tree;
  GeneIndex genes;
  // For each gene, its mean share of a reference cell's molecules.
  std::vector<float> gene_shares;
  std::unique_ptr<const Classifier> classifier;
};

// A storage.v1.Model. Equal models give equal bytes.
std::string SerializeModel(const Model& model);

// `bytes` are untrusted: a model that parses is safe to bind and apply.
absl::StatusOr<std::shared_ptr<const Model>> ParseModel(
    const std::string& bytes);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_MODEL_H_
