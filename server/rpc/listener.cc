#include "server/rpc/listener.h"

#include <utility>

#include "absl/time/clock.h"
#include "core/base/limits.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server_builder.h"
#include "server/rpc/reflection_limit.h"
#include "transport/channel.h"

namespace celltaxa {

void Listener::Add(std::unique_ptr<grpc::Service> service) {
  services_.push_back(std::move(service));
}

void Listener::SetFallback(
    std::unique_ptr<grpc::CallbackGenericService> fallback) {
  fallback_ = std::move(fallback);
}

absl::Status Listener::Start(
    const std::string& address,
    std::shared_ptr<grpc::ServerCredentials> credentials) {
  // Threads for short calls, beside the one that each stream has.
  constexpr int kSpareThreads = 128;
  // For bytes that have arrived and are not yet parsed.
  constexpr size_t kBufferBytes = size_t{2} << 30;
  const bool listens = !address.empty();
  grpc::EnableDefaultHealthCheckService(listens);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .SetMaxThreads(limits_.streams + kSpareThreads)
                               .Resize(kBufferBytes));
  std::vector<decltype(LimitReflection(0))> interceptors;
  interceptors.push_back(LimitReflection(kSpareThreads / 4));
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
  // Or a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(
      GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  if (listens) {
    builder.AddListeningPort(address, std::move(credentials), &port_);
  }
  for (const auto& service : services_) builder.RegisterService(service.get());
  if (fallback_) builder.RegisterCallbackGenericService(fallback_.get());
  server_ = builder.BuildAndStart();
  if (!server_) {
    return kUnavailable("CANNOT_LISTEN",
                        "cannot listen on {}; is the port in use, or a TLS "
                        "file not valid?",
                        address);
  }
  if (listens) {
    server_->GetHealthCheckService()->SetServingStatus("liveness", true);
  }
  return absl::OkStatus();
}

std::shared_ptr<grpc::Channel> Listener::InProcessChannel() {
  return server_->InProcessChannel(ChannelSettings());
}

void Listener::TurnReadinessOff() {
  if (auto* health = server_->GetHealthCheckService()) {
    health->SetServingStatus("", false);
  }
}

void Listener::Stop(absl::Duration grace) {
  if (server_) server_->Shutdown(absl::ToChronoTime(absl::Now() + grace));
}

}  // namespace celltaxa
