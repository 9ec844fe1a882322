// cicc and cudafe++, each behind its own preprocessor.
#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/guard/compile_log.h"
#include "formats/ptx/scan.h"
#include "model/toolchain/cicc_call.h"
#include "model/toolchain/names.h"
#include "model/toolchain/plan.h"
#include "model/toolchain/quirks.h"
#include "model/toolchain/side_files.h"
#include "model/unit/last_build.h"
#include "rules/fresh/reads.h"
#include "run/step/depfile.h"
#include "run/step/digest.h"
#include "run/step/drafting.h"
#include "run/step/kinds.h"
#include "run/step/lambda_sources.h"
#include "run/step/sharing.h"
#include "run/step/tools.h"
#include "run/warm/launch.h"
#include "run/warm/warm.h"

#include <string.h>

static bool mend_stub(const Step *step)
{
    if (!step->frontend.stub)
        return true;
    const char *temporary = layout_temporary(step->frontend.stub);
    Bytes stub;
    if (!file_read(temporary, &stub))
        return true;
    const Bytes mended = stub_mended(stub);
    return mended.size == stub.size || file_write(temporary, mended);
}

// A source that has never compiled has no record, and counts as edited from its second try on.
static StrList edited_files(const Run *run)
{
    const Record *last = &run->tracker.last;
    StrList files = {0};
    if (!last->command && warm_step_is_known(&run->layout, run->step.outputs.items[0]))
        return run->step.inputs;
    EACH (seen, last->seen)
        if (seen->kind == SEEN_HEADER && !str_equal(seen->value, map_get(&run->tracker.before, seen->name)))
            ADD(&files, seen->name);
    return files;
}

// What the step's tools have in common.
static WarmTool warm_tool(const Run *run)
{
    return (WarmTool){.layout = &run->layout,
                      .output = run->step.outputs.items[0],
                      .start = run->tracker.start,
                      .changed = edited_files(run),
                      .text = argv_value(run->step.frontend.preprocess, "-o")};
}

// A warm preprocessor checks the headers itself, but not what its driver has read, such as a response file.
static const char *preprocessor_key(const Run *run)
{
    const Step *step = &run->step;
    StrList others = step_own_files(step);
    list_extend(&others, record_names(&run->tracker.last, SEEN_HEADER));
    const StrList named = reads_of_arguments(flags_for_depfile(step->frontend.preprocess).others).files;
    StrList parts = LIST(step->tools);
    EACH (path, named)
        if (!list_has(others, layout_file(&run->layout, *path)))
            ADD(&parts, file_signature(*path));
    // Nor the links through which it found system headers: it opens their targets.
    const StrList inputs = record_names(&run->tracker.last, SEEN_INPUT);
    EACH (path, inputs)
        if (!str_equal(path_real(*path), path_join(run->layout.root, *path)) && !list_has(others, *path))
            ADD(&parts, path_real(*path));
    return hash_list(parts);
}

static bool run_preprocessor(const Run *run, const WarmTool *warm, StrList argv)
{
    if (!warm)
        return tool_run_shared(run, (SharedTool){SHARE_PREPROCESSOR, .argv = argv});
    WarmTool tool = *warm;
    tool.name = "preprocessor";
    tool.argv = argv;
    tool.key = preprocessor_key(run);
    tool.depfile = headers_path(run);
    return warm_preprocess(&tool);
}

static bool make_callers_depfile(const Run *run, const WarmTool *warm)
{
    if (!warm || !run->step.callers_file)
        return depfile_make_for_caller(run, run->step.frontend.preprocess);
    WarmTool tool = *warm;
    tool.name = "depfile";
    tool.argv = list_copy(run->step.frontend.preprocess);
    ADD(&tool.argv, "-w");
    tool.key = preprocessor_key(run);
    tool.depfile = run->step.callers_file;
    return warm_preprocess(&tool);
}

// cicc leaves a temporary file if it fails or is killed. This folder goes after each run.
static const char *temporary_folder(const Run *run)
{
    const char *name = str_concat("temporary/", layout_step_id(&run->layout, run->step.outputs.items[0]));
    return path_join(run->layout.root, layout_in_state(&run->layout, name));
}

// A launcher may start a server, which would outlast the folder.
static StrList compiler_settings(const Run *run)
{
    return run->step.launcher ? (StrList){0} : LIST(str_concat("TMPDIR=", temporary_folder(run)));
}

