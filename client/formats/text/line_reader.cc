#include "client/formats/text/line_reader.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "client/formats/errors.h"

namespace celltaxa {
namespace {

// A gene's row across millions of cells fits.
constexpr size_t kMaxLineBytes = 128 << 20;
constexpr size_t kFirstReadBytes = 64 << 10;

}  // namespace

void LineReader::Closer::operator()(gzFile_s* file) const { gzclose(file); }

absl::StatusOr<LineReader> LineReader::Open(const std::filesystem::path& path) {
  LineReader reader;
  reader.file_.reset(gzopen(path.c_str(), "rbe"));
  if (reader.file_ == nullptr) return SystemError("open it");
  gzbuffer(reader.file_.get(), kFirstReadBytes);
  reader.buffer_.resize(kFirstReadBytes);
  while (reader.Fill() &&
         reader.Unconsumed().find_first_of("\r\n") >= reader.end_ - 1) {
  }
  RETURN_IF_ERROR(reader.status_);
  const std::string_view start = reader.Unconsumed();
  if (start.substr(0, kFirstReadBytes).find('\0') != std::string_view::npos) {
    return kInvalidArgument(
        "UNSUPPORTED_FORMAT",
        "it is not UTF-8 text; unpack an archive first, and save a "
        "spreadsheet or UTF-16 text as CSV UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (start.starts_with(kByteOrderMark)) reader.begin_ = kByteOrderMark.size();
  if (start.find('\n') == std::string_view::npos &&
      start.find('\r') != std::string_view::npos) {
    reader.line_end_ = '\r';
  }
  return reader;
}

bool LineReader::Fill() {
  if (!status_.ok()) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ >= kMaxLineBytes) {
    status_ = BadFile("line {} is longer than {} bytes", line_number_ + 1,
                      kMaxLineBytes);
    return false;
  }
  if (2 * end_ > buffer_.size()) {
    buffer_.resize(std::min(2 * buffer_.size(), kMaxLineBytes));
  }
  const int count = gzread(file_.get(), &buffer_[end_], buffer_.size() - end_);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code != Z_OK) {
    status_ = code == Z_ERRNO
                  ? SystemError("read it")
                  : BadFile("its gzip data is damaged or cut short");
    return false;
  }
  end_ += count;
  return count > 0;
}

bool LineReader::Next(std::string_view& line) {
  size_t length = Unconsumed().find(line_end_);
  while (length == std::string_view::npos && Fill()) {
    length = Unconsumed().find(line_end_);
  }
  if (!status_.ok() || begin_ == end_) return false;
  line = Unconsumed().substr(0, length);
  begin_ = std::min(end_, begin_ + line.size() + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  ++line_number_;
  return true;
}

std::string_view LineReader::Peek() {
  constexpr size_t kPeekBytes = 2 << 20;
  constexpr int64_t kFewestLines = 4;
  while (end_ - begin_ < kPeekBytes ||
         (std::ranges::count(Unconsumed(), line_end_) < kFewestLines &&
          end_ < kMaxLineBytes / 2)) {
    if (!Fill()) return Unconsumed();
  }
  return Unconsumed().substr(0, Unconsumed().rfind(line_end_) + 1);
}

absl::Status LineReader::AtLine(const absl::Status& error) const {
  return error.ok() ? error
                    : WithContext(error, fmt::format("line {}", line_number_));
}

}  // namespace celltaxa
