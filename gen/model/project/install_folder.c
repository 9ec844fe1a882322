#include "model/project/install_folder.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/project/python.h"

#include <string.h>

#define LIBDIR_NAME "install.libdir"
#define PYTHON_NAME "install.python"

static void set_local(Map *locals, const char *name, const char *value)
{
    StrList *values = NEW(StrList);
    ADD(values, value);
    // The table is the target's, and stays as it is.
    const Map own = *locals;
    *locals = (Map){0};
    for (size_t i = 0; i < own.capacity; i++)
        if (own.slots[i].key)
            map_put(locals, own.slots[i].key, own.slots[i].value);
    map_put(locals, name, values);
}

static bool read_to(Scope *scope, const cJSON *value, const char **folder)
{
    const char *written = NULL;
    set_local(&scope->locals, LIBDIR_NAME, install_libdir(&scope_outermost(scope)->install));
    // Python is asked only where it is needed.
    if (strstr(value_text(value), "${" PYTHON_NAME "}")) {
        if (!python_install_folder(scope, value, &written))
            return false;
        set_local(&scope->locals, PYTHON_NAME, written);
    }
    if (!expand_string(scope, value, &written))
        return false;
    *folder = install_folder_spelling(written);
    return (*folder && *written) ||
           fail_at(scope->document, value, "\"%s\" is no folder below the prefix", written) ||
           hint("give it from the prefix, as in \"share/%s\"; \".\" is the prefix itself", scope->part->name);
}

static bool read_module_folder(Scope *scope, const cJSON *to, Target *target)
{
    const char *site = NULL;
    if (to ? !read_to(scope, to, &site) : !python_install_folder(scope, target->origin, &site))
        return false;
    target->install_folder = path_join(site, path_folder(str_replace(target->own_name, ".", "/")));
    return true;
}

bool install_folder_read(Scope *scope, Target *target)
{
    const cJSON *to = json_get(target->origin, "to");
    switch (target->type) {
    case TARGET_EXECUTABLE:
        target->install_folder = "bin";
        return true;
    case TARGET_PYTHON:
        return read_module_folder(scope, to, target);
    case TARGET_FILES:
        if (to)
            return read_to(scope, to, &target->install_folder);
        return fail_at(scope->document, target->origin, "target \"%s\" needs \"to\"", target->name) ||
               hint("\"to\" is the folder below the prefix, such as \"share/%s\"", scope->part->name);
    default:
        target->install_folder = install_libdir(&scope_outermost(scope)->install);
        return true;
    }
}
