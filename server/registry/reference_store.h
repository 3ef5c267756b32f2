#ifndef CELLTAXA_SERVER_REGISTRY_REFERENCE_STORE_H_
#define CELLTAXA_SERVER_REGISTRY_REFERENCE_STORE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "celltaxa/v1/reference_service.pb.h"
#include "core/cells/reference.h"
#include "server/access/caller.h"
#include "server/registry/store.h"

namespace celltaxa {

// A stored reference, opened for a job.
struct OpenedReference {
  // Its scan reads from the store.
  Reference reference;
  std::vector<v1::TreeEdge> tree;
  std::string digest;
};

// The stored references, which ReferenceUpload adds to.
// reference_service.proto has the contract of each request. Thread-safe.
class ReferenceStore {
 public:
  explicit ReferenceStore(Store& store) : store_(store) {}

  absl::StatusOr<v1::ListReferencesResponse> List(
      const Caller& caller, const v1::ListReferencesRequest& request) const;
  absl::StatusOr<v1::Reference> Get(const Caller& caller, int64_t id) const;
  // One that the caller may see and that has these contents, if there is any.
  absl::StatusOr<std::optional<v1::Reference>> FindByDigest(
      const Caller& caller, const std::string& digest) const;
  absl::StatusOr<OpenedReference> Open(const Caller& caller, int64_t id) const;

  absl::Status Delete(const Caller& caller, int64_t id);
  absl::StatusOr<v1::Reference> Share(const Caller& caller,
                                      const v1::ShareReferenceRequest& request);

 private:
  Store& store_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_REGISTRY_REFERENCE_STORE_H_
