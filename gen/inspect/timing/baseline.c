#include "inspect/timing/baseline.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/guard/editable.h"
#include "edits/guard/guard.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"
#include "inspect/diff/gather.h"
#include "inspect/report/rows.h"
#include "inspect/sides/cubins.h"
#include "run/step/usage.h"

#define CREATE "--create="

typedef struct {
    const Layout *layout;
    Side side;
    SideCubins present, others;
    const char *scratch;
    KernelDiffs changed; // in their machine code; left empty for the compiler's side
} Sides;

typedef struct {
    const Sides *sides;
    const Unit *unit;
    Map yours, other; // by each input of fatbinary, the file that stands for it
    Map functions;
    Swap swap;
} Maker;

Units baseline_touched(const Layout *layout, Units units)
{
    Units touched = {0};
    EACH (unit, units) {
        bool is_touched = false;
        EACH (ptx, unit->ptx)
            if (!unit->frozen && file_exists(ptx->path) && !store_is_pristine(layout, ptx->path))
                is_touched = true;
        if (is_touched)
            PUSH(&touched, *unit);
    }
    return touched;
}

// The tools take no comma in a path, so all goes through the scratch folder.
static bool put(const Maker *maker, Map *side, const char *input, Bytes content)
{
    const char *copy =
        str_format("%s/%s%s", maker->sides->scratch, hash_bytes(content), path_extension(input));
    map_put(side, input, copy);
    return file_write(copy, content);
}

static bool refuse_unbuilt(const Maker *maker)
{
    return fail("the last build of %s lacks its present source, edits or pins", unit_label(maker->unit)) ||
           hint("run your build, then this command");
}

// NULL if that side lacks the cubin.
static const SideCubin *other_cubin(const Maker *maker, const PtxasCall *call)
{
    return side_counterpart(maker->sides->others, &(SideCubin){maker->unit, .arch = call->arch});
}

static bool add_cubin(Maker *maker, const PtxasCall *call, Bytes ptx)
{
    Bytes yours;
    Bytes other;
    if (!str_equal(usage_read(call->cubin).origin.ptx, hash_bytes(ptx)) || !file_read(call->cubin, &yours))
        return refuse_unbuilt(maker);
    const SideCubin *counterpart = other_cubin(maker, call);
    if (!counterpart) {
        maker->swap.why_not =
            str_format("%s has no code of it for %s", side_title(maker->sides->side), call->arch);
        return true;
    }
    return file_load(counterpart->cubin, &other) && put(maker, &maker->yours, call->cubin, yours) &&
           put(maker, &maker->other, call->cubin, other);
}

// NULL if it is not known, as for a revision's PTX of which no cubin is made.
static const char *other_text(const Maker *maker, const Editable *editable, const Merged *merged)
{
    if (maker->sides->side.kind == SIDE_COMPILER)
        return editable->compiled;
    if (maker->sides->side.kind == SIDE_PIN)
        return merged_text(merged, (Changes){0});
    EACH (call, maker->unit->ptxas) {
        const SideCubin *other = str_equal(call->ptx, editable->store.path) ? other_cubin(maker, call) : NULL;
        if (other && other->ptx)
            return file_text(other->ptx);
    }
    return NULL;
}

static Bytes heading_of(const PtxItem *kernel)
{
    return statements_split(kernel->text).statements.items->text;
}

// The program's host code is always yours, so it can launch only what it knows.
static void find_unmatched(Maker *maker, const PtxModule *other, Changes changes)
{
    EACH (change, changes) {
        const PtxItem *old = ptx_find(other, change->key);
        if (change_is_kernel(change) && (!old || !tokens_equal(heading_of(old), heading_of(change->item))))
            ADD(&maker->swap.unmatched, change->item->name);
    }
}

static void find_changes(Maker *maker, const PtxModule *other, const PtxModule *yours)
{
    const Changes changes = changes_between(other, yours);
    functions_affected(yours, changes, &maker->functions);
    if (maker->sides->side.kind == SIDE_REVISION)
        find_unmatched(maker, other, changes);
    EACH (item, yours->items)
        if (maker->unit->relocatable && item->name && !item->is_kernel &&
            (map_get(&maker->functions, item->name) || changes_find(changes, item->key)))
            maker->swap.has_unknown_callers = true;
}

static bool add_file(Maker *maker, const UnitFile *file)
{
    Editable editable;
    Merged merged;
    if (!editable_load(maker->sides->layout, file->path, maker->unit, &editable, &merged))
        return false;
    if (!editable.compiled || !str_equal(editable.compiled, editable.state.base) ||
        !str_equal(merged.result->text.data, editable.state.text))
        return refuse_unbuilt(maker);
    Bytes ptx;
    if (!file_load(guard_usable_path(file->path), &ptx))
        return false;
    // Without a cubin, it runs only on a GPU that the build has no code for. verify says so there.
    const char *text = str_or(other_text(maker, &editable, &merged), ptx.data);
    const PtxModule *other = ptx_parse(file->path, text);
    if (!other)
        return false;
    find_changes(maker, other, merged.result);
    if (!maker->unit->object)
        return true;
    if (!put(maker, &maker->yours, file->path, ptx) ||
        !put(maker, &maker->other, file->path, bytes_of(with_ascii_comments(text))))
        return false;
    EACH (call, maker->unit->ptxas)
        if (str_equal(call->ptx, file->path) && !add_cubin(maker, call, ptx))
            return false;
    return true;
}

