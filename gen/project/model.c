#include "project/model.h"

#include "project/keys.h"

bool target_is_linked(const Target *target)
{
    return target->type <= TARGET_OBJECTS;
}

bool target_is_absorbed(const Target *target)
{
    return target->type == TARGET_STATIC || target->type == TARGET_OBJECTS;
}

const char *target_type_name(TargetType type)
{
    return list_split(key_find("type", IN_TARGET)->choices, " ").items[type];
}

const char *target_standard_output(const char *name, TargetType type)
{
    if (type == TARGET_STATIC || type == TARGET_SHARED)
        return str_format("lib%s.%s", name, type == TARGET_STATIC ? "a" : "so");
    return type == TARGET_EXECUTABLE ? name : str_format("%s.%s", name, target_type_name(type));
}
