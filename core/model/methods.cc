#include "core/model/methods.h"

#include <map>

#include "core/base/status.h"
#include "core/methods/ensemble/ensemble.h"
#include "core/methods/linear/linear.h"
#include "core/methods/markers/markers.h"

namespace celltaxa {
namespace {

std::map<v1::Method, Method> MethodTable() {
  return {
      {v1::METHOD_LINEAR, kLinearMethod},
      {v1::METHOD_ENSEMBLE, kEnsembleMethod},
      {v1::METHOD_MARKERS, kMarkersMethod},
  };
}

}  // namespace

std::vector<v1::Method> AllMethods() {
  std::vector<v1::Method> ids;
  for (const auto& [id, method] : MethodTable()) ids.push_back(id);
  return ids;
}

absl::StatusOr<Method> FindMethod(v1::Method id) {
  const auto table = MethodTable();
  if (const auto found = table.find(id); found != table.end()) {
    return found->second;
  }
  return kInvalidArgument("UNKNOWN_METHOD",
                          "this version of celltaxa has no method number {}",
                          static_cast<int>(id));
}

}  // namespace celltaxa
