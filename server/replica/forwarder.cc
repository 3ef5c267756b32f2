#include "server/replica/forwarder.h"

#include <string>
#include <utility>

#include "grpcpp/generic/generic_stub.h"
#include "server/rpc/gate.h"
#include "transport/grpc_status.h"

namespace celltaxa {
namespace {

// The caller's side of a forwarded call. One message is in flight at a time, so
// the callbacks below form a single chain and need no lock. It deletes itself
// when gRPC has done with it.
class ForwardedCall final : public grpc::ServerGenericBidiReactor {
 public:
  ForwardedCall(grpc::GenericCallbackServerContext& context,
                grpc::GenericStub& primary, const Authenticator& authenticator)
      : context_(context),
        // This passes the deadline and any cancellation on.
        upstream_context_(
            grpc::ClientContext::FromCallbackServerContext(context)),
        upstream_(*this) {
    const std::string authorization = AuthorizationOf(context);
    if (const auto caller = authenticator.Identify(authorization);
        !caller.ok()) {
      Finish(ToGrpcStatus(caller.status(), context));
      return;
    }
    if (!authorization.empty()) {
      upstream_context_->AddMetadata("authorization", authorization);
    }
    primary.PrepareBidiStreamingCall(upstream_context_.get(), context.method(),
                                     {}, &upstream_);
    // The chain goes on from this side's callbacks too.
    upstream_.AddHold();
    upstream_.StartCall();
    StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    if (ok) return upstream_.StartWrite(&message_);
    upstream_.StartWritesDone();
    upstream_.StartRead(&message_);
  }

  void OnWriteDone(bool ok) override {
    if (ok) return upstream_.StartRead(&message_);
    upstream_context_->TryCancel();
    upstream_.RemoveHold();
  }

  void OnDone() override { delete this; }

 private:
  class Upstream final
      : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
   public:
    explicit Upstream(ForwardedCall& call) : call_(call) {}

    void OnWriteDone(bool ok) override {
      if (ok) return call_.StartRead(&call_.message_);
      StartRead(&call_.message_);
    }

    void OnReadDone(bool ok) override {
      if (ok) return call_.StartWrite(&call_.message_);
      RemoveHold();
    }

    void OnDone(const grpc::Status& status) override {
      call_.Finish(ToGrpcStatus(
          FromGrpcStatus(status, *call_.upstream_context_), call_.context_));
    }

   private:
    ForwardedCall& call_;
  };

  grpc::GenericCallbackServerContext& context_;
  const std::unique_ptr<grpc::ClientContext> upstream_context_;
  Upstream upstream_;
  grpc::ByteBuffer message_;
};

class Forwarder final : public grpc::CallbackGenericService {
 public:
  Forwarder(std::shared_ptr<grpc::Channel> primary,
            const Authenticator& authenticator)
      : primary_(std::move(primary)), authenticator_(authenticator) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    return new ForwardedCall(*context, primary_, authenticator_);
  }

 private:
  grpc::GenericStub primary_;
  const Authenticator& authenticator_;
};

}  // namespace

std::unique_ptr<grpc::CallbackGenericService> NewForwarder(
    std::shared_ptr<grpc::Channel> primary,
    const Authenticator& authenticator) {
  return std::make_unique<Forwarder>(std::move(primary), authenticator);
}

}  // namespace celltaxa
