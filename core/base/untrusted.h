// Parsing can take forty times a message's size, when it has very many tiny
// parts. These count the parts first, which takes no memory.

#ifndef CELLTAXA_CORE_BASE_UNTRUSTED_H_
#define CELLTAXA_CORE_BASE_UNTRUSTED_H_

#include <cstdint>
#include <string_view>

#include "google/protobuf/io/zero_copy_stream.h"
#include "google/protobuf/message.h"

namespace celltaxa {

// Strings, messages and other fields at any depth. A packed array is one part.
inline constexpr int64_t kMaxMessageParts = 4'000'000;

// Whether the `size` bytes of `input`, as a message of `type`, have more parts
// than that. Bytes that are no such message may give either answer.
bool HasTooManyParts(google::protobuf::io::ZeroCopyInputStream& input,
                     int64_t size, const google::protobuf::Descriptor& type);

// Hold one to parse a message of `size` bytes. Only a few large ones are parsed
// at once, since their memory cannot be counted until they have been.
class ParsingTurn {
 public:
  explicit ParsingTurn(size_t size);
  ParsingTurn(const ParsingTurn&) = delete;
  ParsingTurn& operator=(const ParsingTurn&) = delete;
  ~ParsingTurn();

 private:
  bool taken_;
};

// False if `bytes` are no such message, or have too many parts.
bool ParseUntrusted(std::string_view bytes, google::protobuf::Message& message);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_UNTRUSTED_H_
