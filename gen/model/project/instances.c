#include "model/project/instances.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/project/condition.h"
#include "model/project/limits.h"
#include "model/project/sources.h"

static Instance extended(const Instance *instance, const char *word)
{
    Instance result = {.words = list_copy(instance->words)};
    ADD(&result.words, word);
    for (size_t i = 0; i < instance->locals.capacity; i++) {
        const MapSlot *slot = &instance->locals.slots[i];
        if (slot->key)
            map_put(&result.locals, slot->key, slot->value);
    }
    return result;
}

static void set_local(Instance *instance, const char *name, const char *value)
{
    StrList *values = NEW(StrList);
    ADD(values, value);
    map_put(&instance->locals, name, values);
}

static bool check_count(const Scope *scope, const cJSON *origin, size_t count)
{
    return count <= MOST_TARGETS ||
           fail_at(scope->document, origin, "this makes more targets than the limit of %d", MOST_TARGETS) ||
           hint("there is one for each combination");
}

static bool read_axis(Scope *scope, const cJSON *axis, StrList *values)
{
    const cJSON *root = scope->document->root;
    if (json_get(json_get(root, "options"), axis->string) || json_get(json_get(root, "vars"), axis->string))
        return fail("\"%s\" names an option or a var already", axis->string) || hint("choose another name") ||
               fail_place(document_key_place(scope->document, axis));
    if (!scope_check_name(scope, axis))
        return false;
    EACH_MEMBER (value, axis)
        if (!expand_items(scope, value, values))
            return false;
    *values = list_unique(*values);
    return values->count || fail_at(scope->document, axis, "\"%s\" has no values", axis->string) ||
           hint("a \"matrix\" makes one target for each combination; \"if\" leaves a target out");
}

static bool multiply_by_axis(Scope *scope, const cJSON *axis, Instances *instances)
{
    StrList values = {0};
    if (!read_axis(scope, axis, &values) || !check_count(scope, axis, instances->count * values.count))
        return false;
    Instances product = {0};
    EACH (instance, *instances) {
        EACH (value, values) {
            PUSH(&product, extended(instance, str_format("%s=%s", axis->string, *value)));
            set_local(&LAST(product), axis->string, *value);
        }
    }
    *instances = product;
    return true;
}

static bool multiply_by_files(Scope *scope, const Project *project, const cJSON *origin, Instances *instances)
{
    Instances product = {0};
    EACH (instance, *instances) {
        bool holds = false;
        StrList files = {0};
        scope->locals = instance->locals;
        if (!condition_holds(scope, json_get(origin, "if"), &holds) ||
            (holds && !sources_for_each(scope, project, origin, &files)) ||
            !check_count(scope, origin, product.count + files.count))
            return false;
        EACH (file, files) {
            PUSH(&product, extended(instance, *file));
            set_local(&LAST(product), "file", *file);
            set_local(&LAST(product), "stem", path_stem(*file));
        }
    }
    *instances = product;
    return true;
}

bool instances_of(Scope *scope, const Project *project, const cJSON *origin, Instances *instances)
{
    scope->locals = (Map){0};
    PUSH(instances, {.words = {0}});
    EACH_MEMBER (axis, json_get(origin, "matrix"))
        if (!multiply_by_axis(scope, axis, instances))
            return false;
    return !json_get(origin, "foreach") || multiply_by_files(scope, project, origin, instances);
}
