#include "inspect/sass/machine_code.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/changes/change.h"
#include "inspect/sass/disassembler.h"
#include "run/step/usage.h"

typedef struct {
    const Occurrence *occurrence;
    const PtxasCall *call;
    const char *folder; // a temporary one
    SassMode mode;
} Subject;

// The other kernels of a whole program have no bearing on this one's code, and may take long.
static bool assemble(const Subject *subject, Bytes ptx, const char *cubin, const char **said)
{
    const Occurrence *occurrence = subject->occurrence;
    const char *input = path_join(subject->folder, "input.ptx");
    StrList argv = list_copy(subject->call->command);
    if (occurrence->item->is_kernel && !occurrence->file.unit->relocatable)
        ADD(&argv, "--entry", occurrence->item->name);
    ADD(&argv, "-v", input, "-o", cubin);
    if (!file_write(input, ptx))
        return false;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    *said = result.output;
    return !result.status || fail("ptxas refuses the code:\n%s",
                                  str_trim(str_replace(result.output, input, occurrence->module->path)));
}

static bool disassemble(const Subject *subject, const char *cubin, StrList *lines)
{
    const PtxItem *item = subject->occurrence->item;
    Bytes content;
    SassListing listing;
    if (!file_load(cubin, &content) ||
        !disassemble_function(subject->call->toolkit, content, item->name, &listing))
        return false;
    *lines = listing.lines;
    return lines->count || fail("%s has no machine code of its own", ptx_item_title(item)) ||
           hint("without \"rdc\", a device function is part of each kernel that calls it: name one of those");
}

static bool make_code(const Subject *subject, Bytes ptx, MachineCode *code)
{
    const char *cubin = path_join(subject->folder, "output.cubin");
    const char *said = "";
    Bytes content;
    if (!assemble(subject, ptx, cubin, &said) || !disassemble(subject, cubin, &code->lines) ||
        !file_load(cubin, &content))
        return false;
    CubinUsage usage = cubin_usage(content, MADE_BY_PTXAS);
    cubin_add_spills(&usage, said);
    const FunctionUsage *own = usage_find(&usage, subject->occurrence->item->name);
    if (own)
        code->usage = *own;
    return own || fail("cannot read the cubin that ptxas has made");
}

static bool list_code(const Subject *subject, SassRow *row)
{
    const Bytes ptx = subject->occurrence->module->text;
    const CubinOrigin origin = usage_read(subject->call->cubin).origin;
    row->kind = SASS_LISTING;
    if (str_equal(origin.ptx, hash_bytes(ptx)) && str_equal(origin.cubin, hash_file(subject->call->cubin)))
        return disassemble(subject, subject->call->cubin, &row->now.lines);
    return make_code(subject, ptx, &row->now);
}

static bool classify(SassRow *row, bool counts_registers)
{
    if (!code_change_find(row->before.lines, row->now.lines, counts_registers, &row->lines))
        return false;
    if (str_equal(row->before.usage.code, row->now.usage.code))
        row->kind = SASS_SAME;
    else if (!row->lines.changed && !row->lines.renumbered)
        row->kind = SASS_SAME_INSTRUCTIONS;
    else
        row->kind = SASS_DIFFERENT;
    return true;
}

static bool compare_code(const Layout *layout, const Subject *subject, SassRow *row)
{
    const Occurrence *occurrence = subject->occurrence;
    Editable editable;
    Merged merged;
    const bool ok = editable_open(layout, occurrence->file.ptx.path, false, &editable) &&
                    editable_describe(&editable, occurrence->file.unit) && editable_merge(&editable, &merged);
    store_close(&editable.store);
    if (!ok)
        return false;
    Map affected = {0};
    functions_affected(occurrence->module, merged.edited, &affected);
    row->change = map_get(&affected, occurrence->item->name) ? "edited" : "pinned";
    functions_affected(occurrence->module, merged.pinned, &affected);
    if (!map_get(&affected, occurrence->item->name)) {
        row->kind = SASS_UNTOUCHED;
        return true;
    }
    if (!ptx_find(merged.compiled, occurrence->item->key))
        return list_code(subject, row);
    return make_code(subject, occurrence->module->text, &row->now) &&
           make_code(subject, bytes_of(editable.compiled), &row->before) &&
           classify(row, subject->mode == SASS_DIFF_WITH_REGISTERS);
}

static bool add_rows(const OneFunction *found, SassMode mode, const char *folder, SassRows *rows)
{
    const Workspace *workspace = &found->selection.workspace;
    EACH (occurrence, found->occurrences) {
        if (!found->is_current && !workspace_has_built(workspace, occurrence->file.ptx.path))
            continue;
        EACH (call, occurrence->file.unit->ptxas) {
            if (!str_equal(call->ptx, occurrence->file.ptx.path))
                continue;
            const Subject subject = {occurrence, call, folder, mode};
            SassRow row = {.title = str_format("%s %s: %s", occurrence_label(occurrence), call->arch,
                                               ptx_item_title(occurrence->item))};
            if (mode != SASS_LIST ? !compare_code(&workspace->folder.layout, &subject, &row)
                                  : !list_code(&subject, &row))
                return false;
            PUSH(rows, row);
        }
    }
    return found->is_current || fail_quietly();
}

bool sass_rows(const OneFunction *found, SassMode mode, SassRows *rows)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = add_rows(found, mode, folder, rows);
    folder_remove(folder);
    if (!ok || rows->count)
        return ok;
    const Occurrence *first = found->occurrences.items;
    fail("the build makes no machine code of %s %s", occurrence_label(first), first->file.ptx.arch);
    return hint("build it for a real architecture, such as \"90\"");
}
