#include "model/project/dependencies.h"

#include "model/project/limits.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Scope *scope;
    Project *project;
    Targets own;
    size_t shared_blocks;
    StrList path; // the names of the targets being visited
} Sorter;

static bool visit(Sorter *sorter, Target *target);

// A name of its own comes first, since that may hold a colon too.
static Target *find_target(const Scope *scope, const char *name)
{
    Target *target = map_get(&scope->declared, name);
    const char *colon = strchr(name, ':');
    if (target || !colon)
        return target;
    const Scope *subproject = map_get_bytes(&scope->subprojects, (Bytes){name, (size_t)(colon - name)});
    return subproject ? find_target(subproject, colon + 1) : NULL;
}

static StrList names_in_reach(const Sorter *sorter)
{
    StrList names = {0};
    EACH (other, sorter->own)
        ADD(&names, (*other)->own_name);
    EACH_MEMBER (entry, json_get(sorter->scope->document->root, "projects")) {
        const Scope *subproject = map_get(&sorter->scope->subprojects, entry->string);
        EACH (other, sorter->project->targets)
            if (subproject && (*other)->part == subproject->part)
                ADD(&names, str_format("%s:%s", entry->string, (*other)->own_name));
    }
    return names;
}

static bool refuse_unknown(const Sorter *sorter, const Target *target, const char *name, const cJSON *origin)
{
    const Document *document = sorter->scope->document;
    const char *key = str_copy(name, strcspn(name, ":"));
    const bool lacks_project =
        json_get(json_get(document->root, "projects"), key) && !map_get(&sorter->scope->subprojects, key);
    if (find_target(sorter->scope, name) || lacks_project)
        return fail_at(document, origin, "target \"%s\" needs \"%s\", which its \"if\" leaves out",
                       target->name, name) ||
               hint("name it in a \"when\" block with the same condition");
    return fail_at(document, origin, "target \"%s\" needs \"%s\", which is no target", target->name, name) ||
           hint_nearest(names_in_reach(sorter), name) || hint("libraries from elsewhere go into \"libs\"");
}

static Target *add_dep(Sorter *sorter, Target *target, const char *name, const cJSON *origin)
{
    Target *dep = find_target(sorter->scope, name);
    const size_t start = list_find(sorter->path, dep ? dep->name : name);
    if (!dep || !dep->blocks.count) {
        refuse_unknown(sorter, target, name, origin);
    } else if (start < sorter->path.count) {
        fail_at(sorter->scope->document, origin, "the targets depend on each other in a cycle: %s -> %s",
                list_join(list_tail(sorter->path, start), " -> "), dep->name);
        hint("move what they share into a target of its own");
    } else if (visit(sorter, dep)) {
        sorter->scope->locals = target->instance.locals;
        PUSH(&target->deps, dep);
        return dep;
    }
    return NULL;
}

static bool read_deps(Sorter *sorter, Target *target, const cJSON *list, bool from_defaults)
{
    EACH_MEMBER (item, list) {
        StrList names = {0};
        if (!expand_items(sorter->scope, item, &names))
            return false;
        EACH (name, names) {
            const bool is_dropped = !**name || (from_defaults && str_equal(*name, target->own_name));
            if (!is_dropped && !add_dep(sorter, target, *name, item))
                return false;
        }
    }
    return true;
}

static bool read_embedding(Sorter *sorter, Target *target, const cJSON *member)
{
    const Document *document = sorter->scope->document;
    const char *symbol = member->string;
    if (!*symbol || isdigit((unsigned char)*symbol) || !str_equal(symbol, str_identifier(symbol)))
        return fail("\"%s\" is no C identifier", symbol) || hint("the key of \"embed\" names the symbol") ||
               fail_place(document_key_place(document, member));
    const char *name = NULL;
    if (!expand_string(sorter->scope, member, &name))
        return false;
    const Target *embedded = add_dep(sorter, target, name, member);
    if (!embedded)
        return false;
    // Its bytes go in, not its code.
    if (target_is_linked(embedded))
        target->deps.count--;
    PUSH(&target->embeddings, {symbol, embedded});
    return embedded->outputs.count == 1 ||
           fail_at(document, member, "\"%s\" cannot be embedded, since it does not make exactly one file",
                   name);
}

static void collect_all_deps(Target *target)
{
    Map seen = {0};
    EACH (dep, target->deps) {
        // It came with all of its own.
        if (map_get(&seen, (*dep)->name))
            continue;
        EACH (indirect, (*dep)->all_deps)
            if (map_add(&seen, (*indirect)->name))
                PUSH(&target->all_deps, *indirect);
        map_add(&seen, (*dep)->name);
        PUSH(&target->all_deps, *dep);
    }
}

static bool refuse_depth(const Sorter *sorter, const Target *target)
{
    return fail_at(sorter->scope->document, target->origin,
                   "the chain of \"deps\" is longer than the limit of %d", MOST_DEPENDENCY_DEPTH);
}

static bool visit(Sorter *sorter, Target *target)
{
    if (target->depth)
        return true;
    if (sorter->path.count > MOST_DEPENDENCY_DEPTH)
        return refuse_depth(sorter, target);
    ADD(&sorter->path, target->name);
    sorter->scope->locals = target->instance.locals;
    for (size_t i = 0; i < target->blocks.count; i++)
        if (!read_deps(sorter, target, json_get(target->blocks.items[i], "deps"), i < sorter->shared_blocks))
            return false;
    EACH_MEMBER (member, json_get(target->origin, "embed"))
        if (!read_embedding(sorter, target, member))
            return false;
    // A chain that is declared from its bottom up never makes the path long.
    size_t below = 0;
    EACH (dep, target->deps)
        if ((*dep)->depth > below)
            below = (*dep)->depth;
    if (below > MOST_DEPENDENCY_DEPTH)
        return refuse_depth(sorter, target);
    sorter->path.count--;
    target->depth = below + 1;
    collect_all_deps(target);
    target->index = sorter->project->targets.count;
    PUSH(&sorter->project->targets, target);
    return true;
}

bool dependencies_resolve(Scope *scope, size_t shared_blocks, Targets *own, Project *project)
{
    Sorter sorter = {scope, project, *own, .shared_blocks = shared_blocks};
    const size_t first = project->targets.count;
    EACH (target, *own)
        if (!visit(&sorter, *target))
            return false;
    for (size_t i = 0; i < own->count; i++)
        own->items[i] = project->targets.items[first + i];
    return true;
}

void dependencies_mark(const Project *project)
{
    for (size_t i = project->targets.count; i-- > 0;) {
        Target *target = project->targets.items[i];
        if (target_is_loadable(target))
            target->needs_pic = true;
        EACH (dep, target->deps)
            if (target->needs_pic && target_is_absorbed(*dep))
                (*dep)->needs_pic = true;
        if (!target->is_installed)
            continue;
        target->is_shipped = true;
        EACH (dep, target->all_deps)
            if ((*dep)->type == TARGET_SHARED)
                (*dep)->is_shipped = true;
    }
}
