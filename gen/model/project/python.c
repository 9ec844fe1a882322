#include "model/project/python.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/program.h"
#include "base/template.h"
#include "model/project/settings.h"

#include <stdlib.h>
#include <string.h>

#define PACKAGES "torch pybind11"
// The question about the interpreter itself.
#define ITSELF "python"
// Packages print too, so the answer is the line that starts with this.
#define ANSWER_MARK "cuninja-answer:"

bool python_interpreter(Scope *scope, const cJSON *origin, const char **program)
{
    const cJSON *named = json_get(json_get(scope->document->root, "tools"), "python");
    const char *name = json_string(scope->given, "tools.python");
    if (!name && named) {
        origin = named;
        if (!expand_string(scope, named, &name))
            return false;
    }
    name = str_or(name, "python3");
    *program = program_on_path(name);
    return *program || fail_at(scope->document, origin, "cannot find the Python interpreter %s", name) ||
           hint("name one with -D tools.python=PATH");
}

static const char *signature_of(const char *program, const cJSON *answer)
{
    StrList parts = LIST(program, file_signature(program), template_python_query);
    const StrList files = json_strings(answer, "files");
    EACH (file, files)
        ADD(&parts, file_signature(*file));
    return hash_list(parts);
}

static bool run_query(const Scope *scope, const cJSON *origin, const char *program, const char *subject,
                      cJSON **answer)
{
    const ProcessResult result =
        process_run(LIST(program, "-c", template_python_query, subject), NULL, OUTPUT_CAPTURE_STDOUT);
    const char *line = strstr(result.output, ANSWER_MARK);
    *answer = line && !result.status ? cJSON_Parse(line + strlen(ANSWER_MARK)) : NULL;
    if (!*answer)
        return fail_at(scope->document, origin, "%s does not answer as Python 3 does", program) ||
               hint("name another interpreter with -D tools.python=PATH");
    if (!json_string(*answer, "error"))
        return true;
    return fail_at(scope->document, origin, "%s %s", program, json_string(*answer, "error")) ||
           hint("%s, or name another interpreter with -D tools.python=PATH", json_string(*answer, "fix"));
}

static bool ask(Scope *scope, const cJSON *origin, const char *subject, const cJSON **answer)
{
    const char *program = NULL;
    scope = scope_outermost(scope);
    if (!python_interpreter(scope, origin, &program))
        return false;
    // No var's name has a space.
    const char *key = str_concat("python ", subject);
    *answer = json_get(scope->remembered, key);
    if (!str_equal(json_string(*answer, "signature"), signature_of(program, *answer))) {
        cJSON *fresh = NULL;
        if (!run_query(scope, origin, program, subject, &fresh))
            return false;
        json_set_string(fresh, "signature", signature_of(program, fresh));
        json_set(scope->remembered, key, fresh);
        *answer = fresh;
    }
    ADD(&scope->watched, program);
    list_extend(&scope->watched, json_strings(*answer, "files"));
    return true;
}

bool python_module_file(Scope *scope, const Target *target, const char **name)
{
    if (!str_matches(target->own_name, "^[A-Za-z_][A-Za-z0-9_]*(\\.[A-Za-z_][A-Za-z0-9_]*)*$"))
        return fail("Python cannot import a module named \"%s\"", target->own_name) ||
               hint("use letters, digits and _; \"package.module\" puts it into a package's folder") ||
               fail_place(document_key_place(scope->document, target->origin));
    const cJSON *answer = NULL;
    if (!ask(scope, json_get(target->origin, "type"), ITSELF, &answer))
        return false;
    *name = str_concat(str_replace(target->own_name, ".", "/"), str_or(json_string(answer, "suffix"), ".so"));
    return true;
}

bool python_install_folder(Scope *scope, const cJSON *origin, const char **folder)
{
    const cJSON *answer = NULL;
    if (!ask(scope, origin, ITSELF, &answer))
        return false;
    // Debian's interpreter has a name of its own for that folder, in these two prefixes.
    const bool is_systems =
        str_among(str_or(scope_outermost(scope)->install.prefix, "/usr"), "/usr /usr/local");
    *folder = str_or(json_string(answer, is_systems ? "system_site" : "site"), "lib");
    return true;
}

// Structures such as cudaDeviceProp change between major releases.
static bool check_cuda_version(Scope *scope, const cJSON *origin, const char *subject, const cJSON *answer)
{
    const char *theirs = json_string(answer, "cuda");
    const char *ours = scope_outermost(scope)->cuda;
    if (!theirs || !ours || strtoul(theirs, NULL, 10) == strtoul(ours, NULL, 10))
        return true;
    return fail_at(scope->document, origin, "%s was built with CUDA %s, but the toolkit is CUDA %s", subject,
                   theirs, ours) ||
           hint("choose a toolkit of CUDA %lu with -D tools.nvcc=PATH, or install a %s for CUDA %lu",
                strtoul(theirs, NULL, 10), subject, strtoul(ours, NULL, 10));
}

static bool add_answer(Scope *scope, const cJSON *origin, const char *subject, Settings *settings)
{
    const cJSON *answer = NULL;
    if (!ask(scope, origin, subject, &answer) || !check_cuda_version(scope, origin, subject, answer))
        return false;
    Settings own = {0};
    for (size_t i = 0; i < LIST_SETTING_COUNT; i++) {
        own.lists[i] = json_strings(answer, list_setting_key((ListSetting)i));
        own.origins[i] = origin;
    }
    settings_apply(settings, &own);
    return true;
}

static bool add_packages(Scope *scope, const cJSON *list, StrList *added, Settings *settings)
{
    StrList names = {0};
    if (!expand_list(scope, list, &names))
        return false;
    EACH (name, names) {
        const cJSON *origin = item_starting(list, *name);
        if (!str_among(*name, PACKAGES))
            return fail_at(scope->document, origin, "\"python_packages\" cannot hold \"%s\"", *name) ||
                   hint_nearest(list_split(PACKAGES, " "), *name) ||
                   hint("a var's \"command\" can ask any other package for its flags");
        if (!list_has(*added, *name) && !add_answer(scope, origin, *name, settings))
            return false;
        ADD(added, *name);
    }
    return true;
}

bool python_add_settings(Scope *scope, Target *target)
{
    Settings settings = {0};
    StrList packages = {0};
    EACH (block, target->blocks)
        if (!add_packages(scope, json_get(*block, "python_packages"), &packages, &settings))
            return false;
    if (!packages.count && target->type != TARGET_PYTHON)
        return true;
    if (!add_answer(scope, json_get(target->origin, "type"), ITSELF, &settings))
        return false;
    if (target->type == TARGET_PYTHON && list_has(packages, "torch")) {
        const StrList parts = list_split(target->own_name, ".");
        const Settings named = {.lists[DEFINES] = LIST(str_concat("TORCH_EXTENSION_NAME=", LAST(parts)))};
        settings_apply(&settings, &named);
    }
    settings_apply(&settings, &target->own_settings);
    target->own_settings = settings;
    return true;
}
