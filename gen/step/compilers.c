#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "step/depfile.h"
#include "step/digest.h"
#include "step/kinds.h"
#include "step/outputs.h"
#include "toolchain/names.h"
#include "toolchain/plan.h"

// What `sources` amount to for a compiler with these flags.
static bool summarize(StrList sources, bool places_matter, const char **summary)
{
    StrList exact = LIST("exact");
    StrList tokens = {0};
    EACH (source, sources) {
        Bytes text;
        if (!file_read(*source, &text))
            return fail_system("cannot read %s", *source);
        const Digest digest = digest_source(text);
        places_matter |= digest.places_matter;
        ADD(&exact, digest.exact);
        ADD(&tokens, digest.tokens);
    }
    *summary = hash_list(places_matter ? exact : tokens);
    return true;
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Step *step)
{
    StrList preprocess = list_copy(step->command);
    depfile_request(step, &preprocess);
    const char *summary = NULL;
    if (!tool_run(preprocess) || !depfile_collect(step) ||
        !summarize(LIST(argv_value(step->command, "-o")),
                   flags_record_places(step->command) || flags_record_places(step->then), &summary))
        return false;
    // -src-in-ptx copies the source, comments and all.
    const char *key =
        str_concat(summary, key_of(step, step->then,
                                   list_has(step->then, "-show-src") ? step->dependencies : (StrList){0}));
    if (outputs_are_current(step, key))
        return true;
    return file_update(path_join(path_folder(step->outputs.items[0]), MODULE_ID_NAME),
                       bytes_of(step->module)) &&
           tool_run(with_launcher(step, step->then)) && outputs_install(step, step->then.items[0]) &&
           outputs_remember(step, key);
}

static bool compile(Step *step)
{
    StrList argv = with_launcher(step, step->command);
    depfile_request(step, &argv);
    return tool_run(argv) && depfile_collect(step) && outputs_install(step, step->command.items[0]);
}

static const char *host_key(const Step *step, const char *summary)
{
    StrList files = LIST(path_join(path_folder(step->outputs.items[0]), WRAPPER_NAME));
    list_extend(&files, step->dependencies);
    return str_concat(summary, key_of(step, step->command, files));
}

bool run_host(Step *step)
{
    const char *summary = NULL;
    if (!write_fatbin_wrapper(step) || !summarize(step->inputs, flags_record_places(step->command), &summary))
        return false;
    step->dependencies = remembered_dependencies(step);
    return outputs_are_current(step, host_key(step, summary)) ||
           (compile(step) && outputs_remember(step, host_key(step, summary)));
}

bool run_compile(Step *step)
{
    return guard_leftovers(step) && compile(step);
}
