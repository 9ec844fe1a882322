#include "workspace/one_function.h"

#include "base/file.h"
#include "base/shell.h"
#include "edits/guard/guard.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/token.h"

static bool guard_file(const Selection *selection, Editable *editable, void *context)
{
    (void)selection;
    (void)context;
    return guard_open_file(editable);
}

static bool bring_up_to_date(const Selection *selection)
{
    if (!selection->workspace.folder.layout.kind.has_rules)
        return selection_refresh(selection) && selection_each(selection, guard_file, NULL);
    StrList paths = {0};
    EACH (selected, selection->files)
        ADD(&paths, selected->ptx.path);
    return workspace_build(&selection->workspace, paths);
}

// Only these are built, so that one kernel does not cost the whole project. False if there are none.
static bool keep_files_with_kernel(Selection *selection)
{
    if (!selection->query->kernel || !selection_match_kernel(selection, (Orphans){0}))
        return false;
    Selection narrowed = *selection;
    narrowed.files = (SelectedFiles){0};
    EACH (selected, selection->files) {
        // A file that is not made yet may have a better match.
        if (!file_exists(selected->ptx.path) || selection_has_kernel(selection, selected))
            PUSH(&narrowed.files, *selected);
    }
    if (narrowed.files.count)
        *selection = narrowed;
    return narrowed.files.count;
}

static bool add_occurrences(OneFunction *found, const Selected *selected)
{
    const Selection *selection = &found->selection;
    const char *text = file_text(selected->ptx.path);
    if (!text || !selection_has_kernel(selection, selected))
        return true;
    const PtxModule *module =
        ptx_parse(workspace_shown(&selection->workspace, selected->ptx.path), text_from_any_editor(text));
    if (!module)
        return false;
    EACH (item, module->items) {
        const bool is_candidate =
            item->kind == ITEM_FUNCTION && (item->is_kernel || selection->query->kernel);
        if (is_candidate && selection_chooses(selection, item->name))
            PUSH(&found->occurrences, {*selected, module, item});
    }
    return true;
}

// A static function has another symbol in each target, and the same title.
static bool check_unambiguous(const OneFunction *found)
{
    enum { MOST_CHOICES = 30, NAME_WIDTH = 64 };
    StrList titles = {0};
    StrList symbols = {0};
    Map seen = {0};
    EACH (occurrence, found->occurrences) {
        if (map_add(&seen, ptx_item_title(occurrence->item))) {
            ADD(&titles, ptx_item_title(occurrence->item));
            ADD(&symbols, occurrence->item->name);
        }
    }
    if (titles.count <= 1)
        return true;
    const Query *query = found->selection.query;
    Buffer choices = {0};
    const StrList names = short_names(titles, NAME_WIDTH);
    for (size_t i = 0; i < names.count && i < MOST_CHOICES; i++)
        buffer_format(&choices, "\n  %s", names.items[i]);
    if (names.count > MOST_CHOICES)
        buffer_format(&choices, "\n  and %zu more", names.count - MOST_CHOICES);
    if (query->kernel)
        fail("\"%s\" fits %zu functions:%s", query->kernel, names.count, buffer_text(&choices));
    else
        fail("%s has %zu kernels:%s", query->source, names.count, buffer_text(&choices));
    return hint("choose one by any part of its name that no other has, as with --kernel %s",
                shell_quote(distinct_name(symbols.items[0], symbols)));
}

bool one_function_find(const Query *query, OneFunction *found)
{
    *found = (OneFunction){0};
    Selection *selection = &found->selection;
    if (!selection_open(query, selection) || !selection_require(selection) ||
        !selection_drop_frozen(selection))
        return false;
    selection_drop_dead_outputs(selection);
    const Selection all = *selection;
    const bool is_narrowed = keep_files_with_kernel(selection);
    found->is_current = bring_up_to_date(selection);
    // It may have moved to another file.
    if (found->is_current && is_narrowed && !keep_files_with_kernel(selection)) {
        *selection = all;
        found->is_current = bring_up_to_date(selection);
    }
    if (!found->is_current)
        error_print();
    if (!selection_match_kernel(selection, (Orphans){0})) {
        // The failed build is the cause, and has been reported.
        if (!found->is_current)
            fail_quietly();
        return false;
    }
    EACH (selected, selection->files)
        if (!add_occurrences(found, selected))
            return false;
    if (found->occurrences.count)
        return check_unambiguous(found);
    if (!found->is_current)
        return fail_quietly();
    if (query->kernel)
        return fail("\"%s\" names no function with a body", query->kernel);
    return fail("%s defines no kernel", query->source) || hint("--kernel names any other function");
}

const char *occurrence_label(const Occurrence *occurrence)
{
    const Unit *unit = occurrence->file.unit;
    return str_format("%s: %s", unit->target, unit_label(unit));
}

size_t occurrence_line(const Occurrence *occurrence)
{
    size_t line = 1;
    for (const char *c = occurrence->module->text.data; c < occurrence->item->text.data; c++)
        if (*c == '\n')
            line++;
    return line;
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
const Occurrence *one_function_file(const OneFunction *found)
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
