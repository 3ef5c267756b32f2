#ifndef CELLTAXA_SERVER_RPC_REFLECTION_LIMIT_H_
#define CELLTAXA_SERVER_RPC_REFLECTION_LIMIT_H_

#include <memory>

#include "grpcpp/support/server_interceptor.h"

namespace celltaxa {

// gRPC's reflection service needs no token, and each of its streams holds a
// thread. This cancels the oldest of them when there are over `max_streams`.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
LimitReflection(int max_streams);

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_RPC_REFLECTION_LIMIT_H_
