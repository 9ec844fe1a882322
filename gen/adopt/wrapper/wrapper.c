#include "adopt/wrapper/wrapper.h"

#include "adopt/wrapper/call.h"
#include "adopt/wrapper/caller.h"
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/link_check.h"
#include "adopt/wrapper/make_flags.h"
#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/preload/intercept.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "model/project/sources.h"
#include "model/toolchain/toolchain.h"
#include "model/unit/pin_places.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The nvccs that have led back here, as a wrapper script does that runs whichever nvcc is on PATH.
#define TRIED_VARIABLE "CUNINJA_NVCC_TRIED"

// As when this program is a launcher, and gets the compiler as its first argument.
static bool names_nvcc(const char *word)
{
    if (*word == '-' || source_language(word) || str_ends(word, ".o"))
        return false;
    return strstr(path_name(word), "nvcc") != NULL;
}

// As a launcher may get clang++, if that is the project's CUDA compiler.
static bool names_other_compiler(const char *word)
{
    const char *pattern = "^([^-].*-)?(clang|clang\\+\\+|gcc|g\\+\\+|cc|c\\+\\+)(-[0-9.]+)?$";
    return *word != '-' && str_matches(path_name(word), pattern);
}

// Returns only on failure.
static bool run_other_compiler(StrList argv)
{
    const Layout layout = wrapper_layout();
    const bool is_clang = strstr(path_name(argv.items[0]), "clang");
    EACH (word, argv) {
        const bool may_have_pins = is_clang && wrapper_uses_pins() && source_language(*word);
        const StrList pins =
            may_have_pins ? pins_in(pin_folders(&(PinSearch){.layout = &layout}, *word), NULL) : (StrList){0};
        if (pins.count)
            return fail("%s would compile %s without the pin in %s", path_name(argv.items[0]), *word,
                        pins.items[0]) ||
                   hint("pins need nvcc; CUNINJA_PINS=false leaves them out");
    }
    return process_replace(argv);
}

static const char *find_real_nvcc(StrList *words, bool *is_nested)
{
    StrList tried = environment_list(TRIED_VARIABLE, ":");
    const char *nvcc = NULL;
    if (words->count && names_nvcc(words->items[0]))
        nvcc = program_on_path(words->items[0]);
    *is_nested = tried.count;
    if (nvcc) {
        *words = list_tail(*words, 1);
        nvcc = nvcc_behind(nvcc);
    }
    if (!nvcc || list_has(tried, nvcc) || program_is_wrapper(nvcc))
        nvcc = nvcc_find(tried);
    ADD(&tried, nvcc);
    setenv(TRIED_VARIABLE, list_join(tried, ":"), true);
    return nvcc ? nvcc_at_home(nvcc) : NULL;
}

// What `$^` brings along from depfiles, this program's own among them.
static bool is_prerequisite(const WrapperCall *call, const char *input)
{
    const char *path = layout_path(&call->layout, input);
    const bool is_library_header =
        strstr(path, "/include/c++/") || (!*path_extension(path) && strstr(path, "/include/"));
    const bool is_pin = str_ends(path_folder(path), PINS_ENDING) ||
                        (str_starts(path, PINS_FOLDER "/") && str_starts(path_name(path), "compute_"));
    // CUNINJA_DIR may hold the user's own files too.
    const bool is_editable =
        path_below(path, call->layout.state) && str_ends(path, ".ptx") && str_ends(path_folder(path), ".dir");
    const bool is_pin_folder =
        file_info(path).is_folder && strstr(str_format("/%s/", path), "/" PINS_FOLDER "/");
    return is_editable || source_is_header(path) || is_library_header || is_pin || is_pin_folder;
}

// With the flags of the environment around the call's own words. An option may have its value in the next
// part.
static bool read_arguments(WrapperCall *call, StrList *words, NvccArgs *args)
{
    if (!nvcc_variable_words("NVCC_PREPEND_FLAGS", words))
        return false;
    list_extend(words, call->words);
    return nvcc_variable_words("NVCC_APPEND_FLAGS", words) &&
           nvcc_args_parse(*words, args, &call->options_files);
}

// `words` hold the flags of the environment, so no nvcc may add those again.
static void replace_words(WrapperCall *call, StrList words)
{
    call->words = words;
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
}

// False if there are none.
static bool drop_prerequisites(WrapperCall *call, NvccArgs args)
{
    NvccArgs kept = {0};
    EACH (arg, args)
        if (arg->role != NVCC_INPUT || !is_prerequisite(call, arg->value))
            PUSH(&kept, *arg);
    call->invocation = invocation_read(kept);
    // With nothing else to compile, a header is meant.
    if (!call->invocation.inputs.count || kept.count == args.count) {
        call->invocation = invocation_read(args);
        return false;
    }
    StrList words = {0};
    EACH (arg, kept)
        list_extend(&words, arg->words);
    replace_words(call, words);
    return true;
}

static bool can_be_plain_file(const char *path)
{
    const bool is_special = str_equal(path, "-") || (file_exists(path) && !file_info(path).is_regular);
    return !is_special && file_info(path_folder(path)).is_folder;
}

