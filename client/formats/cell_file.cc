#include "client/formats/cell_file.h"

#include <utility>

#include "client/formats/errors.h"
#include "client/formats/hdf5/node.h"
#include "client/formats/readers.h"

namespace celltaxa {
namespace {

absl::StatusOr<std::unique_ptr<CellFile>> OpenUnnamed(
    const std::filesystem::path& path, const ReadOptions& options) {
  ASSIGN_OR_RETURN(const hdf5::Node root, hdf5::Node::OpenFile(path));
  ASSIGN_OR_RETURN(FileParts parts, ReadH5adParts(root, options));
  parts.info.paths = {path};
  return AssembleCellFile(path, std::move(parts), options);
}

}  // namespace

absl::StatusOr<std::unique_ptr<CellFile>> OpenCellFile(
    const std::filesystem::path& path, const ReadOptions& options) {
  auto file = OpenUnnamed(path, options);
  RETURN_IF_ERROR(WithContext(file.status(), path.native()));
  return file;
}

}  // namespace celltaxa