static bool pack(const Maker *maker, const Map *side, Bytes *fatbin)
{
    const char *output = path_join(maker->sides->scratch, "packed.fatbin");
    StrList argv = list_copy(maker->unit->fatbinary);
    EACH (word, argv) {
        if (str_starts(*word, CREATE))
            *word = str_concat(CREATE, output);
        for (size_t i = 0; i < side->capacity; i++)
            if (side->slots[i].key && str_ends(*word, str_concat("file=", side->slots[i].key)))
                *word = str_replace(*word, side->slots[i].key, side->slots[i].value);
    }
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("%s fails on %s:\n%s", path_name(argv.items[0]), unit_label(maker->unit),
                    str_trim(result.output));
    return file_load(output, fatbin);
}

static bool is_of_unit(const SideKernel *kernel, const Unit *unit)
{
    return str_equal(unit_identity(kernel->image->origin->unit), unit_identity(unit));
}

// cicc's PTX for one source may vary, so for a revision the machine code decides.
static StrList changed_functions(const Maker *maker)
{
    StrList names = {0};
    if (maker->sides->side.kind != SIDE_REVISION) {
        for (size_t i = 0; i < maker->functions.capacity; i++)
            ADD(&names, maker->functions.slots[i].key);
        return names;
    }
    EACH (diff, maker->sides->changed)
        if (is_of_unit(diff->after, maker->unit))
            ADD(&names, diff->after->symbol);
    return names;
}

static bool add_unit(Maker *maker, Swaps *swaps, Swaps *relocatable)
{
    const Unit *unit = maker->unit;
    Swap *swap = &maker->swap;
    swap->label = str_format("%s (target %s)", unit_label(unit), unit->target);
    if (unit->object && unit->source && !unit->frozen && !unit->fatbinary.count)
        return refuse_unbuilt(maker);
    EACH (file, unit->ptx)
        if (!unit->frozen && !add_file(maker, file))
            return false;
    swap->functions = changed_functions(maker);
    if (!swap->functions.count && !swap->has_unknown_callers)
        return true;
    if (!unit->source || unit->frozen)
        swap->why_not = str_or(unit->frozen, "it is built with link-time optimisation");
    else if (!unit->object)
        swap->why_not = "a program loads that file by itself";
    if (!swap->why_not &&
        (!pack(maker, &maker->yours, &swap->yours) || !pack(maker, &maker->other, &swap->other)))
        return false;
    Swaps *list = unit->relocatable && !swap->why_not ? relocatable : swaps;
    PUSH(list, *swap);
    return true;
}

static bool kernels_in(SideCubins cubins, SideKernels *kernels)
{
    CodeImages images = {0};
    EACH (cubin, cubins) {
        PUSH(&images, NULL);
        if (!image_of_cubin(cubin, &LAST(images)))
            return false;
    }
    *kernels = kernels_of(images);
    return true;
}

static bool find_changed(Sides *sides)
{
    SideKernels before;
    SideKernels after;
    if (!kernels_in(sides->others, &before) || !kernels_in(sides->present, &after))
        return false;
    const KernelDiffs diffs = kernels_diff(before, after);
    EACH (diff, diffs)
        if (diff->after && diff->change != KERNEL_SAME)
            PUSH(&sides->changed, *diff);
    return true;
}

static bool differs_from_revision(const Sides *sides, const Unit *unit)
{
    EACH (cubin, sides->present) {
        if (!str_equal(unit_identity(cubin->unit), unit_identity(unit)))
            continue;
        const SideCubin *other = side_counterpart(sides->others, cubin);
        if (!other || !str_equal(hash_file(other->cubin), hash_file(cubin->cubin)))
            return true;
    }
    return false;
}

// Gives the units that may differ.
static bool open_sides(const Workspace *workspace, Sides *sides, Units *units)
{
    SideScope scope = {workspace, .units = workspace->units};
    if (sides->side.kind != SIDE_REVISION) {
        *units = scope.units = baseline_touched(sides->layout, workspace->units);
        sides->present = cubins_list(&scope);
        return side_other(&scope, sides->side, sides->present, &sides->others);
    }
    if (!side_present(&scope, &sides->present) ||
        !side_other(&scope, sides->side, sides->present, &sides->others))
        return false;
    EACH (unit, workspace->units) {
        if (unit->source && !unit->cubins.count && !unit->frozen)
            note("%s is left out: it is built only to PTX", unit_label(unit));
        if (differs_from_revision(sides, unit))
            PUSH(units, *unit);
    }
    return find_changed(sides);
}

static StrList callers_of_changes(const Workspace *workspace, const Sides *sides)
{
    StrList symbols = {0};
    EACH (diff, sides->changed)
        ADD(&symbols, diff->after->symbol);
    if (sides->side.kind == SIDE_REVISION)
        return symbols;
    const ReportRows rows = report_rows(sides->layout, workspace->units);
    EACH (row, rows)
        if (row->is_edited || (row->is_pinned && sides->side.kind == SIDE_COMPILER))
            ADD(&symbols, row->symbol);
    return symbols;
}

bool baseline_add(const Workspace *workspace, Side side, const char *scratch, Swaps *swaps)
{
    Sides sides = {&workspace->folder.layout, side, .scratch = scratch};
    Units units = {0};
    Swaps relocatable = {0};
    if (!open_sides(workspace, &sides, &units))
        return false;
    EACH (unit, units)
        if (!add_unit(&(Maker){&sides, .unit = unit}, swaps, &relocatable))
            return false;
    return !relocatable.count ||
           baseline_add_links(workspace, relocatable, callers_of_changes(workspace, &sides), scratch, swaps);
}
