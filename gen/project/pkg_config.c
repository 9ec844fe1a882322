#include "project/pkg_config.h"

#include "base/process.h"
#include "base/program.h"
#include "base/shell.h"

static bool ask(Scope *scope, const cJSON *origin, const char *question, const char *package, StrList *words)
{
    const char *key = str_format("pkg-config %s %s", question, package);
    const char *answer = map_get(&scope->answers, key);
    if (!answer) {
        const char *program = environment_get("PKG_CONFIG") ? environment_get("PKG_CONFIG") : "pkg-config";
        const ProcessResult result =
            process_run(LIST(program, question, "--", package), NULL, OUTPUT_CAPTURE_STDOUT);
        if (result.status)
            return fail_at(scope->document, origin, "%s cannot find \"%s\"", program, package) ||
                   hint("install its development package and pkg-config, or set PKG_CONFIG_PATH and run "
                        "`cuninja gen`");
        answer = result.output;
        map_put(&scope->answers, key, answer);
    }
    return shell_split(answer, NULL, words) ||
           fail_at(scope->document, origin, "pkg-config's answer for \"%s\" has an open quote", package);
}

static bool take(Settings *settings, const char *word, const char *option, ListSetting setting)
{
    const char *value = str_after(word, option);
    if (value && *value)
        ADD(&settings->lists[setting], value);
    return value && *value;
}

bool pkg_config_add(Scope *scope, const cJSON *packages, Settings *settings)
{
    StrList names = {0};
    if (!expand_list(scope, packages, &names))
        return false;
    EACH (name, names) {
        StrList compile = {0};
        StrList link = {0};
        if (!ask(scope, packages, "--cflags", *name, &compile) ||
            !ask(scope, packages, "--libs", *name, &link))
            return false;
        EACH (word, compile) {
            if (take(settings, *word, "-I", INCLUDES) || take(settings, *word, "-D", DEFINES))
                continue;
            ADD(&settings->lists[C_FLAGS], *word);
            ADD(&settings->lists[CXX_FLAGS], *word);
            ADD(&settings->lists[HOST_FLAGS], *word);
        }
        EACH (word, link)
            if (!take(settings, *word, "-L", LIB_DIRS) && !take(settings, *word, "-l", LIBS))
                ADD(&settings->lists[LINK_FLAGS], *word);
    }
    return true;
}
