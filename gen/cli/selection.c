#include "cli/selection.h"

#include "base/file.h"
#include "base/path.h"
#include "edits/editable.h"
#include "toolchain/names.h"

static bool is_named(const Unit *unit, const char *real)
{
    EACH (ptx, unit->ptx)
        if (str_equal(path_name(ptx->path), path_name(real)) && str_equal(path_real(ptx->path), real))
            return true;
    return unit->source && str_equal(path_real(unit->source), real);
}

static bool refuse_selection(const Workspace *workspace, const Options *options, const char *source,
                             const Unit *found)
{
    if (found && found->frozen)
        return fail("the PTX of %s cannot be edited: %s", source, found->frozen);
    StrList known = {0};
    if (found) {
        EACH (ptx, found->ptx)
            ADD(&known, ptx->arch);
        return fail("%s has no editable PTX%s%s", source, options->arch ? " for the architecture " : "",
                    options->arch ? options->arch : "") ||
               hint("it has: %s", known.count ? list_join(known, ", ") : "none");
    }
    EACH (unit, workspace->units)
        ADD(&known, unit->source);
    fail("%s is no CUDA source of %s%s", source,
         options->target ? str_format("target \"%s\"", options->target) : "this build",
         options->variant ? str_format(" with the variant \"%s\"", options->variant) : "");
    return !options->target && !options->variant && hint_nearest(list_unique(known), source);
}

static bool refuse_ambiguous(const char *source, Selection selection)
{
    StrList choices = {0};
    EACH (selected, selection) {
        const Unit *unit = selected->unit;
        list_add_unique(&choices,
                        str_format("--target %s%s%s", unit->target, unit->variant ? " --variant " : "",
                                   unit->variant ? unit->variant : ""));
    }
    return choices.count == 1 || fail("%s is compiled more than once", source) ||
           hint("choose one: %s", list_join(choices, "; "));
}

// Where a source has variants, --target alone means its plain compile.
static Selection without_variants(Selection selection)
{
    Selection plain = {0};
    EACH (selected, selection)
        if (!selected->unit->variant)
            PUSH(&plain, *selected);
    return plain.count ? plain : selection;
}

bool workspace_select(const Workspace *workspace, const Options *options, bool changing, Selection *selection)
{
    const char *source = options->operands.count ? options->operands.items[0] : NULL;
    const char *from_start = source ? path_join(workspace->start, source) : NULL;
    const char *real = source ? path_real(file_exists(from_start) ? from_start : source) : NULL;
    const Unit *found = NULL;
    StrList targets = {0};
    EACH (unit, workspace->units) {
        ADD(&targets, unit->target);
        if ((real && !is_named(unit, real)) ||
            (options->target && !str_equal(options->target, unit->target)) ||
            (options->variant && !str_equal(options->variant, unit->variant)))
            continue;
        found = unit;
        EACH (ptx, unit->ptx)
            if (arch_is_wanted(options, ptx->arch) &&
                (!real || !str_ends(real, ".ptx") || str_equal(path_name(real), path_name(ptx->path))))
                PUSH(selection, {unit, *ptx});
    }
    if (options->target && !list_has(targets, options->target))
        return fail("there is no target \"%s\" with CUDA sources", options->target) ||
               hint_nearest(list_unique(targets), options->target);
    if (source && !selection->count)
        return refuse_selection(workspace, options, source, found);
    if (changing && options->target)
        *selection = without_variants(*selection);
    return !changing || refuse_ambiguous(source, *selection);
}

static bool is_edited_or_pinned(const Layout *layout, const Selected *selected)
{
    if (file_exists(unit_pin_path(selected->unit, selected->ptx.arch)))
        return true;
    Editable editable;
    const bool readable = editable_open(layout, selected->ptx.path, false, &editable);
    store_close(&editable.store);
    return !readable || !str_equal(editable.text, editable.state.base);
}

bool workspace_refresh(const Workspace *workspace, Selection *selection)
{
    Selection kept = {0};
    StrList compiled = {0};
    EACH (selected, *selection) {
        if (!is_edited_or_pinned(&workspace->folder.layout, selected))
            continue;
        PUSH(&kept, *selected);
        ADD(&compiled, selected->unit->frozen ? NULL : compiled_ptx_path(selected->ptx.path));
    }
    *selection = kept;
    return workspace_build(workspace, compiled);
}
