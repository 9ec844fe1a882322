// `cuninja ptx path`, `status` and `diff`.
#include "base/file.h"
#include "base/process.h"
#include "base/program.h"
#include "cli/selection.h"
#include "cli/workspace.h"
#include "edits/editable.h"
#include "project/files.h"

#include <stdio.h>
#include <unistd.h>

bool command_ptx_path(const Options *options)
{
    Workspace workspace;
    Selection selection = {0};
    if (!workspace_open(options, true, &workspace) ||
        !workspace_select(&workspace, options, false, &selection))
        return false;
    StrList paths = {0};
    StrList missing = {0};
    EACH (selected, selection) {
        ADD(&paths, selected->unit->frozen ? NULL : selected->ptx.path);
        ADD(&missing, selected->unit->frozen || file_exists(selected->ptx.path) ? NULL : selected->ptx.path);
    }
    if (!paths.count)
        return fail("the PTX of %s cannot be edited: %s", options->operands.items[0],
                    selection.items->unit->frozen);
    if (!workspace_build(&workspace, missing))
        return false;
    EACH (path, paths)
        puts(workspace_shown(&workspace, *path));
    return true;
}

static bool inspect(const Workspace *workspace, const Selected *selected, Editable *editable, Merged *merged)
{
    const bool ok = editable_open(&workspace->folder.layout, selected->ptx.path, false, editable) &&
                    editable_describe(editable) && editable_merge(editable, false, merged);
    store_close(&editable->store);
    return ok;
}

static bool open_touched(const Options *options, Workspace *workspace, Selection *selection)
{
    return workspace_open(options, true, workspace) &&
           workspace_select(workspace, options, false, selection) && workspace_refresh(workspace, selection);
}

static size_t print_states(const Editable *editable, const char *state, Changes changes, const char *remark)
{
    const StrList titles = changes_titles(changes);
    EACH (title, titles)
        printf("%-11s %s (target %s): %s%s%s\n", state, editable_label(editable), editable->unit.target,
               *title, remark ? " -- " : "", remark ? remark : "");
    return titles.count;
}

static size_t print_unused_pins(const Workspace *workspace)
{
    Map used = {0};
    EACH (unit, workspace->units)
        EACH (ptx, unit->ptx)
            map_add(&used, unit_pin_path(unit, ptx->arch));
    const StrList pins = glob_pins();
    size_t count = 0;
    EACH (pin, pins)
        if (!map_get(&used, *pin))
            count += printf("%-11s %s -- this build has no such target, source or architecture\n",
                            "unused pin", workspace_shown(workspace, *pin)) > 0;
    return count;
}

bool command_ptx_status(const Options *options)
{
    Workspace workspace;
    Selection selection = {0};
    if (!open_touched(options, &workspace, &selection))
        return false;
    size_t unpinned = 0;
    size_t stale = 0;
    size_t others = 0;
    EACH (selected, selection) {
        Editable editable;
        Merged merged;
        if (!inspect(&workspace, selected, &editable, &merged))
            return false;
        const char *frozen = editable.unit.frozen;
        unpinned += print_states(&editable, "edited", merged.edited, frozen);
        unpinned += print_states(&editable, "edited", merged.reverted,
                                 "back to the compiler's code, which beats the pin");
        unpinned += print_states(&editable, "stale edit", merged.stale_edits,
                                 frozen ? frozen : editable_stale_cause(&editable, &merged, false));
        *(frozen ? &stale : &others) +=
            print_states(&editable, "pinned", merged.pinned, frozen ? frozen : "in use");
        if (merged.stale_pins.count)
            stale += print_states(&editable, "stale pin", merged.stale_pins,
                                  frozen ? frozen : editable_stale_cause(&editable, &merged, true));
        others += print_states(&editable, "skipped pin", merged.skipped,
                               str_format("made under the options %s", editable.pin.options));
        if (!editable.pin_text && file_exists(editable.pin_path))
            others += printf("%-11s %s -- pins=false\n", "skipped pin",
                             workspace_shown(&workspace, editable.pin_path)) > 0;
    }
    if (!options->operands.count && !options->target && !options->arch)
        others += print_unused_pins(&workspace);
    if (!unpinned && !stale && !others)
        note("no hand edits, and no pins");
    fflush(stdout);
    return !options->check || (!unpinned && !stale) ||
           fail("unpinned edits: %zu, stale pins: %zu", unpinned, stale) ||
           hint("`cuninja ptx pin`, `reset`, `keep` and `unpin` settle them");
}

static bool print_difference(const Editable *editable, const char *title, StrList labels, StrList texts)
{
    StrList argv = LIST("diff", "-u");
    StrList paths = {0};
    for (size_t i = 0; i < texts.count; i++) {
        ADD(&paths, layout_in_state(editable->store.layout, str_format("diff-%d-%zu", (int)getpid(), i)));
        ADD(&argv, "--label", str_format("%s: %s (%s)", editable_label(editable), title, labels.items[i]));
        if (!file_write(LAST(paths), bytes_of(texts.items[i])))
            return false;
    }
    ADD(&argv, isatty(STDOUT_FILENO) && !environment_get("NO_COLOR") ? "--color" : NULL);
    list_extend(&argv, paths);
    const int status = process_run(argv, NULL, OUTPUT_INHERIT).status;
    EACH (path, paths)
        unlink(*path);
    return status <= 1;
}

// `old_base` is what a stale edit was made on, if that is known.
static bool print_changes(const Editable *editable, const char *kind, Changes changes,
                          const PtxModule *compiled, const PtxModule *old_base)
{
    EACH (change, changes) {
        const char *now = item_for_reading(compiled, ptx_find(compiled, change->key), "");
        const char *then = old_base ? item_for_reading(old_base, ptx_find(old_base, change->key), "") : now;
        const char *edit = item_for_reading(change->module, change->item, change->comment);
        if (!print_difference(editable, change->title, LIST(old_base ? "compiler, before" : "compiler", kind),
                              LIST(then, edit)))
            return false;
        if (old_base && !print_difference(editable, change->title, LIST("compiler, before", "compiler, now"),
                                          LIST(item_with_data(old_base, change->key),
                                               item_with_data(compiled, change->key))))
            return false;
    }
    return true;
}

bool command_ptx_diff(const Options *options)
{
    Workspace workspace;
    Selection selection = {0};
    if (!open_touched(options, &workspace, &selection))
        return false;
    EACH (selected, selection) {
        Editable editable;
        Merged merged;
        if (!inspect(&workspace, selected, &editable, &merged) ||
            !print_changes(&editable, "hand edit", merged.edited, merged.compiled, NULL) ||
            !print_changes(&editable, "stale hand edit", merged.stale_edits, merged.compiled, merged.base) ||
            !print_changes(&editable, "pin", merged.pinned, merged.compiled, NULL) ||
            !print_changes(&editable, "stale pin", merged.stale_pins, merged.compiled, NULL) ||
            !print_changes(&editable, "skipped pin", merged.skipped, merged.compiled, NULL))
            return false;
    }
    return true;
}
