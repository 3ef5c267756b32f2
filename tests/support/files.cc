#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/str_split.h"

namespace celltaxa {

namespace fs = std::filesystem;

fs::path SharedPath(const std::string& relative) {
  const char* folder = std::getenv("CELLTAXA_SHARED");
  return fs::absolute(folder != nullptr ? folder : "../shared") / relative;
}

std::vector<std::map<std::string, std::string>> ReadTsv(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  EXPECT_TRUE(std::getline(file, line)) << "cannot read " << path;
  const std::vector<std::string> header = absl::StrSplit(line, '\t');
  std::vector<std::map<std::string, std::string>> rows;
  while (std::getline(file, line)) {
    const std::vector<std::string> fields = absl::StrSplit(line, '\t');
    auto& row = rows.emplace_back();
    for (size_t i = 0; i < header.size(); ++i) row[header[i]] = fields.at(i);
  }
  return rows;
}

std::string ReadFile(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << "cannot read " << path;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

ScratchDir::ScratchDir() {
  std::string name = fs::temp_directory_path() / "celltaxa-test-XXXXXX";
  EXPECT_NE(mkdtemp(name.data()), nullptr);
  path_ = name;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchDir::Write(const std::string& name,
                           const std::string& content) const {
  fs::path path = path_ / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

}  // namespace celltaxa
