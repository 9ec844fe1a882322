#include "model/project/model.h"

#include "base/path.h"
#include "model/project/keys.h"

#include <string.h>

bool path_is_projects(const char *path)
{
    return *path != '/';
}

bool target_is_compiled(const Target *target)
{
    return !target_is_generator(target) && target->type != TARGET_TEST && target->type != TARGET_FILES;
}

bool target_is_generator(const Target *target)
{
    return target->type == TARGET_COMMAND || target->type == TARGET_CONFIGURE;
}

bool target_is_linked(const Target *target)
{
    return target->type == TARGET_EXECUTABLE || target_is_loadable(target) || target_is_absorbed(target);
}

bool target_is_loadable(const Target *target)
{
    return target->type == TARGET_SHARED || target->type == TARGET_PYTHON;
}

bool target_is_absorbed(const Target *target)
{
    return target->type == TARGET_STATIC || target->type == TARGET_OBJECTS;
}

const char *target_soname(const Target *target)
{
    return str_or(target->soname, path_name(target->outputs.items[0]));
}

const char *target_link_name(const Target *target)
{
    return path_name(target->links.count ? LAST(target->links) : target->outputs.items[0]);
}

const char *target_file(const Target *target, const char *name)
{
    return str_format("%s/%s.dir/%s", target->part->build, target->own_name, name);
}

const char *target_type_name(TargetType type)
{
    const char *name = key_find("type", IN_TARGET)->choices;
    for (size_t i = 0; i < (size_t)type; i++)
        name = strchr(name, ' ') + 1;
    return str_copy(name, strcspn(name, " "));
}

const char *target_standard_output(const char *name, TargetType type)
{
    if (type == TARGET_STATIC)
        return str_format("lib%s.a", name);
    if (type == TARGET_SHARED)
        return str_format("lib%s.so", name);
    if (type == TARGET_EXECUTABLE)
        return name;
    return str_format("%s.%s", name, target_type_name(type));
}

Targets project_makers(const Project *project, const Part *part, StrList texts)
{
    Targets makers = {0};
    EACH (text, texts) {
        // A path may be part of an option, a setting or a shell's command line.
        StrList paths = LIST(*text);
        list_extend(&paths, list_split(*text, "=:,\"'"));
        list_extend(&paths, list_split(*text, "=:,\"' \t;&|<>()`"));
        paths = list_unique(paths);
        EACH (path, paths) {
            Target *maker = map_get(&project->producers, part_path(part, *path));
            if (maker)
                PUSH(&makers, maker);
        }
    }
    return makers;
}

bool lib_is_path(const char *lib)
{
    return *lib != ':' &&
           (strchr(lib, '/') || str_among(path_extension(lib), ".a .so .o") || strstr(lib, ".so."));
}

const char *lib_path(const Part *part, const char *written)
{
    const char *path = part_path(part, written);
    return strchr(path, '/') ? path : str_concat("./", path);
}
