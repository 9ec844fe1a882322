// `cuninja run`.
#include "base/diag.h"
#include "base/path.h"
#include "cli/options.h"
#include "workspace/building.h"

bool command_run(const Options *options)
{
    BuildFolder folder;
    BuiltTargets programs = {0};
    if (!building_prepare(options_gen_request(options), &folder) ||
        !building_choose(&folder.layout, WANT_PROGRAM, options->operands, &programs))
        return false;
    if (programs.count > 1)
        return fail("\"%s\" matches %zu programs", options->operands.items[0], programs.count) ||
               hint("name one, such as \"%s\"", programs.items[0].name);
    BackendRun build = options_backend_run(options, building_needs(programs));
    // Standard output is the program's.
    build.output = OUTPUT_TO_STDERR;
    if (!building_run(&folder, build))
        return false;
    StrList command = LIST(path_join(folder.layout.root, programs.items[0].output));
    list_extend(&command, options->command);
    return !process_become(&(ProcessSpec){command, .folder = folder.layout.start});
}
