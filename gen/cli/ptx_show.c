// `cuninja ptx path`, `diff`, `show` and `edit`.
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "cli/options.h"
#include "cli/view.h"
#include "workspace/difference.h"
#include "workspace/one_function.h"
#include "workspace/ptx_commands.h"

#include <stdio.h>
#include <string.h>

bool command_ptx_path(const Options *options)
{
    StrList paths = {0};
    if (!selection_paths(&options->query, &paths))
        return false;
    EACH (path, paths)
        puts(*path);
    return true;
}

bool command_ptx_diff(const Options *options)
{
    PtxDifferences differences = {0};
    const bool ok = ptx_diff(&options->query, &differences);
    EACH (difference, differences) {
        if (difference->remark)
            puts(difference->remark);
        else if (!difference_print(difference->labels, difference->old, difference->new))
            return false;
    }
    return ok;
}

bool command_ptx_show(const Options *options)
{
    if (options->with_source)
        return print_with_source(&options->query, false);
    OneFunction found;
    if (!one_function_find(&options->query, &found))
        return false;
    EACH (occurrence, found.occurrences) {
        const Bytes text = line_trim(occurrence->item->text);
        if (occurrence > found.occurrences.items)
            putchar('\n');
        if (found.occurrences.count > 1)
            printf("// %s:%zu\n", occurrence->module->path, occurrence_line(occurrence));
        printf("%.*s\n", (int)text.size, text.data);
    }
    return found.is_current || fail_quietly();
}

// The variable holds a shell command, as it does for git.
static bool run_editor(const char *path, size_t line)
{
    const char *editor = str_or(environment_get("VISUAL"), str_or(environment_get("EDITOR"), "vi"));
    const char *name = path_name(str_copy(editor, strcspn(editor, " ")));
    const char *place = str_format("%s:%zu", path, line);
    StrList argv = LIST("/bin/sh", "-c", str_concat(editor, " \"$@\""), editor);
    if (str_among(name, "code code-insiders codium cursor"))
        ADD(&argv, "--wait", "--goto", place);
    else if (str_among(name, "subl zed"))
        ADD(&argv, "--wait", place);
    else
        ADD(&argv, str_format("+%zu", line), path);
    fflush(NULL);
    const int status = process_run(argv, NULL, OUTPUT_INHERIT).status;
    return !status || fail("the editor, %s, %s, so nothing was built", editor, process_ending(status)) ||
           hint("VISUAL or EDITOR names another");
}

bool command_ptx_edit(const Options *options)
{
    OneFunction found;
    if (!one_function_find(&options->query, &found))
        return false;
    const Occurrence *chosen = one_function_file(&found);
    const Workspace *workspace = &found.selection.workspace;
    FOLDER_VISIT(visit, workspace->start);
    if (!chosen || !visit.is_inside ||
        !run_editor(path_argument(chosen->module->path), occurrence_line(chosen)))
        return false;
    if (!workspace->folder.layout.kind.has_rules) {
        note("your next build takes the edit%s", found.is_current ? "" : ", once the error above is fixed");
        return true;
    }
    Options build = *options;
    build.operands = LIST("all", chosen->file.unit->target);
    return command_build(&build);
}
