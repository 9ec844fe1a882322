#include "formats/ptx/module_id.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 8, LONGEST_ID = 300 };

static bool starts_with_hash(const char *text)
{
    return strspn(text, "0123456789abcdef") >= HASH_DIGITS;
}

// An id is _HASH_LENGTH_NAME_HASH, and NAME ends in "_cu".
static bool reaches(const char *start, const char *name_end)
{
    if (*start != '_' || !starts_with_hash(start + 1) || start[HASH_DIGITS + 1] != '_')
        return false;
    char *name = NULL;
    const size_t length = strtoul(start + HASH_DIGITS + 2, &name, 10);
    return *name == '_' && name < name_end && (size_t)(name_end - name) == length + 1;
}

const char *module_id_in(const char *text)
{
    for (const char *mark = strstr(text, "_cu_"); mark; mark = strstr(mark + 1, "_cu_")) {
        const char *name_end = mark + strlen("_cu");
        if (!starts_with_hash(name_end + 1))
            continue;
        for (const char *start = mark; start > text && mark - start < LONGEST_ID;)
            if (reaches(--start, name_end))
                return str_copy(start, (size_t)(name_end - start) + 1 + HASH_DIGITS);
    }
    return NULL;
}

static const char *counted(const char *prefix, const char *id)
{
    return str_format("%zu%s%s", strlen(prefix) + strlen(id), prefix, id);
}

static StrList spellings(const char *id)
{
    return LIST(counted("_GLOBAL__N_", id), counted("_INTERNAL", id),
                str_format("__nv_static_%zu_%s", strlen(id), id), id);
}

const char *with_module_id(const char *text, const char *id)
{
    const char *own = module_id_in(text);
    if (!own || str_equal(own, id))
        return text;
    const StrList from = spellings(own);
    const StrList to = spellings(id);
    for (size_t i = 0; i < from.count; i++)
        text = str_replace(text, from.items[i], to.items[i]);
    return text;
}
