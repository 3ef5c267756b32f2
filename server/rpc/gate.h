// What every call passes through: who is calling and whether they may, the
// limits on streams, the log, the metrics, and the conversion of errors.

#ifndef CELLTAXA_SERVER_RPC_GATE_H_
#define CELLTAXA_SERVER_RPC_GATE_H_

#include <atomic>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"
#include "grpcpp/server_context.h"
#include "server/access/authenticator.h"
#include "server/limits.h"
#include "server/runtime/metrics.h"
#include "server/runtime/ticker.h"

namespace celltaxa {

// The call's `authorization` metadata, or an empty string.
std::string AuthorizationOf(const grpc::ServerContextBase& context);

// One call in progress.
class Rpc {
 public:
  const Caller& caller() const { return caller_; }

  // Says in the log what the call is about, such as a model's name.
  void Note(std::string subject) { subject_ = std::move(subject); }

  // Fails once the client has gone, or its token is revoked or changed.
  absl::Status CheckLive() const;

  // False at the end of the stream.
  template <typename Stream, typename Message>
  absl::StatusOr<bool> Read(Stream& stream, Message& message) {
    return ReadWith(message, [&] { return stream.Read(&message); });
  }

  // Blocks while the client is not reading.
  template <typename Stream, typename Message>
  absl::Status Write(Stream& stream, const Message& message) {
    if (WaitOn([&] { return stream.Write(message); })) return CheckLive();
    return ClientGone();
  }

  // Writes `bytes` as the `data` of as many messages as they need.
  template <typename Message, typename Stream>
  absl::Status WriteData(Stream& stream, std::string_view bytes) {
    constexpr size_t kPieceBytes = 1 << 20;
    Message message;
    for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
      message.mutable_data()->assign(bytes.substr(at, kPieceBytes));
      RETURN_IF_ERROR(Write(stream, message));
    }
    return absl::OkStatus();
  }

  // Reads a stream of the usual shape. Gives `start` the first message, which
  // must have a header, and `add` each later one, which must have a batch.
  template <typename Message, typename Stream, typename Start, typename Add>
  absl::Status ReadBatches(Stream& stream, const Start& start, const Add& add) {
    Message message;
    ASSIGN_OR_RETURN(bool more, Read(stream, message));
    if (!more || !message.has_header()) return BadOrder();
    RETURN_IF_ERROR(start(message));
    while (true) {
      ASSIGN_OR_RETURN(more, Read(stream, message));
      if (!more) return absl::OkStatus();
      if (!message.has_batch()) return BadOrder();
      RETURN_IF_ERROR(add(message));
    }
  }

 private:
  friend class Gate;

  Rpc(grpc::ServerContext& context, const Authenticator& authenticator,
      std::atomic<int64_t>& held_by_all)
      : context_(context),
        held_by_all_(held_by_all),
        authenticator_(authenticator),
        authorization_(AuthorizationOf(context)) {}

  ~Rpc() { held_by_all_ -= held_; }

  static absl::Status ClientGone();
  static absl::Status BadOrder();

  absl::StatusOr<bool> ReadWith(google::protobuf::Message& message,
                                absl::FunctionRef<bool()> read);
  bool WaitOn(absl::FunctionRef<bool()> operation);
  // Counts a message's memory against the budget of all calls.
  absl::Status Hold(const google::protobuf::Message& message);

  grpc::ServerContext& context_;
  std::atomic<int64_t>& held_by_all_;
  // Twice its largest message, as it may keep a header or a copy beside it.
  int64_t held_ = 0;
  const Authenticator& authenticator_;
  const std::string authorization_;
  Caller caller_;
  std::string subject_;
  // Seconds for which it has waited on the client, or -1 while it works.
  std::atomic<int> idle_seconds_ = -1;
};

// The role that a call needs, and perhaps another that will do.
struct Needed {
  v1::Role role;
  v1::Role also = role;
};

inline constexpr Needed kAnnotateRole = {v1::ROLE_ANNOTATE};
inline constexpr Needed kTrainRole = {v1::ROLE_TRAIN};
inline constexpr Needed kAdministerRole = {v1::ROLE_ADMINISTER};

// A call as gRPC hands it over.
struct Arrival {
  grpc::ServerContext* context;
  // The RPC's name.
  const char* method;
  // Null if the requests come as a stream.
  const google::protobuf::Message* request = nullptr;
};

// Thread-safe.
class Gate {
 public:
  using Handler = absl::FunctionRef<absl::Status(Rpc&)>;

  Gate(const Authenticator& authenticator, const ServerLimits& limits,
       Metrics& metrics);

  // Runs `handler` if the caller has the role.
  grpc::Status Handle(const Arrival& call, Needed needed, Handler handler);

  // As Handle, for a handler that returns the response in a StatusOr.
  template <typename Response, typename Make>
  grpc::Status Answer(const Arrival& call, Needed needed, Response* response,
                      const Make& make) {
    return Handle(call, needed, [&](Rpc& rpc) {
      ASSIGN_OR_RETURN(*response, make(rpc));
      return absl::OkStatus();
    });
  }

  // As Handle, for a call that counts against the limit on streams.
  grpc::Status HandleStream(const Arrival& call, Needed needed,
                            Handler handler);

  int open_streams() const;

 private:
  absl::Status Admit(Rpc& rpc);
  void CancelIdleStreams();

  const Authenticator& authenticator_;
  const ServerLimits limits_;
  Metrics& metrics_;
  mutable absl::Mutex mutex_;
  std::set<Rpc*> streams_;
  std::atomic<int64_t> held_bytes_ = 0;
  Ticker ticker_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_SERVER_RPC_GATE_H_
