// One reader for each format.

#ifndef CELLTAXA_CLIENT_FORMATS_READERS_H_
#define CELLTAXA_CLIENT_FORMATS_READERS_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "client/formats/cell_file.h"
#include "client/formats/file_parts.h"

namespace celltaxa {
namespace hdf5 {
class Node;
}  // namespace hdf5

absl::StatusOr<FileParts> ReadH5adParts(const hdf5::Node& root,
                                        const ReadOptions& options);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_FORMATS_READERS_H_
