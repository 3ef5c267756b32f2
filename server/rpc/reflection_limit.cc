#include "server/rpc/reflection_limit.h"

#include <deque>
#include <mutex>
#include <string_view>

#include "grpcpp/server_context.h"

namespace celltaxa {
namespace {

namespace hooks = grpc::experimental;

class ReflectionLimit final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionLimit(int max_streams) : max_streams_(max_streams) {}

  hooks::Interceptor* CreateServerInterceptor(
      hooks::ServerRpcInfo* call) override {
    if (!std::string_view(call->method()).starts_with("/grpc.reflection.")) {
      return nullptr;
    }
    return new Watcher(*this, call->server_context());
  }

 private:
  class Watcher final : public hooks::Interceptor {
   public:
    Watcher(ReflectionLimit& limit, grpc::ServerContextBase* context)
        : limit_(limit), context_(context) {}

    void Intercept(hooks::InterceptorBatchMethods* step) override {
      using Point = hooks::InterceptionHookPoints;
      if (step->QueryInterceptionHookPoint(Point::POST_RECV_INITIAL_METADATA)) {
        limit_.Enter(context_);
      }
      if (step->QueryInterceptionHookPoint(Point::PRE_SEND_STATUS)) {
        limit_.Leave(context_);
      }
      step->Proceed();
    }

   private:
    ReflectionLimit& limit_;
    grpc::ServerContextBase* context_;
  };

  void Enter(grpc::ServerContextBase* context) {
    const std::lock_guard lock(mutex_);
    open_.push_back(context);
    if (std::ssize(open_) <= max_streams_) return;
    open_.front()->TryCancel();
    open_.pop_front();
  }

  void Leave(grpc::ServerContextBase* context) {
    const std::lock_guard lock(mutex_);
    std::erase(open_, context);
  }

  const int max_streams_;
  std::mutex mutex_;
  // Oldest first.
  std::deque<grpc::ServerContextBase*> open_;
};

}  // namespace

std::unique_ptr<hooks::ServerInterceptorFactoryInterface> LimitReflection(
    int max_streams) {
  return std::make_unique<ReflectionLimit>(max_streams);
}

}  // namespace celltaxa
