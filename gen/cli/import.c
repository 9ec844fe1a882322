#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "cli/options.h"
#include "import/describe.h"

#include <stdio.h>

bool command_import(const Options *options)
{
    const char *path = options_description(options);
    Calls calls = {0};
    if (!file_is_new(path) || !trace_build(options->operands, &calls))
        return false;
    Imported imported = import_calls(calls, path_real(path_folder(path)));
    if (!imported.products.count)
        return fail("the build compiled nothing, so there is nothing to import") ||
               hint("clean it first, or pass -B to make, so that it builds everything");
    if (!file_create(path, bytes_of(json_pretty(import_describe(&imported)))))
        return false;
    const StrList lost = list_unique(imported.lost);
    EACH (what, lost)
        note("not carried over: %s", *what);
    printf("wrote %s; `cuninja build` builds it\n", path);
    return true;
}
