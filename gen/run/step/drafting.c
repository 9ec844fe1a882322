#include "run/step/drafting.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/guard/guard.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/scan.h"
#include "model/toolchain/names.h"
#include "rules/fresh/disk.h"
#include "run/draft/drafts.h"
#include "run/draft/patch.h"
#include "run/draft/selection.h"
#include "run/step/tools.h"

#include <string.h>

// The file of digests starts with what they belong to: the tools and flags, the source, and the PTX's hash.
enum { LINE_SETUP, LINE_SOURCE, LINE_PTX, LINE_DIGESTS };

static const char *digests_path(const char *ptx)
{
    return path_with_extension(ptx, ".digests");
}

static const char *bitcode_path(const char *ptx)
{
    return path_with_extension(ptx, ".nvvm.bc");
}

StrList drafting_files(const char *compiled)
{
    return LIST(guard_draft_path(compiled), draft_verdict_path(compiled), digests_path(compiled));
}

Drafting drafting_open(Run *run, const char *key)
{
    const char *output = run->step.outputs.items[0];
    const bool makes_ptx = str_equal(output, compiled_ptx_path(output));
    return (Drafting){run, makes_ptx ? path_with_extension(output, ".ptx") : NULL, .key = key};
}

bool drafting_has_draft(const Drafting *drafting)
{
    return drafting->editable && file_exists(guard_draft_path(drafting->editable));
}

static const char *why_not_for(Drafting *drafting, Editable *editable, DraftMode mode)
{
    // Below this, NVVM and ptxas take little more time than it takes to start them.
    enum { LEAST_SIZE = 64 * 1024 };
    const Run *run = drafting->run;
    if (!editable->compiled)
        return "it has not been compiled before";
    const char *rest = editable->compiled;
    const bool is_large =
        strlen(rest) >= LEAST_SIZE && ptx_next_kernel(&rest).data && ptx_next_kernel(&rest).data;
    if (!is_large && mode != DRAFTS_ALWAYS)
        return "it has too little device code";
    if (!store_is_pristine(&run->layout, drafting->editable) || !editable_describe(editable, NULL) ||
        editable->pin_paths.count)
        return "it has an edit or a pin";
    const Unit *unit = &editable->unit;
    // A user could edit such an output.
    if (unit->frozen || (!unit->object && !unit->cubins.count))
        return "its product is no machine code";
    drafting->compiled = editable->compiled;
    drafting->callers_output = unit->call.output;
    return cicc_halves(run->step.command, str_or(ptx_banner(editable->compiled), ""),
                       bitcode_path(drafting->editable), &drafting->halves);
}

bool drafting_plan(Drafting *drafting)
{
    const Run *run = drafting->run;
    DraftMode mode = DRAFTS_OFF;
    if (!draft_mode(&mode))
        return false;
    if (!drafting->editable || mode == DRAFTS_OFF || run->step.launcher)
        return true;
    Editable editable;
    const char *why_not = "its PTX cannot be read";
    if (editable_open(&run->layout, drafting->editable, false, &editable))
        why_not = why_not_for(drafting, &editable, mode);
    store_close(&editable.store);
    if (why_not && step_is_verbose(run))
        note("%s: no draft: %s", drafting->editable, why_not);
    drafting->is_chosen = !why_not && draft_log_add(drafting->editable, drafting->callers_output);
    return true;
}

// NULL if it says anything: its messages must name places as cicc's do, and be those of all kernels.
static const char *run_nvvm(const Drafting *drafting, Bytes bitcode)
{
    const char *input = bitcode_path(drafting->editable);
    const char *output = layout_temporary(drafting->run->step.outputs.items[0]);
    StrList argv = list_copy(drafting->halves.back);
    ADD(&argv, input, "-o", output);
    if (!file_write(input, bitcode) || !file_remove(output))
        return NULL;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return result.status || *result.output ? NULL : file_text(output);
}

static const char *setup_of(const Drafting *drafting)
{
    return step_key(drafting->run, LIST(drafting->run->step.frontend.module), (StrList){0});
}

