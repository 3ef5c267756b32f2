#include "client/portal/scratch.h"

#include <cstdlib>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/formats/errors.h"

namespace celltaxa {

absl::StatusOr<ScratchFolder> ScratchSpace::Take() {
  absl::Cleanup give_back = [this] { --taken_; };
  if (++taken_ > at_once_) {
    return kResourceExhausted(
        "TOO_MANY_UPLOADS",
        "the portal handles {} uploads at once; try again later", at_once_);
  }
  std::string path = std::filesystem::absolute(
      std::filesystem::temp_directory_path() / "celltaxa-upload-XXXXXX");
  if (mkdtemp(path.data()) == nullptr) return SystemError("store the upload");
  std::move(give_back).Cancel();
  return ScratchFolder(new std::filesystem::path(path),
                       [this](const std::filesystem::path* folder) {
                         std::error_code ignored;
                         std::filesystem::remove_all(*folder, ignored);
                         delete folder;
                         --taken_;
                       });
}

}  // namespace celltaxa
