#include "base/diag.h"
#include "base/file.h"
#include "step/kinds.h"
#include "step/tools.h"

bool run_command(Step *step)
{
    if (!tool_run(step->command))
        return false;
    EACH (output, step->outputs)
        if (!file_exists(*output))
            return fail("%s did not write its output %s", step->command.items[0], *output) ||
                   hint("it runs in the description's folder; \"${build}/\" starts a path in the build "
                        "folder");
    return true;
}
