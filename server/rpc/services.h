// The gRPC services. They only pass requests on; their arguments outlive them.

#ifndef CELLTAXA_SERVER_RPC_SERVICES_H_
#define CELLTAXA_SERVER_RPC_SERVICES_H_

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/backend.h"
#include "server/rpc/gate.h"

namespace celltaxa {

std::unique_ptr<grpc::Service> NewAnnotationService(Gate& gate, Engine& engine);
std::unique_ptr<grpc::Service> NewModelService(Gate& gate, Backend& backend);
std::unique_ptr<grpc::Service> NewReferenceService(Gate& gate,
                                                   Backend& backend);
std::unique_ptr<grpc::Service> NewJobService(Gate& gate, Backend& backend);
// `tokens` are what replicas are told to accept.
std::unique_ptr<grpc::Service> NewAdminService(Gate& gate, Backend& backend,
                                               const Authenticator& tokens);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_RPC_SERVICES_H_
