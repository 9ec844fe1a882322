#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/guard.h"
#include "step/explain.h"
#include "step/kinds.h"
#include "step/outputs.h"
#include "step/usage.h"
#include "toolchain/names.h"
#include "toolchain/toolchain.h"

#include <string.h>

// A tool's arguments and inputs, with whatever the guard puts in place of an editable file.
typedef struct {
    StrList argv, inputs;
    StrList hidden_and_shown;
} Call;

bool guard_leftovers(const Step *step)
{
    const char *usable = NULL;
    EACH (path, step->leftovers)
        if (!guard(&step->layout, *path, (GuardOptions){.has_pin = step->pinned, .is_leftover = true},
                   &usable))
            return false;
    return true;
}

static bool check_edit(const Step *step, const char *path, const char *usable)
{
    const char *compiled = compiled_ptx_path(path);
    const char *ptxas = toolkit_program(NULL, "ptxas");
    if (!ptxas || !list_has(step->unchecked, path) || str_equal(file_text(usable), file_text(compiled)))
        return true;
    const char *arch = str_concat("-arch=sm", strrchr(beside_ptx(path, ""), '_'));
    const char *draft = layout_draft(step->outputs.items[0]);
    // ptxas refuses some sound PTX, such as OptiX's, so the compiler's own must pass for the check to count.
    return process_run(LIST(ptxas, arch, "-c", "-O0", compiled, "-o", draft), NULL, OUTPUT_CAPTURE_BOTH)
               .status ||
           !tool_run_captured(LIST(ptxas, arch, "-c", "-O0", usable, "-o", draft), LIST(usable, path)).status;
}

static bool guarded_call(const Step *step, Call *call)
{
    *call = (Call){list_copy(step->command), list_copy(step->inputs), {0}};
    EACH (path, step->editable) {
        const char *usable = NULL;
        if (!guard(&step->layout, *path, (GuardOptions){.has_pin = step->pinned}, &usable) ||
            !check_edit(step, *path, usable))
            return false;
        EACH (word, call->argv)
            *word = str_replace(*word, *path, usable);
        EACH (input, call->inputs)
            *input = str_equal(*input, *path) ? usable : *input;
        ADD(&call->hidden_and_shown, usable, *path);
    }
    return guard_leftovers(step);
}

static bool link_paths(Step *step, Call *call)
{
    StrList paths = list_copy(call->inputs);
    ADD(&paths, layout_draft(step->outputs.items[0]));
    return link_hard_paths(step, paths, &call->argv, &call->hidden_and_shown);
}

bool run_guard(Step *step)
{
    return guarded_call(step, &(Call){0});
}

// Only ptxas -v counts spilled bytes, but it also signs the cubin with its flags. So where
// a cubin shows spills, ptxas runs a second time for the figures alone, and the cubin stays nvcc's.
static bool record_usage(const Step *step, const Call *call, const char *said)
{
    const char *cubin = step->outputs.items[0];
    Bytes content;
    if (!file_read(cubin, &content))
        return fail_system("cannot read %s", cubin);
    CubinUsage usage = cubin_usage(content, MADE_BY_PTXAS);
    if (usage.may_spill && !strstr(said, "bytes spill stores")) {
        StrList verbose = with_launcher(step, call->argv);
        ADD(&verbose, "-v");
        const ProcessResult result = process_run(verbose, NULL, OUTPUT_CAPTURE_BOTH);
        if (result.status)
            return fail("ptxas -v failed where ptxas did not: %s", result.output);
        said = result.output;
    }
    cubin_add_spills(&usage, said);
    return usage_record(cubin, &usage);
}

// The sources that line information names. ptxas writes the date and size of each into the cubin.
static StrList named_sources(const char *ptx)
{
    static const char directive[] = "\n\t.file\t";
    StrList paths = {0};
    const char *text = file_text(ptx);
    for (const char *at = text ? strstr(text, directive) : NULL; at; at = strstr(at + 1, directive)) {
        const char *quote = strchr(at, '"');
        const char *path = quote ? str_copy(quote + 1, strcspn(quote + 1, "\"")) : "";
        ADD(&paths, file_exists(path) ? path_real(path) : NULL);
    }
    return paths;
}

bool run_ptxas(Step *step)
{
    Call call;
    if (!guarded_call(step, &call))
        return false;
    const char *output = step->outputs.items[0];
    const bool makes_cubin = str_ends(output, ".cubin");
    step->dependencies = makes_cubin ? named_sources(call.inputs.items[0]) : (StrList){0};
    const char *key = str_concat(key_of(step, call.argv, call.inputs), files_fingerprint(step->dependencies));
    // A cache would not see those dates.
    if (step->dependencies.count)
        step->launcher = NULL;
    EACH (path, step->dependencies)
        *path = layout_path(&step->layout, *path);
    if (outputs_are_current(step, key) && (!makes_cubin || file_exists(usage_path(output))))
        return true;
    if (!link_paths(step, &call))
        return false;
    const ProcessResult result = tool_run_captured(with_launcher(step, call.argv), call.hidden_and_shown);
    if (result.status)
        return explain_ptxas(step, result.output);
    if (!makes_cubin && !file_write(layout_draft(output), bytes_of(key)))
        return false;
    if (!file_info(layout_draft(output)).size)
        return fail("ptxas reported success, but wrote nothing for %s", step->inputs.items[0]) ||
               hint("check the file, and the flags that reach ptxas");
    return outputs_install(step, call.argv.items[0]) &&
           (!makes_cubin || record_usage(step, &call, result.output)) && outputs_remember(step, key);
}

bool run_fatbin(Step *step)
{
    Call call;
    return guarded_call(step, &call) && link_paths(step, &call) &&
           !tool_run_captured(call.argv, call.hidden_and_shown).status &&
           outputs_install(step, call.argv.items[0]);
}

bool run_copy(Step *step)
{
    Call call;
    Bytes content;
    return guarded_call(step, &call) &&
           (file_read(call.inputs.items[0], &content) ||
            fail_system("cannot read %s", call.inputs.items[0])) &&
           file_write(layout_draft(step->outputs.items[0]), content) && outputs_install(step, "the copy");
}

bool run_sass(Step *step)
{
    const char *nvdisasm = toolkit_program(NULL, "nvdisasm");
    if (!nvdisasm)
        return fail("cannot find nvdisasm, in the toolkit or on PATH") ||
               hint("it is a package of its own, as is cuobjdump: cuda-nvdisasm and cuda-cuobjdump, from "
                    "conda-forge or NVIDIA");
    Call call = {
        LIST(nvdisasm, "--print-code", "--print-line-info", step->inputs.items[0]), step->inputs, {0}};
    if (!link_paths(step, &call))
        return false;
    const ProcessResult result = process_run(call.argv, NULL, OUTPUT_CAPTURE_STDOUT);
    return !result.status && file_write(layout_draft(step->outputs.items[0]), bytes_of(result.output)) &&
           outputs_install(step, nvdisasm);
}
