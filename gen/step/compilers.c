#include "base/file.h"
#include "base/path.h"
#include "step/depfile.h"
#include "step/digest.h"
#include "step/guarded.h"
#include "step/kinds.h"
#include "step/skip.h"
#include "step/tools.h"
#include "toolchain/names.h"
#include "toolchain/quirks.h"

static bool compile(Run *run)
{
    StrList argv = with_launcher(run, run->step.command);
    const bool has_headers = run->step.kind != STEP_COMPILE || !run->step.compile.has_no_headers;
    if (has_headers)
        depfile_request(run->step.outputs.items[0], &argv);
    return tool_run(argv) && (!has_headers || depfile_collect(run)) &&
           outputs_install(run, run->step.command.items[0]);
}

static const char *host_key(const Run *run, Digest digest)
{
    // A wrapper script can add -g where no flag shows it, so the object is asked too.
    Bytes object = {0};
    digest.places_matter |=
        flags_record_places(run->step.command) ||
        (file_read(run->step.outputs.items[0], &object) && bytes_contain(object, ".debug_line"));
    StrList files = LIST(path_join(path_folder(run->step.outputs.items[0]), WRAPPER_NAME));
    list_extend(&files, run->dependencies);
    return str_concat(digest_key(digest), key_of(run, run->step.command, files));
}

bool run_host(Run *run)
{
    Digest digest;
    if (!write_fatbin_wrapper(run) || !digest_files(run->step.inputs, &digest))
        return false;
    run->dependencies = remembered_dependencies(run);
    return outputs_are_current(run, host_key(run, digest)) ||
           (compile(run) && outputs_remember(run, host_key(run, digest)));
}

bool run_compile(Run *run)
{
    return guard_leftovers(run) && compile(run);
}
