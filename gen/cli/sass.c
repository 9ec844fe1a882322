#include "base/diag.h"
#include "cli/options.h"

bool command_sass(const Options *options)
{
    (void)options;
    return fail("this command is not built yet");
}
