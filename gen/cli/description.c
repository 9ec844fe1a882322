// `cuninja init`, `import` and `schema`.
#include "adopt/import/import.h"
#include "adopt/import/starter.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "cli/options.h"
#include "model/project/keys.h"

#include <stdio.h>

// Another tool may have the usual build folder.
static const char *first_build_command(void)
{
    const bool is_taken = file_exists("build/CMakeCache.txt") || file_exists("build/meson-info");
    return is_taken ? "cuninja build -B build-cuninja" : "cuninja build";
}

bool command_init(const Options *options)
{
    const char *path = query_description(&options->query);
    if (!file_is_new(path))
        return false;
    if (!folder_enter(path_folder(path)))
        return false;
    const SourceScan found = scan_sources();
    EACH (what, found.left_out)
        note("left out %s", *what);
    if (!found.programs.count && !found.others.count)
        return fail("there is no%s CUDA, C++ or C source in or below %s",
                    found.left_out.count ? " other" : "", path_cwd()) ||
               hint("write one first, such as main.cu");
    if (!file_create(path_name(path), bytes_of(json_pretty(starter_description(found)))))
        return false;
    if (import_command_here())
        note("this project has a build already. For its real flags and targets, remove %s and run: %s",
             path_name(path), import_command_here());
    printf("wrote %s, a guess from the sources; try it with `%s`\n", path, first_build_command());
    return true;
}

bool command_import(const Options *options)
{
    const char *path = query_description(&options->query);
    Calls calls = {0};
    if (!file_is_new(path) || !trace_build(options->operands, &calls))
        return false;
    Imported imported = import_calls(calls, path_real(path_folder(path)));
    if (!imported.products.count)
        return fail("the build compiled nothing, so there is nothing to import") ||
               hint("clean it first, or pass -B to make or --clean-first to cmake --build, so that it builds "
                    "everything");
    if (!file_create(path, bytes_of(json_pretty(import_describe(&imported)))))
        return false;
    const StrList lost = list_unique(imported.lost);
    EACH (what, lost)
        note("not carried over: %s", *what);
    printf("wrote %s; try it with `%s`\n", path, first_build_command());
    return true;
}

bool command_schema(const Options *options)
{
    (void)options;
    fputs(schema_text(), stdout);
    return true;
}
