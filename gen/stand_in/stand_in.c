#include "stand_in/stand_in.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "project/sources.h"
#include "stand_in/compile.h"
#include "stand_in/folder.h"
#include "stand_in/link.h"
#include "stand_in/make_rules.h"
#include "toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>

// The nvccs that have led back here, as a wrapper script does that runs whichever nvcc is on PATH.
#define TRIED_VARIABLE "CUNINJA_NVCC_TRIED"

static const char *find_real_nvcc(StrList *words, bool *is_nested)
{
    StrList tried = environment_list(TRIED_VARIABLE, ":");
    const char *first = words->count ? words->items[0] : "";
    const bool names_nvcc = *first != '-' && strstr(path_name(first), "nvcc") && !source_language(first) &&
                            !str_ends(first, ".o");
    const char *nvcc = names_nvcc ? program_on_path(first) : NULL;
    *is_nested = tried.count;
    if (nvcc)
        *words = list_tail(*words, 1);
    if (!nvcc || list_has(tried, nvcc) || program_is_stand_in(nvcc))
        nvcc = nvcc_find(tried);
    ADD(&tried, nvcc);
    setenv(TRIED_VARIABLE, list_join(tried, ":"), true);
    return nvcc ? nvcc_at_home(nvcc) : NULL;
}

// What `$^` brings along from depfiles, this program's own among them.
static bool is_prerequisite(const StandIn *call, const char *input)
{
    const char *path = layout_path(&call->layout, input);
    return path_below(path, call->layout.state) || source_is_header(path) || strstr(path, "/include/c++/") ||
           (!*path_extension(path) && strstr(path, "/include/")) ||
           (str_starts(path, PINS_FOLDER "/") && str_starts(path_name(path), "compute_"));
}

static void drop_prerequisites(StandIn *call, NvccArgs args)
{
    NvccArgs kept = {0};
    EACH (arg, args)
        if (arg->role != NVCC_INPUT || !is_prerequisite(call, arg->value))
            PUSH(&kept, *arg);
    call->invocation = invocation_read(kept);
    // With nothing else to compile, a header is meant.
    if (!call->invocation.inputs.count || kept.count == args.count) {
        call->invocation = invocation_read(args);
        return;
    }
    call->words = (StrList){0};
    EACH (arg, kept)
        list_extend(&call->words, arg->words);
}

// nvcc itself has the right words for a call that is wrong, and alone does what --keep, -v and --time
// promise.
static bool can_split(const StandIn *call)
{
    const Invocation *invocation = &call->invocation;
    const NvccArg *output = nvcc_args_find(invocation->args, NVCC_OUTPUT);
    EACH (arg, invocation->args)
        if (str_has_control(list_join(arg->words, "")) || arg->role == NVCC_WATCH_NVCC ||
            (arg->role == NVCC_INPUT && !file_info(arg->value).is_regular))
            return false;
    if (output && (str_equal(output->value, "-") ||
                   (file_exists(output->value) && !file_info(output->value).is_regular) ||
                   !file_info(path_folder(output->value)).is_folder))
        return false;
    const bool one_file_for_all =
        nvcc_args_find(invocation->args, NVCC_DEPFILE) || (output && !invocation_links(invocation));
    return !str_has_control(call->layout.root) &&
           (invocation->inputs.count == 1 || !one_file_for_all || invocation_links(invocation));
}

static int hand_over(const StandIn *call)
{
    StrList argv = LIST(call->nvcc);
    list_extend(&argv, call->words);
    return !process_replace(argv);
}

int stand_in_run(StrList words)
{
    if (words.count == 2 && str_equal(words.items[0], AUDIT_ARGUMENT)) {
        const Layout layout = stand_in_layout_at(words.items[1]);
        return !(folder_enter(layout.root) && make_rules_audit(&layout));
    }
    bool is_nested = false;
    StandIn call = {.layout = stand_in_layout()};
    call.nvcc = find_real_nvcc(&words, &is_nested);
    call.words = words;
    if (!call.nvcc)
        return !nvcc_refuse_missing();
    NvccArgs args = {0};
    if (is_nested || !nvcc_args_parse(words, &args, &(StrList){0}))
        return hand_over(&call);
    drop_prerequisites(&call, args);
    if (call.invocation.mode == NVCC_UNSPLIT_MODE || !call.invocation.inputs.count)
        return hand_over(&call);
    build_id_join();

    Compiled compiled = {0};
    if (!can_split(&call) || !stand_in_plan(&call, &compiled))
        return stand_in_check_unsplit(&call) ? hand_over(&call) : 1;
    if (!stand_in_compile(&call, &compiled))
        return 1;
    return stand_in_finish(&call, &compiled);
}
