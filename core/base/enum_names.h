// The words that people see for the API's enum values: SCALE_AS_IS is "as_is".

#ifndef CELLTAXA_CORE_BASE_ENUM_NAMES_H_
#define CELLTAXA_CORE_BASE_ENUM_NAMES_H_

#include <string>

#include "absl/strings/ascii.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace celltaxa {

// Empty for the unspecified value, and for one that this version lacks.
inline std::string EnumWord(const google::protobuf::EnumDescriptor& type,
                            int number) {
  const auto* value = type.FindValueByNumber(number);
  if (number == 0 || value == nullptr) return "";
  const size_t prefix = type.value(0)->name().rfind("UNSPECIFIED");
  return absl::AsciiStrToLower(value->name().substr(prefix));
}

template <typename Enum>
std::string EnumWord(Enum value) {
  return EnumWord(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_ENUM_NAMES_H_
