#include "core/base/quoting.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "fmt/format.h"
#include "utf8.h"

namespace celltaxa {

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