// The last draft, or else the compiler's PTX, with the changed kernels in it. NULL if NVVM must optimise all.
static const char *patch_last(const Drafting *drafting, const IrModule *module, StrList digests)
{
    const StrList lines = file_lines(digests_path(drafting->editable));
    const char *last = file_text(guard_draft_path(drafting->editable));
    if (!last)
        last = without_marks(drafting->compiled, MARK_LAMBDA_SOURCE);
    KernelSelection selection;
    if (lines.count <= LINE_DIGESTS || !str_equal(lines.items[LINE_SETUP], setup_of(drafting)) ||
        !str_equal(lines.items[LINE_PTX], hash_bytes(bytes_of(last))) ||
        !select_kernels(module, digests, list_tail(lines, LINE_DIGESTS), &selection) ||
        selection.kernels.count == selection.total)
        return NULL;
    if (selection.kernels.count) {
        const char *part = run_nvvm(drafting, ir_with_kernels(module, selection.keeps));
        last = part ? ptx_with_kernels(last, part, selection.kernels) : NULL;
    }
    if (last && step_is_verbose(drafting->run))
        note("%s: NVVM ran on %zu of %zu kernels", drafting->editable, selection.kernels.count,
             selection.total);
    return last;
}

// The compiler's PTX stays as it is. Its new date has the back end run its readers, and no earlier record of
// this step holds from then on.
static bool install(const Drafting *drafting, const char *draft, StrList digests)
{
    Run *run = drafting->run;
    const char *output = run->step.outputs.items[0];
    StrList lines = LIST(setup_of(drafting), drafting->key, hash_bytes(bytes_of(draft)));
    list_extend(&lines, digests);
    run->is_partial = true;
    run->tracker.found.key = NULL;
    run->tracker.found.is_provisional = true;
    tracker_add(&run->tracker, SEEN_VARIABLE, LIST(DRAFT_LOG_VARIABLE));
    return file_write(layout_temporary(output), bytes_of(drafting->compiled)) &&
           outputs_install(run, run->step.command.items[0]) && file_touch(output) &&
           file_remove(draft_verdict_path(output)) && file_update_lines(digests_path(output), lines) &&
           file_replace(guard_draft_path(output), bytes_of(draft));
}

bool drafting_finish(Drafting *drafting)
{
    Bytes bitcode;
    IrModule module;
    StrList digests = {0};
    const char *draft = NULL;
    const bool has_bitcode = file_read(bitcode_path(drafting->editable), &bitcode);
    if (has_bitcode && ir_read(bitcode, &module)) {
        digests = ir_digests(&module);
        draft = patch_last(drafting, &module, digests);
    }
    if (has_bitcode && !draft) {
        if (step_is_verbose(drafting->run))
            note("%s: NVVM runs on all kernels%s", drafting->editable,
                 digests.count ? "" : ": the IR holds something unknown");
        draft = run_nvvm(drafting, bitcode);
    }
    drafting->is_chosen = draft;
    return file_remove(bitcode_path(drafting->editable)) && (!draft || install(drafting, draft, digests));
}

bool drafting_retire(const Drafting *drafting)
{
    if (!drafting_has_draft(drafting))
        return true;
    const char *output = drafting->run->step.outputs.items[0];
    const char *whole = without_marks(str_or(file_text(output), ""), MARK_LAMBDA_SOURCE);
    const StrList lines = file_lines(digests_path(output));
    if (lines.count > LINE_PTX && str_equal(lines.items[LINE_SOURCE], drafting->key)) {
        const char *function = ptx_first_difference(whole, str_or(file_text(guard_draft_path(output)), ""));
        lines.items[LINE_PTX] = hash_bytes(bytes_of(whole));
        if (!file_update_lines(digests_path(output), lines) ||
            (function && !file_update(draft_verdict_path(output), bytes_of(function))))
            return false;
    }
    return file_touch(output) && file_remove(guard_draft_path(output));
}
