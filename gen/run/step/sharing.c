#include "run/step/sharing.h"

#include "run/step/tools.h"

bool tool_run_shared(const Run *run, SharedTool tool)
{
    tool.step = &run->step;
    tool.start = run->tracker.start;
    tool.is_first_run = !run->tracker.last.command;
    tool.is_verbose = step_is_verbose(run);
    tool.lacks_memory = run->is_alone;
    tool.lender = run->lender;
    return share_run(&tool);
}
