#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "step/depfile.h"
#include "step/digest.h"
#include "step/kinds.h"
#include "step/outputs.h"
#include "toolchain/names.h"
#include "toolchain/plan.h"

#include <string.h>

static bool digest_files(StrList sources, Digest *digest)
{
    *digest = (Digest){"", "", false};
    EACH (source, sources) {
        Bytes text;
        if (!file_read(*source, &text))
            return fail_system("cannot read %s", *source);
        const Digest next = digest_source(text);
        *digest = (Digest){str_concat(digest->exact, next.exact), str_concat(digest->tokens, next.tokens),
                           digest->places_matter || next.places_matter};
    }
    return true;
}

static const char *digest_key(Digest digest)
{
    return digest.places_matter ? digest.exact : digest.tokens;
}

// cicc writes file names into the stub's line markers without escaping them.
static bool mend_stub(const Step *step)
{
    const char *path = layout_draft(path_join(path_folder(step->outputs.items[0]), STUB_NAME));
    const char *text = str_ends(LAST(step->outputs), "/" STUB_NAME) ? file_text(path) : NULL;
    Buffer mended = {0};
    for (const char *rest = text; rest && *rest;) {
        const char *line = str_copy(rest, strcspn(rest, "\n"));
        const char *name = str_starts(line, "# ") && str_ends(line, "\"") ? strchr(line, '"') + 1 : "";
        rest += strlen(line) + (rest[strlen(line)] == '\n');
        buffer_add_bytes(&mended, line, strlen(line) - strlen(name));
        buffer_add_escaped(&mended, str_copy(name, strlen(name) - (*name != '\0')), "\"\\", '\\');
        buffer_add(&mended, *name ? "\"\n" : "\n");
    }
    return !text || file_write(path, buffer_bytes(&mended));
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Step *step)
{
    StrList preprocess = list_copy(step->command);
    depfile_request(step, &preprocess);
    Digest digest;
    if (!tool_run(preprocess) || !depfile_collect(step) ||
        !digest_files(LIST(argv_value(step->command, "-o")), &digest))
        return false;
    digest.places_matter |= flags_record_places(step->command) || flags_record_places(step->then);
    // -src-in-ptx copies the source, comments and all.
    const char *key = str_concat(
        digest_key(digest),
        key_of(step, step->then, list_has(step->then, "-show-src") ? step->dependencies : (StrList){0}));
    if (outputs_are_current(step, key))
        return true;
    return file_update(path_join(path_folder(step->outputs.items[0]), MODULE_ID_NAME),
                       bytes_of(step->module)) &&
           tool_run(with_launcher(step, step->then)) && mend_stub(step) &&
           outputs_install(step, step->then.items[0]) && outputs_remember(step, key);
}

static bool compile(Step *step)
{
    StrList argv = with_launcher(step, step->command);
    // PTX includes nothing, and nvcc writes no depfile for it.
    const bool has_headers = !step->inputs.count || !str_ends(step->inputs.items[0], ".ptx");
    if (has_headers)
        depfile_request(step, &argv);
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
