// Makes gRPC bound the memory of parsing a request, which for a unary call it
// does before any handler can check the caller. Every generated stub includes
// this file.

#ifndef CELLTAXA_TRANSPORT_BOUNDED_PARSING_H_
#define CELLTAXA_TRANSPORT_BOUNDED_PARSING_H_

#include <concepts>
#include <type_traits>

#include "core/base/untrusted.h"
#include "grpcpp/impl/codegen/proto_utils.h"

namespace grpc {

// More constrained than gRPC's own specialization for messages, so it wins.
template <typename T>
requires std::derived_from<T, google::protobuf::MessageLite>
class SerializationTraits<
    T, typename std::enable_if<
           std::is_base_of<grpc::protobuf::MessageLite, T>::value>::type> {
 public:
  static Status Serialize(const google::protobuf::MessageLite& message,
                          ByteBuffer* bytes, bool* own_buffer) {
    return GenericSerialize<ProtoBufferWriter, T>(message, bytes, own_buffer);
  }

  static Status Deserialize(ByteBuffer* bytes,
                            google::protobuf::MessageLite* message) {
    const auto& type =
        *static_cast<google::protobuf::Message*>(message)->GetDescriptor();
    const bool is_request =
        bytes != nullptr && bytes->Valid() && type.name().ends_with("Request");
    const celltaxa::ParsingTurn turn(is_request ? bytes->Length() : 0);
    if (is_request && IsTooIntricate(*bytes, type)) {
      message->Clear();
      bytes->Clear();
      return {StatusCode::RESOURCE_EXHAUSTED,
              "the message is malformed, or has over 4 million parts"};
    }
    return GenericDeserialize<ProtoBufferReader, T>(bytes, message);
  }

 private:
  static bool IsTooIntricate(ByteBuffer& bytes,
                             const google::protobuf::Descriptor& type) {
    ProtoBufferReader reader(&bytes);
    return celltaxa::HasTooManyParts(
        reader, static_cast<int64_t>(bytes.Length()), type);
  }
};

}  // namespace grpc

#endif  // CELLTAXA_TRANSPORT_BOUNDED_PARSING_H_
