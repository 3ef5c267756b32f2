// Files for tests: scratch folders, and the real data that is not committed.

#ifndef CELLTAXA_TESTS_SUPPORT_FILES_H_
#define CELLTAXA_TESTS_SUPPORT_FILES_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gtest/gtest.h"

// Skips the test, and says so, where the real data is absent.
#define SKIP_WITHOUT_SHARED()                                   \
  if (!std::filesystem::exists(::celltaxa::SharedPath("data"))) \
  GTEST_SKIP() << "no real data; set CELLTAXA_SHARED to its folder"

namespace celltaxa {

// A path below CELLTAXA_SHARED, which is ../shared by default.
std::filesystem::path SharedPath(const std::string& relative);

// The rows of a plain tab-separated file, keyed by its header.
std::vector<std::map<std::string, std::string>> ReadTsv(
    const std::filesystem::path& path);

std::string ReadFile(const std::filesystem::path& path);

// A new folder, which is removed with the object.
class ScratchDir {
 public:
  ScratchDir();
  ~ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // Writes a file in the folder, and returns its path.
  std::filesystem::path Write(const std::string& name,
                              const std::string& content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace celltaxa

#endif  // CELLTAXA_TESTS_SUPPORT_FILES_H_
