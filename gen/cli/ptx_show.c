#include "base/diag.h"
#include "cli/options.h"

bool command_ptx_show(const Options *options)
{
    (void)options;
    return fail("this command is not built yet");
}

bool command_ptx_edit(const Options *options)
{
    (void)options;
    return fail("this command is not built yet");
}
