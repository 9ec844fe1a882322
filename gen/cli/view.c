#include "cli/view.h"

#include "cli/options.h"
#include "inspect/view/code_map.h"
#include "inspect/view/view.h"

#include <stdio.h>

bool print_with_source(const Query *query, bool as_machine_code)
{
    OneFunction found;
    StrList listings = {0};
    if (!one_function_find(query, &found) || !listings_with_source(&found, as_machine_code, &listings))
        return false;
    fputs(list_join(listings, "\n"), stdout);
    return true;
}

bool command_view(const Options *options)
{
    const char *written = NULL;
    if (!view_write(&options->query, options->against, options->output, &written))
        return false;
    if (!options->output)
        puts(written);
    return true;
}
