#include "core/base/version.h"

namespace celltaxa {

const char* ProductVersion() { return CELLTAXA_VERSION; }

}  // namespace celltaxa
