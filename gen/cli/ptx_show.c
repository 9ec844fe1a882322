// `cuninja ptx show` and `edit`.
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "cli/options.h"
#include "workspace/one_function.h"

#include <stdio.h>
#include <string.h>

static size_t line_of(const Occurrence *occurrence)
{
    size_t line = 1;
    for (const char *c = occurrence->module->text.data; c < occurrence->item->text.data; c++)
        if (*c == '\n')
            line++;
    return line;
}

bool command_ptx_show(const Options *options)
{
    OneFunction found;
    if (!one_function_find(&options->query, &found))
        return false;
    EACH (occurrence, found.occurrences) {
        const Bytes text = line_trim(occurrence->item->text);
        if (occurrence > found.occurrences.items)
            putchar('\n');
        if (found.occurrences.count > 1)
            printf("// %s:%zu\n", occurrence->module->path, line_of(occurrence));
        printf("%.*s\n", (int)text.size, text.data);
    }
    return found.is_current || fail_quietly();
}

static const char *options_for(const OneFunction *found, const Occurrence *occurrence)
{
    const Selected *file = &occurrence->file;
    StrList words = {0};
    bool has_other_source = false;
    bool has_other_target = false;
    EACH (other, found->occurrences) {
        has_other_source = has_other_source || !str_equal(other->file.unit->source, file->unit->source);
        has_other_target = has_other_target || !str_equal(other->file.unit->target, file->unit->target);
    }
    if (has_other_source)
        ADD(&words, workspace_shown(&found->selection.workspace, file->unit->source));
    if (has_other_target)
        ADD(&words, "--target", file->unit->target);
    if (file->unit->variant)
        ADD(&words, "--variant", file->unit->variant);
    ADD(&words, "--arch", str_or(str_after(file->ptx.arch, "compute_"), file->ptx.arch));
    return shell_join(words);
}

static bool is_touched(const OneFunction *found, const Occurrence *occurrence)
{
    return !store_is_pristine(&found->selection.workspace.folder.layout, occurrence->file.ptx.path);
}

// An edit of the wrong one would seem to do nothing, so there is no guess, but for where the work has begun.
static const Occurrence *choose_file(const OneFunction *found)
{
    enum { MOST_CHOICES = 12 };
    const Occurrence *touched = NULL;
    size_t touched_count = 0;
    EACH (occurrence, found->occurrences) {
        if (found->occurrences.count == 1 || is_touched(found, occurrence)) {
            touched = occurrence;
            touched_count++;
        }
    }
    if (touched_count == 1)
        return touched;
    fail("%s is in %zu PTX files", ptx_item_title(found->occurrences.items->item), found->occurrences.count);
    for (size_t i = 0; i < found->occurrences.count && i < MOST_CHOICES; i++)
        hint("choose one with %s", options_for(found, &found->occurrences.items[i]));
    return NULL;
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
    const Occurrence *chosen = choose_file(&found);
    const Workspace *workspace = &found.selection.workspace;
    if (!chosen || !folder_enter(workspace->start) ||
        !run_editor(path_argument(chosen->module->path), line_of(chosen)))
        return false;
    if (workspace->is_wrapper) {
        note("your next build takes the edit%s", found.is_current ? "" : ", once the error above is settled");
        return true;
    }
    Options build = *options;
    build.operands = LIST("all", chosen->file.unit->target);
    return command_build(&build);
}
