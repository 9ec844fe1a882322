#include "run/step/sharing.h"

#include "run/step/tools.h"

bool tool_run_shared(const Run *run, SharedKind kind, StrList argv, const char *launcher)
{
    return share_run(&(SharedTool){.kind = kind,
                                   .step = &run->step,
                                   .argv = argv,
                                   .launcher = launcher,
                                   .start = run->tracker.start,
                                   .is_first_run = !run->tracker.last.command,
                                   .is_verbose = step_is_verbose(run),
                                   .lacks_memory = run->is_alone});
}
