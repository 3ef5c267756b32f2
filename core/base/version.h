#ifndef CELLTAXA_CORE_BASE_VERSION_H_
#define CELLTAXA_CORE_BASE_VERSION_H_

namespace celltaxa {

// Such as "0.1.0".
const char* ProductVersion();

}  // namespace celltaxa

#endif  // CELLTAXA_CORE_BASE_VERSION_H_