// nvcc itself has the right words for a call that is wrong, and alone does what --keep, -v and --time
// promise.
static bool can_split(const WrapperCall *call)
{
    const Invocation *invocation = &call->invocation;
    const NvccArg *output = nvcc_args_find(invocation->args, NVCC_OUTPUT);
    EACH (arg, invocation->args) {
        const bool is_odd_input = arg->role == NVCC_INPUT && !file_info(arg->value).is_regular;
        if (is_odd_input || arg->role == NVCC_WATCH_NVCC || str_has_control(list_join(arg->words, "")))
            return false;
    }
    EACH (input, invocation->inputs)
        if (!can_be_plain_file(invocation_output(invocation, *input)))
            return false;
    if (!invocation_is_plain(invocation) || str_has_control(call->layout.root))
        return false;
    // Each run of gcc adds to the depfile that these name, unless it is asked for one as our steps do.
    if (environment_get("DEPENDENCIES_OUTPUT") || environment_get("SUNPRO_DEPENDENCIES"))
        return false;
    const bool has_one_output = invocation->inputs.count == 1 || invocation_links(invocation);
    const bool names_one_file = output || nvcc_args_find(invocation->args, NVCC_DEPFILE);
    return has_one_output || !names_one_file;
}

static int hand_over(const WrapperCall *call)
{
    StrList argv = LIST(call->nvcc);
    list_extend(&argv, call->words);
    return !process_replace(argv);
}

// Of a call that is not split for its mode. Of two modes, as in -c -lib, nvcc obeys one.
static bool makes_device_code(NvccArgs args)
{
    EACH (arg, args)
        if (arg->role == NVCC_UNSPLIT_MODE &&
            !str_among(
                arg->words.items[0],
                "-run --run -cuda --cuda -ltoir --ltoir -r --relocatable-link --host-relocatable-link"))
            return false;
    return true;
}

// Then hints must name their folders in full.
static bool is_driven_from_elsewhere(const WrapperCall *call)
{
    const char *source = path_join(call->layout.root, LAST(call->invocation.inputs));
    return make_has_flag('w') || make_level() > 1 || !path_below(source, call->layout.root);
}

typedef struct {
    const Layout *layout;
    const Unit *unit;
} Repeat;

bool wrapper_repeat(const Layout *layout, const Unit *unit, Units *made)
{
    const StrList names = list_split(CALL_VARIABLES, " ");
    EACH (name, names)
        unsetenv(*name);
    EACH (setting, unit->call.environment)
        putenv(str_duplicate(*setting));
    setenv(TRIED_VARIABLE, unit->call.argv.items[0], true);
    WrapperCall call = {*layout, unit->call.argv.items[0], .words = list_tail(unit->call.argv, 1),
                        .is_repeated = true};
    StrList words = {0};
    NvccArgs args = {0};
    Compiled compiled = {0};
    if (!read_arguments(&call, &words, &args))
        return false;
    replace_words(&call, words);
    call.invocation = invocation_read(args);
    if (!wrapper_plan(&call, &compiled) || !wrapper_make_ptx(&call, &compiled))
        return false;
    EACH (source, compiled.sources)
        PUSH(made, source->unit);
    return true;
}

static int repeat_call(void *context)
{
    const Repeat *repeat = context;
    return !wrapper_repeat(repeat->layout, repeat->unit, &(Units){0});
}

bool wrapper_refresh(const Layout *layout, const Unit *unit)
{
    // An earlier release did not note its calls.
    if (!unit->call.argv.count)
        return true;
    pid_t child = 0;
    int status = 0;
    if (!process_fork(repeat_call, &(Repeat){layout, unit}, &child) || !process_wait(child, &status))
        return false;
    return !status || fail("cannot bring the PTX of %s up to date", unit->source);
}

int wrapper_run(StrList words)
{
    if (words.count == 2 && str_equal(words.items[0], AUDIT_ARGUMENT))
        return !wrapper_audit(words.items[1]);
    if (words.count && str_equal(LAST(words), DEPS_ARGUMENT))
        return puts(make_rules_head(wrapper_layout())) < 0;
    if (words.count > 1 && str_equal(words.items[0], LINK_ARGUMENT))
        return !link_check_and_run(list_tail(words, 1));
    if (words.count && names_other_compiler(words.items[0]))
        return !run_other_compiler(words);
    bool is_nested = false;
    WrapperCall call = {.layout = wrapper_layout()};
    call.nvcc = find_real_nvcc(&words, &is_nested);
    call.words = words;
    if (!call.nvcc)
        return !nvcc_refuse_missing();
    StrList all_words = {0};
    NvccArgs args = {0};
    if (is_nested || !read_arguments(&call, &all_words, &args))
        return hand_over(&call);
    if (drop_prerequisites(&call, args))
        all_words = call.words;
    int status = 0;
    if (caller_is_turned_away(&call, &status))
        return status;
    if (call.invocation.inputs.count && caller_is_probing(&call))
        return hand_over(&call);
    if (call.invocation.mode == NVCC_UNSPLIT_MODE && makes_device_code(args) && !wrapper_check_unsplit(&call))
        return 1;
    if (call.invocation.mode == NVCC_UNSPLIT_MODE || !call.invocation.inputs.count)
        return hand_over(&call);
    replace_words(&call, all_words);
    build_id_join();
    if (is_driven_from_elsewhere(&call))
        call.layout.start = NULL;

    Compiled compiled = {0};
    if (!can_split(&call) || !wrapper_plan(&call, &compiled)) {
        if (!wrapper_check_unsplit(&call))
            return 1;
        return hand_over(&call);
    }
    if (!wrapper_compile(&call, &compiled))
        return compiled.failure ? compiled.failure : 1;
    return wrapper_finish(&call, &compiled);
}
