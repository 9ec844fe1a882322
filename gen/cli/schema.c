#include "project/schema.h"
#include "cli/options.h"

#include <stdio.h>

bool command_schema(const Options *options)
{
    (void)options;
    fputs(schema_text(), stdout);
    return true;
}
