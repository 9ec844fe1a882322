#include "model/project/settings.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/cmake_packages.h"
#include "model/project/flag_paths.h"
#include "model/project/keys.h"
#include "model/project/link_mode.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/nvcc_args.h"

const char *list_setting_key(ListSetting setting)
{
    static const char *const keys[LIST_SETTING_COUNT] = {
        [INCLUDES] = "includes",
        [SYSTEM_INCLUDES] = "system_includes",
        [DEFINES] = "defines",
        [NVCC_FLAGS] = "nvcc_flags",
        [HOST_FLAGS] = "host_flags",
        [PTXAS_FLAGS] = "ptxas_flags",
        [C_FLAGS] = "c_flags",
        [CXX_FLAGS] = "cxx_flags",
        [NVLINK_FLAGS] = "nvlink_flags",
        [LINK_FLAGS] = "link_flags",
        [LIBS] = "libs",
        [LIB_DIRS] = "lib_dirs",
        [INPUTS] = "inputs",
    };
    return keys[setting];
}

static void extend_list(Settings *settings, ListSetting setting, SettingsLayers layers)
{
    StrList *list = &settings->lists[setting];
    // Several Settings may share a list, so it is copied before it grows.
    bool is_copy = false;
    EACH (layer, layers) {
        const StrList more = (*layer)->lists[setting];
        if (!more.count)
            continue;
        settings->origins[setting] = (*layer)->origins[setting];
        if (!list->count) {
            *list = more;
            continue;
        }
        if (!is_copy)
            *list = list_copy(*list);
        is_copy = true;
        list_extend(list, more);
    }
    if (is_copy && setting == INPUTS)
        *list = list_unique(*list);
}

static void replace_values(Settings *settings, const Settings *over)
{
    if (over->archs.count)
        settings->archs = over->archs;
    if (over->std)
        settings->std = over->std;
    if (over->least_std.rank > settings->least_std.rank)
        settings->least_std = over->least_std;
    if (over->language)
        settings->language = over->language;
    if (over->cudart)
        settings->cudart = over->cudart;
    if (over->rdc)
        settings->rdc = over->rdc;
    if (over->lto)
        settings->lto = over->lto;
}

void settings_apply_all(Settings *settings, SettingsLayers layers)
{
    for (size_t i = 0; i < LIST_SETTING_COUNT; i++)
        extend_list(settings, (ListSetting)i, layers);
    const ImportedTargets earlier = settings->imports;
    settings->imports = (ImportedTargets){0};
    EACH (import, earlier)
        PUSH(&settings->imports, *import);
    EACH (layer, layers) {
        replace_values(settings, *layer);
        EACH (import, (*layer)->imports)
            PUSH(&settings->imports, *import);
    }
}

void settings_apply(Settings *settings, const Settings *over)
{
    settings_apply_all(settings, (SettingsLayers){.items = &over, .count = 1});
}

// The key that must be used in place of such an option, or NULL.
static const char *graph_key(NvccRole role)
{
    switch (role) {
    case NVCC_ARCH:
    case NVCC_CODE:
    case NVCC_GENCODE:
        return "archs";
    case NVCC_RDC:
    case NVCC_COMPILE_RELOCATABLE:
    case NVCC_COMPILE_WHOLE:
        return "rdc";
    case NVCC_LTO:
        return "lto";
    case NVCC_CCBIN:
        return "tools.cxx";
    case NVCC_LANGUAGE:
        return "language";
    default:
        return NULL;
    }
}

// nvcc takes these for a compile too, but the host compiler links, and never sees them.
static const char *link_key(NvccRole role)
{
    switch (role) {
    case NVCC_LIBRARY:
        return "libs";
    case NVCC_LIBRARY_FOLDER:
        return "lib_dirs";
    case NVCC_LINKER_FLAGS:
        return "link_flags";
    case NVCC_CUDART:
        return "cudart";
    case NVCC_SHARED:
        return "type";
    default:
        return NULL;
    }
}

static void note_if_idle(Scope *scope, const cJSON *origin, const NvccArg *arg)
{
    const char *written = arg->words.items[0];
    const char *key = link_key(arg->role);
    const char *reason = NULL;
    if (key)
        reason = str_format("does not reach the link; use the key \"%s\"", key);
    else if (arg->role == NVCC_WATCH_NVCC)
        reason = "has no effect, since nvcc only plans the steps";
    if (reason && map_add(&scope->noted, written))
        note("%s: \"%s\" in \"nvcc_flags\" %s",
             place_text(document_place(scope->document, item_starting(origin, written))), written, reason);
}

