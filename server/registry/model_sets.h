#ifndef CELLTAXA_SERVER_REGISTRY_MODEL_SETS_H_
#define CELLTAXA_SERVER_REGISTRY_MODEL_SETS_H_

#include <string>

#include "celltaxa/v1/model_service.pb.h"
#include "server/registry/model_registry.h"

namespace celltaxa {

// The stored sets of models, whose names are in the models' own name space.
// model_service.proto has the contract of each request. Thread-safe.
class ModelSets {
 public:
  ModelSets(Store& store, const ModelRegistry& models)
      : store_(store), models_(models) {}

  absl::StatusOr<v1::ListModelSetsResponse> List(
      const Caller& caller, const v1::ListModelSetsRequest& request) const;
  absl::StatusOr<v1::ModelSet> Save(const Caller& caller, v1::ModelSet set);
  absl::Status Delete(const Caller& caller, const std::string& name);

 private:
  absl::Status CheckMembers(const Caller& caller,
                            const v1::ModelSet& set) const;

  Store& store_;
  const ModelRegistry& models_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_REGISTRY_MODEL_SETS_H_
