#include "server/registry/model_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace celltaxa {

std::string ModelVersion::ToString() const {
  return fmt::format("{}@{}", name, version);
}

absl::Status CheckModelName(const std::string& name) {
  constexpr size_t kMaxBytes = 200;
  if (!name.empty() && name.size() <= kMaxBytes &&
      std::ranges::none_of(name, [](char c) {
        return c == '@' || c == '/' || absl::ascii_iscntrl(c);
      })) {
    return absl::OkStatus();
  }
  return kInvalidArgument("BAD_NAME",
                          "'{}' cannot be a name; use 1 to {} bytes, without "
                          "'@', '/' or control characters",
                          name.substr(0, kMaxBytes), kMaxBytes);
}

absl::Status CheckAlias(const std::string& alias) {
  RETURN_IF_ERROR(CheckModelName(alias));
  if (alias == kLatest || std::ranges::all_of(alias, absl::ascii_isdigit)) {
    return kInvalidArgument("BAD_NAME",
                            "an alias cannot be a number, nor '{}', which "
                            "always means the highest version",
                            kLatest);
  }
  return absl::OkStatus();
}

absl::StatusOr<ModelName> ParseModelName(const std::string& text) {
  const size_t at = text.find('@');
  ModelName parsed = {.name = text.substr(0, at)};
  RETURN_IF_ERROR(CheckModelName(parsed.name));
  if (at != std::string::npos) {
    parsed.selector = text.substr(at + 1);
    RETURN_IF_ERROR(CheckModelName(parsed.selector));
  }
  return parsed;
}

absl::StatusOr<ModelVersion> ResolveVersion(const Caller& caller,
                                            const v1::ModelRecord& record,
                                            const ModelName& wanted) {
  if (record.versions().empty() || !caller.CanSee(record)) {
    return kNotFound("MODEL_NOT_FOUND",
                     "there is no model '{}'; 'celltaxa models list' shows "
                     "those that you can use",
                     wanted.name);
  }
  const int highest = record.versions().rbegin()->version();
  std::string number = wanted.selector;
  if (number.empty() || number == kLatest) number = std::to_string(highest);
  for (const v1::AliasRecord& alias : record.aliases()) {
    if (alias.alias() == wanted.selector) {
      number = std::to_string(alias.version());
    }
  }
  for (const v1::VersionRecord& version : record.versions()) {
    if (std::to_string(version.version()) == number) {
      return ModelVersion{record.name(), version.version(), version.digest()};
    }
  }
  return kNotFound("MODEL_NOT_FOUND",
                   "the model '{}' has no version or alias '{}'; its latest "
                   "version is {}",
                   wanted.name, wanted.selector, highest);
}

}  // namespace celltaxa