// Reads options files into `flags`, and drops what does not bear on a compile. `origin` is their list.
static bool nvcc_flags_check(Scope *scope, const cJSON *origin, StrList *flags)
{
    NvccArgs parsed = {0};
    if (!nvcc_args_parse(*flags, &parsed, &scope->watched))
        return document_blame(scope->document, origin);
    EACH (arg, parsed) {
        const char *written = arg->words.items[0];
        const char *key = graph_key(arg->role);
        note_if_idle(scope, origin, arg);
        const bool is_refused = key || nvcc_option_is_mode(arg->role) || arg->role == NVCC_OUTPUT;
        if (!is_refused)
            continue;
        fail_at(scope->document, item_starting(origin, written), "\"%s\" cannot stand in \"nvcc_flags\"",
                written);
        if (key)
            return hint("use the key \"%s\"", key);
        return hint("the target's \"type\" and \"output\" say what is made");
    }
    *flags = nvcc_args_for_plan(parsed);
    return true;
}

static bool refuse_flag(const Scope *scope, const cJSON *list, const char *flag, const char *fix)
{
    return fail_at(scope->document, item_starting(list, flag), "\"%s\" takes names, not flags such as \"%s\"",
                   list->string, flag) ||
           hint("%s", fix);
}

// What else an imported target brings goes into `imported`.
static bool add_library(Scope *scope, const cJSON *list, const char *lib, LinkMode mode, StrList *items,
                        Settings *imported)
{
    bool is_target = false;
    if (!cmake_target_add(scope, lib, item_starting(list, lib), imported, &is_target))
        return false;
    StrList libs = imported->lists[LIBS];
    imported->lists[LIBS] = (StrList){0};
    if (!is_target)
        libs = LIST(lib_is_path(lib) ? lib_path(scope->part, lib) : lib);
    EACH (each, libs)
        list_extend(items, **each == '-' ? LIST(*each) : link_mode_enclose(mode, *each));
    return true;
}

// A mode ends with its list, so each library gets flags of its own.
static bool read_libs(Scope *scope, const cJSON *list, StrList *items, Settings *imported)
{
    const StrList written = *items;
    LinkState state = {0};
    *items = (StrList){0};
    EACH (item, written) {
        if (**item != '-' && !add_library(scope, list, *item, state.mode, items, imported))
            return false;
        if (str_starts(*item, "-l"))
            return refuse_flag(scope, list, *item, "leave out the -l");
        if (**item == '-' && !link_state_apply_item(&state, *item))
            return refuse_flag(
                scope, list, *item,
                "put it into \"link_flags\"; only -Wl,--whole-archive, -Wl,-Bstatic, -Wl,--as-needed "
                "and their opposites stand among libraries");
    }
    return true;
}

typedef struct {
    Scope *scope;
    const char *shadowed; // a file that the tool would find in the outermost project
} Move;

// A file that is not there is left to the tool's search, which starts in the outermost project's folder.
static const char *moved_path(const char *path, FlagPath kind, void *context)
{
    Move *move = context;
    const Part *part = move->scope->part;
    if (*path == '/')
        return path;
    if (kind == FLAG_FOLDER || file_exists(path_join(part->layout.root, path)))
        return part_path(part, path);
    if (kind == FLAG_FILE) {
        glob_watch(part_path(part, path), &move->scope->watched);
        glob_watch(path, &move->scope->watched);
        if (file_exists(path))
            move->shadowed = path;
    }
    return path;
}

static bool move_flags(Scope *scope, const cJSON *list, StrList *flags)
{
    Move move = {scope, NULL};
    *flags = flags_change_paths(*flags, moved_path, &move);
    return !move.shadowed ||
           fail_at(scope->document, item_starting(list, move.shadowed),
                   "\"%s\" is not in this project's folder, and the outer project's file would be taken",
                   move.shadowed) ||
           hint("give its path from %s", scope->part->folder);
}

