#include "core/analysis/similar_labels.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace celltaxa {
namespace {

std::string SpellingKey(const std::string& label) {
  const std::string lower = absl::AsciiStrToLower(label);
  std::vector<std::string> words;
  for (absl::string_view word : absl::StrSplit(
           lower, absl::ByAnyChar(" \t_.,/()+"), absl::SkipEmpty())) {
    // A hyphen joins words, but a minus sign after a marker is part of it.
    const bool negative = word.back() == '-';
    for (absl::string_view part :
         absl::StrSplit(word, '-', absl::SkipEmpty())) {
      if (part.size() > 2 && part.back() == 's') part.remove_suffix(1);
      if (part != "cell") words.emplace_back(part);
    }
    if (negative && !words.empty()) words.back() += '-';
  }
  std::ranges::sort(words);
  return absl::StrJoin(words, " ");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> SimilarLabels(
    std::span<const std::string> first, std::span<const std::string> second) {
  const std::set<std::string> in_first(first.begin(), first.end());
  const std::set<std::string> in_second(second.begin(), second.end());
  std::map<std::string, std::string> label_of_key;
  for (const std::string& label : in_second) {
    if (!in_first.contains(label)) {
      label_of_key.emplace(SpellingKey(label), label);
    }
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& label : in_first) {
    if (in_second.contains(label)) continue;
    const auto twin = label_of_key.find(SpellingKey(label));
    if (twin != label_of_key.end()) pairs.emplace_back(label, twin->second);
  }
  return pairs;
}

}  // namespace celltaxa
