// The models that are compiled into the program. Their names are reserved, each
// has the one version, and everyone may use them.

#ifndef CELLTAXA_SERVER_REGISTRY_BUILT_IN_MODELS_H_
#define CELLTAXA_SERVER_REGISTRY_BUILT_IN_MODELS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/admin_service.pb.h"
#include "celltaxa/v1/model_service.pb.h"

namespace celltaxa {

std::vector<std::string> BuiltInNames();

// Fails for a built-in model's name.
absl::Status CheckNotBuiltIn(const std::string& name);

struct BuiltInModel {
  // Decodes a model when it is first asked for. Null for any other name.
  // Thread-safe.
  static const BuiltInModel* Find(const std::string& name);

  v1::ModelRecord record;
  // Without what comes from the record.
  v1::Model facts;
  // A storage.v1.Model.
  std::string bytes;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_REGISTRY_BUILT_IN_MODELS_H_
