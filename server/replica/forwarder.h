#ifndef CELLTAXA_SERVER_REPLICA_FORWARDER_H_
#define CELLTAXA_SERVER_REPLICA_FORWARDER_H_

#include <memory>

#include "grpcpp/channel.h"
#include "grpcpp/generic/async_generic_service.h"
#include "server/access/authenticator.h"

namespace celltaxa {

// Passes each call that a replica has no service for to the primary, unparsed
// and with the caller's own token.
std::unique_ptr<grpc::CallbackGenericService> NewForwarder(
    std::shared_ptr<grpc::Channel> primary, const Authenticator& authenticator);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_REPLICA_FORWARDER_H_
