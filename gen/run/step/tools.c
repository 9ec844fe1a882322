#include "run/step/tools.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "model/toolchain/names.h"
#include "model/unit/last_build.h"
#include "run/step/usage.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool step_is_verbose(const Run *run)
{
    const char *variable = run->backend ? run->backend->verbose_variable : NULL;
    return str_equal(environment_get("CUNINJA_VERBOSE"), "1") ||
           (variable && str_equal(environment_get(variable), "1"));
}

bool tool_run(StrList argv)
{
    return process_run(argv, NULL, OUTPUT_INHERIT).status == 0;
}

bool step_run_other(const Run *run, StrList arguments)
{
    const Layout *layout = &run->layout;
    StrList argv =
        LIST(program_self(), "step", "-B", layout->build, "-C", layout->root, "--stamp", NESTED_STEP);
    if (run->backend)
        ADD(&argv, "--for", run->backend->name);
    list_extend(&argv, arguments);
    return tool_run(argv);
}

const char *with_shown_paths(const char *text, StrList hidden_and_shown)
{
    for (size_t i = hidden_and_shown.count; i >= 2; i -= 2)
        text = str_replace(text, hidden_and_shown.items[i - 2], hidden_and_shown.items[i - 1]);
    return text;
}

ProcessResult tool_run_captured(StrList argv, StrList hidden_and_shown)
{
    ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    result.output = with_shown_paths(result.output, hidden_and_shown);
    fputs(result.output, stderr);
    return result;
}

StrList with_launcher(const Run *run, StrList argv)
{
    StrList launched = LIST(run->step.launcher);
    list_extend(&launched, argv);
    return launched;
}

const char *temporary_link(Run *run, const char *path, const char *name)
{
    if (!run->link_folder)
        run->link_folder = folder_make_temporary();
    if (!run->link_folder)
        return NULL;
    const char *link = path_join(run->link_folder, name);
    if (symlink(path_join(run->layout.root, path), link) == 0 || file_exists(link))
        return link;
    fail_system("cannot make a link to %s", path);
    return NULL;
}

bool link_hard_paths(Run *run, StrList paths, StrList *argv, StrList *hidden_and_shown)
{
    EACH (path, paths) {
        if (!strpbrk(*path, ",\"\\[]"))
            continue;
        const char *link = temporary_link(run, *path, str_concat(hash_name(*path), path_extension(*path)));
        if (!link)
            return false;
        EACH (word, *argv) {
            const bool is_value = str_ends(*word, str_concat("=", *path)) && !str_starts(*word, "--ident");
            if (is_value || str_equal(*word, *path))
                *word = str_concat(str_copy(*word, strlen(*word) - strlen(*path)), link);
        }
        ADD(hidden_and_shown, link, *path);
    }
    return true;
}

StrList step_own_files(const Step *step)
{
    StrList files = LIST(path_join(path_folder(step->outputs.items[0]), MODULE_ID_NAME));
    list_extend(&files, step->inputs);
    list_extend(&files, step->scratch);
    EACH (output, step->outputs)
        ADD(&files, *output, layout_temporary(*output));
    return files;
}

const char *step_key(const Run *run, StrList parts, StrList files)
{
    StrList all_parts = LIST(run->step.tools, hash_list(run->step.command));
    list_extend(&all_parts, parts);
    StrList all_files = list_copy(run->named);
    list_extend(&all_files, files);
    return tracker_key(&run->tracker, all_parts, all_files);
}

static bool temporary_differs(const char *output)
{
    const char *temporary = layout_temporary(output);
    Bytes content;
    if (file_info(temporary).size != file_info(output).size || !file_read(temporary, &content))
        return true;
    return !file_holds(output, content);
}

bool temporaries_install(StrList outputs, const char *tool)
{
    EACH (output, outputs)
        if (!file_exists(layout_temporary(*output)))
            return fail("%s reported success, but did not write %s", path_name(tool), *output);
    // The first comes last: Ninja takes a first output that is newer than its log as a sign of a broken-off
    // step.
    for (size_t i = outputs.count; i-- > 0;) {
        const char *output = outputs.items[i];
        if (!temporary_differs(output))
            continue;
        // A cache may have given it an old time.
        if (!file_rename(layout_temporary(output), output) || !file_touch(output))
            return false;
    }
    return true;
}

bool outputs_install(const Run *run, const char *tool)
{
    return temporaries_install(run->step.outputs, tool);
}

bool cubin_install(const Run *run, const char *tool)
{
    const char *cubin = run->step.outputs.items[0];
    if (temporary_differs(cubin) && !file_remove(listing_path(cubin)))
        return false;
    return last_build_note(&run->layout) && previous_cubin_keep(cubin) && outputs_install(run, tool);
}
