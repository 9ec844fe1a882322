#include "base/diag.h"
#include "base/file.h"
#include "step/kinds.h"
#include "step/tools.h"

bool run_command(Run *run)
{
    if (!tool_run(run->step.command))
        return false;
    EACH (output, run->step.outputs)
        if (!file_exists(*output))
            return fail("%s did not write its output %s", run->step.command.items[0], *output) ||
                   hint("it runs in the description's folder; \"${build}/\" starts a path in the build "
                        "folder");
    return true;
}
