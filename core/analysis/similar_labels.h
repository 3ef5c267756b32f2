#ifndef CELLTAXA_CORE_ANALYSIS_SIMILAR_LABELS_H_
#define CELLTAXA_CORE_ANALYSIS_SIMILAR_LABELS_H_

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace celltaxa {

// Pairs of a label that only `first` has and one that only `second` has, which
// look like one type spelt twice: they differ only in letter case, punctuation,
// word order, plurals and the word "cell". For a person to judge; nothing is
// ever merged on this evidence.
std::vector<std::pair<std::string, std::string>> SimilarLabels(
    std::span<const std::string> first, std::span<const std::string> second);

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_ANALYSIS_SIMILAR_LABELS_H_
