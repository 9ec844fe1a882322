// From editable PTX to cubins, fatbins and listings.
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/program.h"
#include "edits/guard/guard.h"
#include "formats/binary/fatbin.h"
#include "model/toolchain/quirks.h"
#include "model/toolchain/toolchain.h"
#include "run/memory/reservation.h"
#include "run/splice/split_compile.h"
#include "run/splice/supported.h"
#include "run/step/explain.h"
#include "run/step/guarded.h"
#include "run/step/kinds.h"
#include "run/step/last_cubin.h"
#include "run/step/tools.h"
#include "run/step/usage.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

bool run_guard(Run *run)
{
    const char *path = run->step.outputs.items[0];
    const char *before = file_signature(path);
    if (!guarded_call(run, &(ToolCall){0}))
        return false;
    const bool needs_date = run->ptx_date && !str_equal(before, file_signature(path));
    return !needs_date || file_set_date(path, run->ptx_date);
}

static SpillQuestion spill_question(const Run *run, const ToolCall *call, Bytes ptx)
{
    SpillQuestion question = {.ptx = call->inputs.items[0], .hash = hash_bytes(ptx)};
    const char *temporary = layout_temporary(run->step.outputs.items[0]);
    EACH (word, call->argv)
        if (!str_equal(*word, question.ptx) && !str_equal(*word, "-o") && !str_equal(*word, temporary))
            ADD(&question.command, *word);
    return question;
}

static bool record_usage(const Run *run, const UsageRecord *old, SpillQuestion question, CubinOrigin origin,
                         const char *said)
{
    const char *cubin = run->step.outputs.items[0];
    Bytes content;
    if (!file_load(cubin, &content))
        return false;
    CubinUsage usage = cubin_usage(content, MADE_BY_PTXAS);
    cubin_add_spills(&usage, said);
    if (!usage.may_spill || strstr(said, "bytes spill stores"))
        question = (SpillQuestion){0};
    origin.cubin = hash_bytes(content);
    return usage_record_assembled(cubin, old, &usage, question, origin);
}

static bool assemble_whole(Run *run, ToolCall *call, const char **said)
{
    if (!link_call_paths(run, call))
        return false;
    const ProcessResult result = tool_run_captured(with_launcher(run, call->argv), call->hidden_and_shown);
    *said = result.output;
    return !result.status || explain_ptxas(run, result.output);
}

// Those that the other compilers leave. Each thread takes memory, and on a busy machine gains nothing.
static size_t free_cores(void)
{
    const size_t cores = processor_count() + 1; // this step is in the queue too
    return cores - MIN(cores, memory_queue_length());
}

// Empty if ptxas must run on one thread.
static Bytes assemble_on_threads(Run *run, const ToolCall *call, const Assembly *assembly, const char **said)
{
    static const Bytes none = {"", 0};
    // A cache would take the number of threads for a part of the command.
    if (assembly->mode == SPLICE_OFF || run->step.launcher || run->is_alone ||
        !split_compile_suits(assembly->command, assembly->ptx.data))
        return none;
    ToolCall split = {list_copy(call->argv), call->inputs, list_copy(call->hidden_and_shown)};
    ADD(&split.argv, split_compile_option(free_cores()));
    if (!link_call_paths(run, &split))
        return none;
    const ProcessResult result = process_run(split.argv, NULL, OUTPUT_CAPTURE_BOTH);
    Bytes cubin;
    if (result.status || !file_read(layout_temporary(run->step.outputs.items[0]), &cubin))
        return none;
    cubin = split_compile_restore(cubin, assembly->ptx.data);
    if (!cubin.size || why_uncompared(assembly->command, cubin))
        return none;
    if (step_is_verbose(run))
        note("%s: ptxas ran on several threads", run->step.outputs.items[0]);
    *said = with_shown_paths(result.output, split.hidden_and_shown);
    return cubin;
}

