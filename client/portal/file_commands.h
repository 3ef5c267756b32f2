// Runs a command of the command line on uploaded files.

#ifndef CELLTAXA_CLIENT_PORTAL_FILE_COMMANDS_H_
#define CELLTAXA_CLIENT_PORTAL_FILE_COMMANDS_H_

#include <string_view>

#include "client/portal/context.h"
#include "client/portal/replies.h"

namespace celltaxa {

inline constexpr std::string_view kFilesPath = "/files/";

// Answers POST /files/COMMAND?OPTION=VALUE, whose body is a form of files. They
// are removed when the reply has been sent.
absl::Status ServeFileCommand(PortalContext& portal, const Exchange& exchange);

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_PORTAL_FILE_COMMANDS_H_
