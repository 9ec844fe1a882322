#include "base/identity.h"
#include "base/path.h"
#include "cli/options.h"
#include "edits/in_use.h"
#include "folder/backend.h"
#include "folder/generate.h"

bool command_build(const Options *options)
{
    const GenRequest request = options_gen_request(options);
    // A file may be named from here as well as from the build folder.
    StrList targets = list_copy(options->operands);
    EACH (target, targets) {
        const char *inside = path_below(path_real(*target), path_real(request.build));
        *target = inside && !str_equal(inside, ".") && !str_equal(path_cwd(), path_real(request.build))
                      ? inside
                      : *target;
    }
    BuildFolder folder;
    build_id_start();
    return generate(&request, GEN_IF_NEEDED, &folder) &&
           backend_run(&folder, (BackendRun){targets, options->jobs, options->verbose, OUTPUT_INHERIT}) &&
           in_use_announce(&folder.layout, (StrList){0});
}
