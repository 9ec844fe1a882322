#include "cli/time_against.h"

#include "base/diag.h"

bool time_against_compiler(const Options *options)
{
    (void)options;
    return fail("'cuninja time --against' is not built yet");
}