static bool run_compiler(const Run *run, const WarmTool *warm, const char *module_file)
{
    const Step *step = &run->step;
    if (!warm)
        return tool_run_shared(run,
                               (SharedTool){SHARE_FRONT_END, .argv = step->command,
                                            .launcher = step->launcher, .settings = compiler_settings(run)});
    WarmTool tool = *warm;
    tool.name = path_name(step->command.items[0]);
    tool.argv = step->command;
    tool.key = step_key(run, LIST(step->frontend.module), (StrList){0});
    tool.module_file = module_file;
    tool.launcher = step->launcher;
    tool.settings = compiler_settings(run);
    return warm_compile(&tool);
}

static bool run_front_half(const Run *run, const WarmTool *warm, const char *module_file, StrList argv)
{
    if (!warm)
        return launch_cold(NULL, argv, compiler_settings(run));
    WarmTool tool = *warm;
    tool.name = "cicc-front";
    tool.argv = argv;
    tool.key = step_key(run, LIST(run->step.frontend.module), (StrList){0});
    tool.module_file = module_file;
    tool.settings = compiler_settings(run);
    return warm_compile(&tool);
}

static bool preprocess(Run *run, const WarmTool *warm, StrList *headers)
{
    StrList argv = list_copy(run->step.frontend.preprocess);
    tracker_will_run(&run->tracker, argv, step_own_files(&run->step));
    depfile_request(run, &argv);
    if (!run_preprocessor(run, warm, argv) || !depfile_collect(run, headers))
        return false;
    tracker_add_headers(&run->tracker, *headers);
    return make_callers_depfile(run, warm);
}

static bool mark_lambdas(const Step *step)
{
    const char *output = step->outputs.items[0];
    return !str_equal(output, compiled_ptx_path(output)) ||
           lambda_sources_mark(layout_temporary(output), argv_value(step->frontend.preprocess, "-o"));
}

static bool log_compile(const Run *run, const Digest *digest)
{
    const Step *step = &run->step;
    const char *output = step->outputs.items[0];
    const char *ptx =
        str_equal(output, compiled_ptx_path(output)) ? file_text(layout_temporary(output)) : NULL;
    const char *banner = ptx_banner(str_or(ptx, ""));
    if (!banner)
        return true;
    StrList input =
        cicc_call_options(&(CiccCall){.preprocess = step->frontend.preprocess, .command = step->command});
    ADD(&input, banner, digest->portable);
    return compile_log_add(&run->layout, output, ptx, hash_list(input));
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Run *run)
{
    const Step *step = &run->step;
    StrList headers = {0};
    Digest digest;
    WarmTool *warm = NULL;
    if (warm_is_on() && !run->is_alone) {
        warm = NEW(WarmTool);
        *warm = warm_tool(run);
        // A first compile has no edit to wait for, but may have headers to share.
        if (!run->tracker.last.command && !warm->changed.count)
            warm = NULL;
    }
    if (!preprocess(run, warm, &headers) ||
        !digest_files(LIST(argv_value(step->frontend.preprocess, "-o")), &digest))
        return false;
    const char *output = step->outputs.items[0];
    if (str_equal(output, compiled_ptx_path(output)) && !last_build_note(&run->layout))
        return false;
    if (flags_record_places(step->frontend.preprocess) || flags_record_places(step->command))
        digest.places_matter = true;
    StrList copied = {0};
    if (flags_copy_source(step->command))
        copied = headers;
    const char *key = step_key(run, LIST(digest_key(digest), step->frontend.module), copied);
    Drafting drafting = drafting_open(run, key);
    run->tracker.found.key = key;
    if (!drafting_has_draft(&drafting) && tracker_can_skip(&run->tracker, key))
        return true;
    const char *module_file = path_join(path_folder(output), MODULE_ID_NAME);
    if (!file_update(module_file, bytes_of(step->frontend.module)) || !drafting_plan(&drafting))
        return false;
    if (!folder_make(temporary_folder(run)))
        return false;
    const bool has_compiled = drafting.is_chosen
                                  ? run_front_half(run, warm, module_file, drafting.halves.front)
                                  : run_compiler(run, warm, module_file);
    folder_remove(temporary_folder(run));
    if (!has_compiled || !mend_stub(step))
        return false;
    if (drafting.is_chosen)
        return drafting_finish(&drafting);
    return mark_lambdas(step) && log_compile(run, &digest) && outputs_install(run, step->command.items[0]) &&
           drafting_retire(&drafting);
}
