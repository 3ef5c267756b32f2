#ifndef CELLTAXA_CLIENT_CLI_COMMANDS_H_
#define CELLTAXA_CLIENT_CLI_COMMANDS_H_

#include "client/cli/command.h"

namespace celltaxa {

Command AnnotateCommand();
Command AttachCommand();
Command BackupCommand();
Command DiscoverCommand();
Command EvaluateCommand();
Command ExtendCommand();
Command InspectCommand();
Command JobsCommand();
Command ModelsCommand();
Command PortalCommand();
Command ReferencesCommand();
Command RestoreCommand();
Command SampleSizeCommand();
Command ServeCommand();
Command SetsCommand();
Command SimulateCommand();
Command TokensCommand();
Command TrainCommand();

}  // namespace celltaxa

#endif  // CELLTAXA_CLIENT_CLI_COMMANDS_H_