static bool read_list(Scope *scope, const cJSON *value, ListSetting setting, StrList *items,
                      Settings *imported)
{
    if (!expand_list(scope, value, items))
        return false;
    if (setting == LIBS)
        return read_libs(scope, value, items, imported);
    const bool are_flags = str_ends(list_setting_key(setting), "_flags");
    if (are_flags && part_is_subproject(scope->part) && !move_flags(scope, value, items))
        return false;
    EACH (item, *items) {
        if (setting == INCLUDES || setting == SYSTEM_INCLUDES || setting == LIB_DIRS)
            *item = part_path(scope->part, *item);
        if (setting == DEFINES && **item == '-')
            return refuse_flag(scope, value, *item, "leave out the -D");
    }
    return setting != NVCC_FLAGS || nvcc_flags_check(scope, value, items);
}

static bool read_archs(Scope *scope, const cJSON *list, ArchSpellings *archs)
{
    EACH_MEMBER (item, list) {
        StrList texts = {0};
        if (!expand_items(scope, item, &texts))
            return false;
        // An option is one string, and so holds a list as "80,90".
        const StrList spellings = list_split(list_join(texts, ","), ARCH_SEPARATORS);
        EACH (spelling, spellings)
            PUSH(archs, {*spelling, item});
    }
    return !list || archs->count || fail_at(scope->document, list, "\"archs\" is empty") ||
           hint("leave the key out for nvcc's default");
}

static bool read_switch(Scope *scope, const cJSON *value, Switch *setting)
{
    bool on = false;
    if (!expand_switch(scope, value, &on))
        return false;
    if (value)
        *setting = on ? SWITCH_ON : SWITCH_OFF;
    return true;
}

static bool read_language(Scope *scope, const cJSON *value, Language *language)
{
    static const Language by_choice[] = {LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C};
    size_t choice = 0;
    if (!value)
        return true;
    if (!expand_choice(scope, value, key_find("language", IN_TARGET)->choices, &choice))
        return false;
    *language = by_choice[choice];
    return true;
}

static bool read_cudart(Scope *scope, const cJSON *value, Cudart *cudart)
{
    static const Cudart by_choice[] = {CUDART_STATIC, CUDART_SHARED, CUDART_NONE};
    size_t choice = 0;
    if (!value)
        return true;
    if (!expand_choice(scope, value, key_find("cudart", IN_TARGET)->choices, &choice))
        return false;
    *cudart = by_choice[choice];
    return true;
}

static bool read_std(Scope *scope, const cJSON *value, const char **std)
{
    if (!value)
        return true;
    return expand_string(scope, value, std) &&
           (str_starts(*std, "c++") || fail_at(scope->document, value, "\"std\" cannot be \"%s\"", *std) ||
            hint("write it as in \"c++17\"; a C standard goes into \"c_flags\""));
}

bool settings_read(Scope *scope, const cJSON *block, Settings *settings)
{
    Settings own = {0};
    Settings imported = {0};
    for (size_t i = 0; i < LIST_SETTING_COUNT; i++) {
        imported.origins[i] = json_get(block, "libs");
        if (i == INPUTS)
            continue;
        own.origins[i] = json_get(block, list_setting_key((ListSetting)i));
        if (own.origins[i] && !read_list(scope, own.origins[i], (ListSetting)i, &own.lists[i], &imported))
            return false;
    }
    const bool ok = read_archs(scope, json_get(block, "archs"), &own.archs) &&
                    read_std(scope, json_get(block, "std"), &own.std) &&
                    read_switch(scope, json_get(block, "rdc"), &own.rdc) &&
                    read_switch(scope, json_get(block, "lto"), &own.lto) &&
                    read_language(scope, json_get(block, "language"), &own.language) &&
                    read_cudart(scope, json_get(block, "cudart"), &own.cudart) &&
                    pkg_config_add(scope, json_get(block, "pkg_config"), &own);
    if (!ok)
        return false;
    // The block's own header folders come first, and its own single values win.
    settings_apply(settings, &own);
    settings_apply(settings, &imported);
    replace_values(settings, &own);
    return true;
}

bool settings_read_defaults(Scope *scope, Blocks blocks, Settings *defaults)
{
    EACH (block, blocks)
        if (!settings_read(scope, *block, defaults))
            return false;
    const char *archs = json_string(scope_outermost(scope)->given, "archs");
    if (!archs)
        return true;
    const StrList spellings = list_split(archs, ARCH_SEPARATORS);
    defaults->archs = (ArchSpellings){0};
    EACH (spelling, spellings)
        PUSH(&defaults->archs, {*spelling, NULL});
    return spellings.count || fail("-D archs is empty") || hint("-U archs goes back to the description's");
}