// Writes the temporary.
static bool assemble(Run *run, ToolCall *call, const Assembly *assembly, const char **said)
{
    const char *cubin = run->step.outputs.items[0];
    Bytes quick = splice_last_cubin(run, assembly);
    run->is_partial = quick.size;
    const bool is_spliced = quick.size;
    if (!is_spliced)
        quick = assemble_on_threads(run, call, assembly, said);
    if (quick.size && assembly->mode != SPLICE_CHECK)
        return fputs(*said, stderr) >= 0 && file_write(layout_temporary(cubin), quick);
    if (!assemble_whole(run, call, said))
        return false;
    if (!file_info(layout_temporary(cubin)).size)
        return fail("ptxas reported success, but wrote nothing for %s", run->step.inputs.items[0]) ||
               hint("check the file, and the flags that reach ptxas");
    if (quick.size && ((is_spliced && **said) || !file_holds(layout_temporary(cubin), quick)))
        return fail("%s %s does not give what ptxas makes of the whole file",
                    is_spliced ? "splicing the changed kernels into" : "using several threads for", cubin) ||
               hint("this is a bug in cuninja: please report it, and build with CUNINJA_SPLICE=off");
    return true;
}

static bool make_cubin(Run *run, ToolCall *call, Bytes ptx, SpillQuestion question, const char *dates)
{
    const UsageRecord old = usage_read(run->step.outputs.items[0]);
    Assembly assembly = {.command = question.command,
                         .ptx = ptx,
                         .last = old.origin,
                         .next = {.setup = step_key(run, LIST(dates), (StrList){0}), .ptx = question.hash}};
    const char *said = "";
    if (!splice_mode(&assembly.mode) || !assemble(run, call, &assembly, &said))
        return false;
    assembly.next.had_messages = *said;
    return cubin_install(run, call->argv.items[0]) &&
           record_usage(run, &old, question, assembly.next, said) && keep_for_next_splice(run, &assembly);
}

bool run_ptxas(Run *run)
{
    ToolCall call;
    Bytes ptx;
    if (!guarded_call(run, &call) || !file_load(call.inputs.items[0], &ptx))
        return false;
    const char *output = run->step.outputs.items[0];
    const bool makes_cubin = !run->step.ptxas.only_checks;
    StrList dated = {0};
    if (makes_cubin)
        dated = ptx_dated_sources(ptx.data);
    EACH (path, dated)
        *path = layout_path(&run->layout, *path);
    tracker_will_read(&run->tracker, dated);
    // A cache would not see those dates.
    if (dated.count)
        run->step.launcher = NULL;
    if (makes_cubin)
        tracker_add(&run->tracker, SEEN_SIDE_FILE, LIST(usage_path(output)));
    const SpillQuestion question = spill_question(run, &call, ptx);
    const char *dates = files_fingerprint(dated);
    const char *key = step_key(run, LIST(hash_list(call.argv), question.hash, dates), (StrList){0});
    if (tracker_can_skip(&run->tracker, key))
        return true;
    if (makes_cubin)
        return make_cubin(run, &call, ptx, question, dates);
    const char *said = "";
    return assemble_whole(run, &call, &said) && file_write(layout_temporary(output), bytes_of(key)) &&
           outputs_install(run, call.argv.items[0]);
}

bool run_fatbin(Run *run)
{
    ToolCall call;
    return guarded_call(run, &call) && link_call_paths(run, &call) &&
           !tool_run_captured(call.argv, call.hidden_and_shown).status &&
           outputs_install(run, call.argv.items[0]);
}

bool run_copy(Run *run)
{
    ToolCall call;
    Bytes content;
    if (!guarded_call(run, &call) || !file_load(call.inputs.items[0], &content))
        return false;
    if (str_ends(run->step.inputs.items[0], ".ptx"))
        return ptx_output_write(&run->layout, run->step.outputs.items[0], run->step.inputs.items[0], content,
                                run->tracker.last.key);
    if (run->step.copy.hides_module_ids)
        content = with_hidden_module_ids(content);
    if (run->step.copy.weakens)
        content = with_weak_registration(content);
    return file_write(layout_temporary(run->step.outputs.items[0]), content) &&
           outputs_install(run, "the copy");
}

bool run_sass(Run *run)
{
    const char *nvdisasm = program_on_path("nvdisasm");
    if (!nvdisasm)
        return nvdisasm_refuse_missing();
    ToolCall call = {LIST(nvdisasm, "--print-code", "--print-line-info", run->step.inputs.items[0]),
                     run->step.inputs,
                     {0}};
    if (!link_call_paths(run, &call))
        return false;
    const ProcessResult result = process_run(call.argv, NULL, OUTPUT_CAPTURE_STDOUT);
    return !result.status &&
           file_write(layout_temporary(run->step.outputs.items[0]), bytes_of(result.output)) &&
           outputs_install(run, nvdisasm);
}
