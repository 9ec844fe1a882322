#include "model/project/checks.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "model/project/compile_flags.h"
#include "model/project/settings.h"
#include "model/project/targets.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/libraries.h"

#define EMPTY_PROGRAM "int main(void) { return 0; }\n"

typedef struct {
    const char *source, *text;
    StrList compile, link; // `link` is empty unless it is linked
} Trial;

// "defaults" may itself use checks, so it is read in a scope where all of them are false.
static bool read_defaults(Scope *scope, Settings *settings)
{
    Scope *copy = NEW(Scope);
    *copy = (Scope){scope->document,     scope->layout,           scope->remembered, .cuda = scope->cuda,
                    .part = scope->part, .parent = scope->parent, .original = scope, .noted = scope->noted};
    Blocks blocks = {0};
    if (!scope_declare(copy, scope->given, (StrList){0}) ||
        !blocks_that_apply(copy, json_get(scope->document->root, "defaults"), &blocks) ||
        !settings_read_defaults(copy, blocks, settings))
        return false;
    scope->noted = copy->noted;
    Settings outer = {0};
    if (scope->parent && !read_defaults(scope->parent, &outer))
        return false;
    if (outer.archs.count)
        settings->archs = outer.archs;
    // The build may have yet to make them.
    settings->lists[LIBS] = (StrList){0};
    settings->language = LANGUAGE_CUDA;
    return true;
}

static bool nvcc_command(Scope *scope, const Settings *settings, bool is_linked, StrList *command)
{
    const Scope *outermost = scope_outermost(scope);
    Archs archs = {0};
    EACH (spelling, settings->archs)
        if (!archs_add(outermost->toolchain, spelling->text, outermost->native, &archs))
            return document_blame(scope->document, spelling->origin);
    Request request = {PRODUCT_OBJECT, .nvcc_flags = archs_flags(archs, PRODUCT_OBJECT, false)};
    // The trial has no device link.
    if (!is_linked && (settings->rdc == SWITCH_ON || settings->lto == SWITCH_ON))
        ADD(&request.nvcc_flags, "-rdc=true");
    request_add_settings(&request, outermost->toolchain, settings);
    StrList flags = {0};
    if (!request_nvcc_flags(&request, &flags))
        return false;
    *command = planner_command(&outermost->toolchain->planner, flags);
    return true;
}

static StrList link_command(const Toolchain *toolchain, const Settings *settings, const char *object)
{
    StrList command = host_link_command(toolchain);
    ADD(&command, object, "-o", path_with_extension(object, ".out"), "-Wl,--start-group");
    list_extend(&command, settings->lists[LINK_FLAGS]);
    EACH (lib, settings->lists[LIBS]) {
        if (**lib == '-' || lib_is_path(*lib))
            ADD(&command, *lib);
        else
            ADD(&command,
                str_concat("-l", str_or(library_by_name(toolchain, *lib, settings->lists[LIB_DIRS]).link_name,
                                        *lib)));
    }
    list_extend(&command, runtime_libraries(toolchain, settings->cudart));
    list_add_each(&command, "-L", settings->lists[LIB_DIRS]);
    list_add_each(&command, "-L", toolchain->lib_folders);
    list_add_each(&command, "-L", toolchain->stub_folders);
    ADD(&command, "-Wl,--end-group");
    return command;
}

// `stem` is the path of the trial's files.
static bool plan_trial(Scope *scope, const Settings *settings, const char *stem, bool is_linked, Trial *trial)
{
    static const char *const extensions[] = {
        [LANGUAGE_CUDA] = ".cu", [LANGUAGE_CXX] = ".cpp", [LANGUAGE_C] = ".c"};
    const Toolchain *toolchain = scope_outermost(scope)->toolchain;
    const char *object = str_concat(stem, ".o");
    trial->source = str_concat(stem, extensions[settings->language]);
    if (settings->language != LANGUAGE_CUDA)
        trial->compile = host_compile_command(toolchain, settings, settings->language, false);
    else if (!nvcc_command(scope, settings, is_linked, &trial->compile))
        return false;
    ADD(&trial->compile, "-c", trial->source, "-o", object);
    if (is_linked)
        trial->link = link_command(toolchain, settings, object);
    return true;
}

static ProcessResult run_trial(const Probe *probe, const Trial *trial)
{
    if (!file_write(trial->source, bytes_of(trial->text)))
        return (ProcessResult){CANNOT_RUN_STATUS, error_text()};
    const ProcessResult result = probe_run(probe, trial->compile);
    return result.status || !trial->link.count ? result : probe_run(probe, trial->link);
}

// A failure says something of the text only if the tools ran to their end, and take an empty program.
static bool run_check(Probe *probe, const Trial *trial, const Trial *control, bool *passes)
{
    if (!probe_begin(probe))
        return false;
    ProcessResult result = run_trial(probe, trial);
    *passes = !result.status;
    if (result.status >= CANNOT_RUN_STATUS && result.status != UINT8_MAX)
        return fail("the check's compiler %s", process_ending(result.status)) ||
               hint("%s has the command and its output", probe_log(probe));
    if (!*passes)
        result = run_trial(probe, control);
    if (result.status)
        return fail("this check cannot be made, since even an empty program fails with the project's "
                    "flags:\n%s",
                    str_trim(result.output)) ||
               hint("a check takes the settings of \"defaults\"; %s has the commands", probe_log(probe));
    return probe_finish(probe, cJSON_CreateBool(*passes));
}

static bool read_text(Scope *scope, const cJSON *var, bool is_linked, const char **text)
{
    if (!expand_text(scope, json_get(var, "compiles"), text))
        return false;
    // ISO C has no empty source, so a check of a flag gets this too.
    const bool needs_main = (is_linked || !**text) && !str_matches(*text, "(^|[^A-Za-z0-9_])main *\\(");
    *text = str_format("%s\n%s", *text, needs_main ? EMPTY_PROGRAM : "");
    return true;
}

bool check_evaluate(Scope *scope, const cJSON *var, bool *passes)
{
    Settings defaults = {0};
    if (!read_defaults(scope, &defaults))
        return false;
    Settings settings = defaults;
    if (!settings_read(scope, var, &settings))
        return false;
    if (settings.language == LANGUAGE_C && !scope_outermost(scope)->toolchain->programs[PROGRAM_CC])
        return fail_at(scope->document, var, "cannot find a C compiler for this check") ||
               hint("install gcc, or name one with CC or -D tools.cc=PATH");
    defaults.language = settings.language;
    const bool is_linked =
        json_get(var, "libs") || json_get(var, "link_flags") || json_get(var, "pkg_config");
    Probe probe = scope_probe(scope, str_concat("checks/", var->string));
    const char *folder = layout_path(scope->layout, probe.folder);
    Trial trial = {0};
    Trial control = {.text = EMPTY_PROGRAM};
    if (!read_text(scope, var, is_linked, &trial.text) ||
        !plan_trial(scope, &settings, path_join(folder, "check"), is_linked, &trial) ||
        !plan_trial(scope, &defaults, path_join(folder, "empty"), is_linked, &control))
        return false;
    probe.question =
        hash_list(LIST(probe.question, trial.text, hash_list(trial.compile), hash_list(trial.link)));
    const cJSON *answer = probe_recall(&probe);
    *passes = cJSON_IsTrue(answer);
    return answer || run_check(&probe, &trial, &control, passes) || document_blame(scope->document, var);
}
