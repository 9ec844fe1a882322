#include "edits/changes/dependencies.h"

#include "base/arena.h"
#include "base/hash.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <string.h>

#define TWINS "twins "
#define LAMBDA_SOURCE "lambda-source "
#define ABSENT "absent"

static const char *digest_of(const char *text)
{
    return hash_name(with_module_id(text, NEUTRAL_MODULE_ID));
}

const char *item_digest(const PtxModule *module, const PtxItem *item)
{
    if (!item)
        return ABSENT;
    Map *digests = &module->memo->digests;
    if (!map_get(digests, item->key))
        map_put(digests, item->key, digest_of(portable_text(module, item)));
    return map_get(digests, item->key);
}

const char *nameless_digest(const PtxModule *module, const PtxItem *item)
{
    // The names of its static variables hold its own, without the "_Z".
    const char *name = str_or(str_after(item->name, "_Z"), item->name);
    return digest_of(str_replace(portable_text(module, item), name, ""));
}

static void add_named(const PtxModule *module, const char *name, PtxItems *named)
{
    static const char *const kinds[] = {"declaration ", "function ", "variable "};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        const PtxItem *item = ptx_find(module, str_concat(kinds[i], name));
        if (item)
            PUSH(named, item);
    }
}

PtxItems items_named_by(const PtxModule *module, const PtxItem *item)
{
    PtxItems *named = map_get(&module->memo->named, item->key);
    if (named)
        return *named;
    named = NEW(PtxItems);
    Map seen = {0};
    map_add(&seen, item->name);
    Bytes rest = item->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const PtxItem *other = token_is_name(token) ? map_get_bytes(&module->by_name, token) : NULL;
        if (other && map_add(&seen, other->name))
            add_named(module, other->name, named);
    }
    map_put(&module->memo->named, item->key, named);
    return *named;
}

void items_reach(const PtxModule *module, const PtxItem *item, Map *seen, PtxItems *reached)
{
    if (!item || !map_add(seen, item->key))
        return;
    PUSH(reached, item);
    for (size_t next = reached->count - 1; next < reached->count; next++) {
        const PtxItems named = items_named_by(module, reached->items[next]);
        EACH (other, named)
            if (map_add(seen, (*other)->key))
                PUSH(reached, *other);
    }
}

// gcc's mangling, or clang's.
static const char *lambda_mark(const char *symbol)
{
    return str_or(strstr(symbol, "Ul"), strstr(symbol, "$_"));
}

bool names_lambda(const char *symbol)
{
    if (!str_starts(symbol, "_") || !lambda_mark(symbol))
        return false;
    const char *readable = demangle(symbol);
    return str_starts(readable, "_Z") || strstr(readable, "{lambda") || strstr(readable, "$_");
}

static const char *family_of(const PtxModule *module, const PtxItem *item)
{
    const int shared = (int)(lambda_mark(item->name) - item->name);
    return str_format("%.*s %s", shared, item->name, nameless_digest(module, item));
}

static void find_twins(const PtxModule *module)
{
    Map families = {0};
    EACH (item, module->items) {
        if (item->kind != ITEM_FUNCTION || !names_lambda(item->name))
            continue;
        const char *family = family_of(module, item);
        if (!map_get(&families, family))
            map_put(&families, family, NEW(StrList));
        ADD(map_get(&families, family), item->name);
        map_put(&module->memo->twins, item->key, map_get(&families, family));
    }
}

// Other lambdas with the same code could take this one's number, and nothing in the PTX would show it.
static const char *twins_digest(const PtxModule *module, const char *key)
{
    if (!module->memo->twins.count)
        find_twins(module);
    StrList *twins = map_get(&module->memo->twins, key);
    if (!twins)
        return ABSENT;
    list_sort(twins);
    return digest_of(list_join(*twins, " "));
}

StrList lambdas_with_twins(const PtxModule *module)
{
    if (!module->memo->twins.count)
        find_twins(module);
    StrList names = {0};
    EACH (item, module->items) {
        const StrList *family = map_get(&module->memo->twins, item->key);
        if (family && family->count > 1)
            ADD(&names, item->name);
    }
    return names;
}

// NULL for a lambda that has no twin, and in PTX that no build has marked.
static const char *lambda_source(const PtxModule *module, const char *key)
{
    Map *digests = &module->memo->lambda_sources;
    if (!digests->count) {
        const StrList marks = mark_values(LAST(module->items).lead.data, MARK_LAMBDA_SOURCE);
        EACH (mark, marks) {
            const size_t size = strcspn(*mark, " ");
            map_put(digests, str_concat("function", *mark + size), str_copy(*mark, size));
        }
    }
    return map_get(digests, key);
}

// A declaration of what the module defines comes and goes with the order of the source.
static bool is_dependency(const PtxModule *module, const PtxItem *item)
{
    if (item->kind == ITEM_DECLARATION)
        return !ptx_find(module, str_concat("function ", item->name));
    return !item->is_generated;
}

ItemDependencies item_dependencies(const PtxModule *base, const char *key, const PtxModule *module,
                                   const PtxItem *edited)
{
    Map seen = {0};
    PtxItems reached = {0};
    items_reach(base, ptx_find(base, key), &seen, &reached);
    PtxItems named = {0};
    if (edited)
        named = items_named_by(module, edited);
    // The edit brings its own generated data, whose names mean nothing in another module.
    EACH (item, named)
        if (!(*item)->is_generated)
            items_reach(base, ptx_find(base, (*item)->key), &seen, &reached);
    ItemDependencies dependencies = {0};
    EACH (each, reached) {
        const PtxItem *item = *each;
        if (is_dependency(base, item) && !str_equal(item->key, key))
            PUSH(&dependencies, {item->key, item_digest(base, item)});
        if (item->kind == ITEM_FUNCTION && names_lambda(item->name))
            PUSH(&dependencies, {str_concat(TWINS, item->key), twins_digest(base, item->key)});
        if (lambda_source(base, item->key))
            PUSH(&dependencies, {str_concat(LAMBDA_SOURCE, item->key), lambda_source(base, item->key)});
    }
    return dependencies;
}

bool dependency_is_twins(const ItemDependency *dependency)
{
    return str_starts(dependency->key, TWINS) || str_starts(dependency->key, LAMBDA_SOURCE);
}

bool dependency_holds(const ItemDependency *dependency, const PtxModule *module)
{
    const char *lambda = str_after(dependency->key, LAMBDA_SOURCE);
    if (lambda)
        return str_equal(dependency->digest, str_or(lambda_source(module, lambda), dependency->digest));
    if (dependency_is_twins(dependency))
        return str_equal(dependency->digest, twins_digest(module, str_after(dependency->key, TWINS)));
    return str_equal(dependency->digest, item_digest(module, ptx_find(module, dependency->key)));
}
