#include "inspect/timing/baseline.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/changes/change.h"
#include "edits/guard/editable.h"
#include "edits/guard/guard.h"
#include "run/step/usage.h"

#define CREATE "--create="

typedef struct {
    const Layout *layout;
    const Unit *unit;
    const char *scratch;
    Map edited, compilers; // by each input of fatbinary, the file that stands for it
    Map functions;
    bool exports_edit; // another file may use an edited function or variable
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

static bool run_tool(StrList argv)
{
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return !result.status || fail("%s failed on the compiler's own code:\n%s", path_name(argv.items[0]),
                                  str_trim(result.output));
}

// The tools take no comma in a path, so all goes through the scratch folder.
static bool put(const Maker *maker, Map *side, const char *input, Bytes content)
{
    const char *copy = str_format("%s/%s%s", maker->scratch, hash_bytes(content), path_extension(input));
    map_put(side, input, copy);
    return file_write(copy, content);
}

// Kept, since the base stays while edits come and go.
static bool assemble_base(Maker *maker, const PtxasCall *call, const char *base)
{
    const char *kept =
        layout_in_state(maker->layout, str_concat("baseline/", layout_step_id(maker->layout, call->cubin)));
    const char *key =
        hash_list(LIST(hash_list(call->command), files_fingerprint(LIST(call->command.items[0])), base));
    const char *key_path = str_concat(kept, ".made");
    if (!str_equal(file_text(key_path), str_concat(key, hash_file(kept)))) {
        const char *output = path_join(maker->scratch, "base.cubin");
        StrList argv = list_copy(call->command);
        ADD(&argv, map_get(&maker->compilers, call->ptx), "-o", output);
        Bytes made;
        if (!run_tool(argv) || !file_load(output, &made) || !file_replace(kept, made) ||
            !file_replace(key_path, bytes_of(str_concat(key, hash_bytes(made)))))
            return false;
    }
    Bytes cubin;
    return file_load(kept, &cubin) && put(maker, &maker->compilers, call->cubin, cubin);
}

static bool refuse_unbuilt(const Maker *maker)
{
    return fail("the last build of %s lacks its present edits or pins", unit_label(maker->unit)) ||
           hint("run your build, then this command");
}

static bool add_cubin(Maker *maker, const PtxasCall *call, Bytes ptx, const char *base)
{
    Bytes cubin;
    if (!str_equal(usage_read(call->cubin).origin.ptx, hash_bytes(ptx)) || !file_read(call->cubin, &cubin))
        return refuse_unbuilt(maker);
    if (!put(maker, &maker->edited, call->cubin, cubin))
        return false;
    if (bytes_are(ptx, base))
        return put(maker, &maker->compilers, call->cubin, cubin);
    return assemble_base(maker, call, base);
}

static bool add_file(Maker *maker, const UnitFile *file)
{
    Editable editable;
    Merged merged;
    const bool ok = editable_open(maker->layout, file->path, false, &editable) &&
                    editable_describe(&editable, maker->unit) && editable_merge(&editable, &merged);
    store_close(&editable.store);
    if (!ok)
        return false;
    if (!editable.compiled || !str_equal(editable.compiled, editable.state.base) ||
        !str_equal(merged.result->text.data, editable.state.text))
        return refuse_unbuilt(maker);
    functions_affected(merged.result, merged.edited, &maker->functions);
    functions_affected(merged.result, merged.pinned, &maker->functions);
    EACH (item, merged.result->items)
        if (maker->unit->relocatable && item->name && !item->is_kernel &&
            (map_get(&maker->functions, item->name) || changes_find(merged.edited, item->key) ||
             changes_find(merged.pinned, item->key)))
            maker->exports_edit = true;
    if (!maker->unit->object)
        return true;
    Bytes ptx;
    if (!file_load(guard_usable_path(file->path), &ptx) || !put(maker, &maker->edited, file->path, ptx) ||
        !put(maker, &maker->compilers, file->path, bytes_of(editable.compiled)))
        return false;
    EACH (call, maker->unit->ptxas)
        if (str_equal(call->ptx, file->path) && !add_cubin(maker, call, ptx, editable.compiled))
            return false;
    return true;
}

static bool pack(const Maker *maker, const Map *side, Bytes *fatbin)
{
    const char *output = path_join(maker->scratch, "packed.fatbin");
    StrList argv = list_copy(maker->unit->fatbinary);
    EACH (word, argv) {
        if (str_starts(*word, CREATE))
            *word = str_concat(CREATE, output);
        for (size_t i = 0; i < side->capacity; i++)
            if (side->slots[i].key && str_ends(*word, str_concat("file=", side->slots[i].key)))
                *word = str_replace(*word, side->slots[i].key, side->slots[i].value);
    }
    return run_tool(argv) && file_load(output, fatbin);
}

static bool add_unit(Maker *maker, Swaps *swaps)
{
    const Unit *unit = maker->unit;
    if (unit->object && !unit->fatbinary.count)
        return refuse_unbuilt(maker);
    EACH (file, unit->ptx)
        if (!add_file(maker, file))
            return false;
    Swap swap = {.label = str_format("%s (target %s)", unit_label(unit), unit->target)};
    for (size_t i = 0; i < maker->functions.capacity; i++)
        ADD(&swap.functions, maker->functions.slots[i].key);
    if (!swap.functions.count)
        return true;
    swap.has_unknown_callers = maker->exports_edit;
    if (!unit->object)
        swap.why_not = "a program loads that file by itself";
    else if (!pack(maker, &maker->edited, &swap.edited) || !pack(maker, &maker->compilers, &swap.compilers))
        return false;
    PUSH(swaps, swap);
    return true;
}

bool baseline_add(const Layout *layout, Units units, const char *scratch, Swaps *swaps)
{
    Swaps relocatable = {0};
    const Units touched = baseline_touched(layout, units);
    EACH (unit, touched) {
        const bool is_linked_later = unit->relocatable && unit->object;
        if (!add_unit(&(Maker){layout, unit, .scratch = scratch}, is_linked_later ? &relocatable : swaps))
            return false;
    }
    return !relocatable.count || baseline_add_links(layout, units, relocatable, scratch, swaps);
}
