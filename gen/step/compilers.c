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

static bool compile(Step *step)
{
    StrList argv = with_launcher(step, step->command);
    const bool has_headers = !str_equal(step->depfile, "none");
    if (has_headers)
        depfile_request(step->outputs.items[0], &argv);
    return tool_run(argv) && (!has_headers || depfile_collect(step)) &&
           outputs_install(step, step->command.items[0]);
}

static const char *host_key(const Step *step, Digest digest)
{
    // A wrapper script can add -g where no flag shows it, so the object is asked too.
    Bytes object = {0};
    digest.places_matter |=
        flags_record_places(step->command) ||
        (file_read(step->outputs.items[0], &object) && bytes_contain(object, ".debug_line"));
    StrList files = LIST(path_join(path_folder(step->outputs.items[0]), WRAPPER_NAME));
    list_extend(&files, step->dependencies);
    return str_concat(digest_key(digest), key_of(step, step->command, files));
}

bool run_host(Step *step)
{
    Digest digest;
    if (!write_fatbin_wrapper(step) || !digest_files(step->inputs, &digest))
        return false;
    step->dependencies = remembered_dependencies(step);
    return outputs_are_current(step, host_key(step, digest)) ||
           (compile(step) && outputs_remember(step, host_key(step, digest)));
}

bool run_compile(Step *step)
{
    return guard_leftovers(step) && compile(step);
}
