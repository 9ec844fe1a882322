// What pkg-config says of a package, as settings. Each question is asked once in a scope, and the files
// behind the answer are watched.
#include "model/project/settings.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/shell.h"
#include "model/project/link_mode.h"
#include "model/project/macros.h"

#include <string.h>

static const char *pkg_config_program(void)
{
    return str_or(environment_get("PKG_CONFIG"), "pkg-config");
}

static bool ask(Scope *scope, const cJSON *origin, const char *question, const char *package, StrList *words)
{
    const char *key = str_format("pkg-config %s %s", question, package);
    const char *answer = map_get(&scope->answers, key);
    if (!answer) {
        const char *program = pkg_config_program();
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

// Empty for a question that this pkg-config does not know.
static const char *ask_quietly(const char *question, const char *package)
{
    const ProcessResult result =
        process_run(LIST(pkg_config_program(), question, "--", package), NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return "";
    return str_trim(result.output);
}

static void watch_pc_file(Scope *scope, const char *package)
{
    StrList paths = list_split(ask_quietly("--path", package), "\n");
    // Only pkgconf has --path.
    if (!paths.count) {
        const char *stem = str_format("%s/%s", ask_quietly("--variable=pcfiledir", package), package);
        ADD(&paths, package, str_concat(stem, ".pc"), str_concat(stem, "-uninstalled.pc"));
    }
    // The folder too, since a package manager gives a new file an old date.
    EACH (path, paths)
        if (str_ends(*path, ".pc") && file_exists(*path))
            ADD(&scope->watched, *path, path_folder(*path));
}

// `packages` is as in "a >= 1.2, b". Private requirements count, since --cflags has their flags.
static void watch_packages(Scope *scope, const char *packages)
{
    const StrList words = list_split(packages, ", \t\n");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strchr("<>=!", *word)) {
            const bool version_follows = !word[strspn(word, "<>=!")];
            if (version_follows)
                i++;
        } else if (map_add(&scope->packages, word)) {
            watch_pc_file(scope, word);
            watch_packages(scope, ask_quietly("--print-requires", word));
            watch_packages(scope, ask_quietly("--print-requires-private", word));
        }
    }
}

// A new file in one of these can hide the one in use.
static void watch_search_folders(Scope *scope)
{
    StrList folders = environment_list("PKG_CONFIG_PATH", ":");
    list_extend(&folders, environment_list("PKG_CONFIG_LIBDIR", ":"));
    EACH (folder, folders)
        glob_watch(*folder, &scope->watched);
}

static bool take(Settings *settings, const char *word, const char *option, ListSetting setting)
{
    const char *value = str_after(word, option);
    if (value && *value)
        ADD(&settings->lists[setting], value);
    return value && *value;
}

static void add_compiler_flags(Settings *settings, StrList flags)
{
    list_extend(&settings->lists[C_FLAGS], flags);
    list_extend(&settings->lists[CXX_FLAGS], flags);
    list_extend(&settings->lists[HOST_FLAGS], flags);
}

static void add_compile_flags(Settings *settings, StrList words)
{
    Macros macros = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (str_among(word, "-D -U") && i + 1 < words.count)
            word = str_concat(word, words.items[++i]);
        if (!take(settings, word, "-I", INCLUDES) && !macros_add(&macros, word))
            add_compiler_flags(settings, LIST(word));
    }
    EACH (macro, macros) {
        if (macro->is_undefined)
            add_compiler_flags(settings, macro_flags(*macro));
        else
            ADD(&settings->lists[DEFINES], macro->definition);
    }
}

static void add_link_flags(Scope *scope, Settings *settings, StrList words)
{
    const LinkItems line = link_items_of(words);
    EACH (item, line.items) {
        const char *text = list_join(item->words, "");
        const bool is_library_file =
            item->kind == LINK_FILE && lib_is_path(text) && !link_mode_is_plain(item->mode);
        if (item->kind == LINK_LIBRARY)
            list_extend(&settings->lists[LIBS], link_mode_enclose(item->mode, text));
        else if (is_library_file)
            list_extend(&settings->lists[LIBS],
                        link_mode_enclose(item->mode, lib_path(scope_outermost(scope)->part, text)));
        else if (!take(settings, text, "-L", LIB_DIRS))
            list_extend(&settings->lists[LINK_FLAGS], item->words);
    }
    // Left on, it is meant for the libraries of the package's user too.
    if (line.state.mode.as_needed == SWITCH_OFF)
        ADD(&settings->lists[LINK_FLAGS], "-Wl,--no-as-needed");
}

bool pkg_config_add(Scope *scope, const cJSON *packages, Settings *settings)
{
    StrList names = {0};
    if (!expand_list(scope, packages, &names))
        return false;
    StrList compile = {0};
    EACH (name, names) {
        StrList link = {0};
        if (!ask(scope, packages, "--cflags", *name, &compile) ||
            !ask(scope, packages, "--libs", *name, &link))
            return false;
        if (!scope->packages.count)
            watch_search_folders(scope);
        watch_packages(scope, *name);
        add_link_flags(scope, settings, link);
    }
    add_compile_flags(settings, compile);
    return true;
}
