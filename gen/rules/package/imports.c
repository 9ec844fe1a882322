#include "rules/package/imports.h"

// A package that lies in the project will be gone with it, so what it brings is installed in its place.
static bool can_be_found_again(const ImportedTarget *import)
{
    const StrList *lists = import->brought.lists;
    StrList paths = list_copy(lists[INCLUDES]);
    list_extend(&paths, lists[SYSTEM_INCLUDES]);
    EACH (lib, lists[LIBS])
        if (**lib != '-' && lib_is_path(*lib))
            ADD(&paths, *lib);
    EACH (path, paths)
        if (path_is_projects(*path))
            return false;
    return import->search != NULL;
}

static void add_imports(const Settings *settings, Map *seen, ImportedTargets *imports)
{
    EACH (import, settings->imports)
        if (can_be_found_again(*import) && map_add(seen, (*import)->name))
            PUSH(imports, *import);
}

ImportedTargets imports_to_compile(const Settings *public)
{
    ImportedTargets imports = {0};
    add_imports(public, &(Map){0}, &imports);
    return imports;
}

ImportedTargets imports_to_link(const ResolvedTarget *resolved, const Settings *public)
{
    const Target *target = resolved->target;
    ImportedTargets imports = {0};
    Map seen = {0};
    add_imports(public, &seen, &imports);
    EACH (member, resolved->closure.members)
        if (target->type == TARGET_STATIC)
            add_imports(*member == target ? &target->settings : &(*member)->own_settings, &seen, &imports);
    return imports;
}

// Flags go only as the whole run, since "-Xlinker" or "-isystem" may stand before others too.
static StrList without_run(StrList flags, StrList run)
{
    StrList rest = {0};
    for (size_t i = 0; i < flags.count; i++) {
        if (run.count && i + run.count <= flags.count &&
            list_equal(list_from(flags.items + i, run.count), run))
            i += run.count - 1;
        else
            ADD(&rest, flags.items[i]);
    }
    return rest;
}

bool imports_bring(ImportedTargets imports, ListSetting setting, const char *item)
{
    EACH (import, imports)
        if (list_has((*import)->brought.lists[setting], item))
            return true;
    return false;
}

StrList imports_subtract(ImportedTargets imports, ListSetting setting, StrList items)
{
    if (str_ends(list_setting_key(setting), "_flags")) {
        EACH (import, imports)
            items = without_run(items, (*import)->brought.lists[setting]);
        return items;
    }
    StrList rest = {0};
    EACH (item, items)
        if (!imports_bring(imports, setting, *item))
            ADD(&rest, *item);
    return rest;
}
