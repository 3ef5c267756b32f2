#ifndef CELLTAXA_CORE_MODEL_METHODS_H_
#define CELLTAXA_CORE_MODEL_METHODS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "celltaxa/v1/options.pb.h"
#include "core/methods/method.h"

namespace celltaxa {

inline constexpr v1::Method kDefaultMethod = v1::METHOD_LINEAR;

std::vector<v1::Method> AllMethods();

// Fails for a number that names no method, as a later release's might.
absl::StatusOr<Method> FindMethod(v1::Method id);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_MODEL_METHODS_H_
