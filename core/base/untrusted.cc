#include "core/base/untrusted.h"

#include <limits>

#include "core/base/turns.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/wire_format_lite.h"

namespace celltaxa {
namespace {

namespace io = google::protobuf::io;
using google::protobuf::internal::WireFormatLite;

constexpr size_t kLargeMessageBytes = 128 << 10;

Turns& ParsingTurns() {
  static Turns& turns = *new Turns(4);
  return turns;
}

// Takes one from `left` for each part. False at the first thing that is wrong,
// or when none is left.
bool CountParts(io::CodedInputStream& input,
                const google::protobuf::Descriptor& type, int64_t& left) {
  while (const uint32_t tag = input.ReadTag()) {
    const auto wire_type = WireFormatLite::GetTagWireType(tag);
    // We have no groups, and their parts would be skipped uncounted.
    if (--left < 0 || wire_type == WireFormatLite::WIRETYPE_START_GROUP) {
      return false;
    }
    const auto* field =
        type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (wire_type != WireFormatLite::WIRETYPE_LENGTH_DELIMITED ||
        field == nullptr || field->message_type() == nullptr) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
      continue;
    }
    const auto limit = input.ReadLengthAndPushLimit();
    if (!input.IncrementRecursionDepth() ||
        !CountParts(input, *field->message_type(), left) ||
        !input.DecrementRecursionDepthAndPopLimit(limit)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool HasTooManyParts(io::ZeroCopyInputStream& input, int64_t size,
                     const google::protobuf::Descriptor& type) {
  // A part takes at least two bytes.
  if (size <= 2 * kMaxMessageParts) return false;
  io::CodedInputStream coded(&input);
  int64_t left = kMaxMessageParts;
  return !CountParts(coded, type, left);
}

ParsingTurn::ParsingTurn(size_t size) : taken_(size > kLargeMessageBytes) {
  if (taken_) ParsingTurns().lock();
}

ParsingTurn::~ParsingTurn() {
  if (taken_) ParsingTurns().unlock();
}

bool ParseUntrusted(std::string_view bytes,
                    google::protobuf::Message& message) {
  if (bytes.size() > std::numeric_limits<int>::max()) return false;
  const auto size = static_cast<int>(bytes.size());
  io::ArrayInputStream input(bytes.data(), size);
  return !HasTooManyParts(input, size, *message.GetDescriptor()) &&
         message.ParseFromArray(bytes.data(), size);
}

}  // namespace celltaxa
