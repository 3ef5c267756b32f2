#include "client/formats/errors.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/ascii.h"
#include "utf8.h"

namespace celltaxa {

absl::Status SystemError(std::string_view action) {
  const int error = errno;
  const ErrorKind kind = error == ENOENT ? kNotFound : kFailedPrecondition;
  return kind("FILE_ERROR", "cannot {}: {}", action,
              std::generic_category().message(error));
}

absl::Status CheckMatrixSize(int64_t cells, int64_t features) {
  if (cells < 0 || features < 0) {
    return BadFile("the matrix has a negative size");
  }
  if (cells <= kMaxFileCells && features <= kMaxFileFeatures) {
    return absl::OkStatus();
  }
  return kResourceExhausted(
      "FILE_TOO_LARGE",
      "the matrix has {} cells and {} features, and the limits are {} and {}",
      cells, features, kMaxFileCells, kMaxFileFeatures);
}

absl::Status CheckUtf8(std::string_view text) {
  if (utf8::is_valid(text.begin(), text.end())) return absl::OkStatus();
  return BadFile("the text {} is not UTF-8; save the file in that encoding",
                 Quoted(text));
}

std::string ValidUtf8(std::string_view text) {
  return utf8::replace_invalid(text);
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  std::string shown = ValidUtf8(text.substr(0, kMostBytes));
  std::ranges::replace_if(shown, absl::ascii_iscntrl, '?');
  return fmt::format("'{}{}'", shown, text.size() > kMostBytes ? "..." : "");
}

std::string Listed(std::span<const std::string> names) {
  constexpr size_t kMostNames = 40;
  if (names.empty()) return "none";
  std::string text;
  for (const std::string& name :
       names.first(std::min(names.size(), kMostNames))) {
    text += (text.empty() ? "" : ", ") + Quoted(name);
  }
  if (names.size() > kMostNames) {
    text += fmt::format(" and {} more", names.size() - kMostNames);
  }
  return text;
}

}  // namespace celltaxa
