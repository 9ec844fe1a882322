#include "project/dependencies.h"

#include "base/arena.h"
#include "project/limits.h"

#include <ctype.h>

typedef struct {
    Scope *scope;
    const Map *declared;
    const Project *project;
    size_t shared_blocks;
    StrList path; // the names of the targets being visited
    Map depths;   // of the finished ones
    Targets sorted;
} Sorter;

static bool visit(Sorter *sorter, Target *target);

static bool refuse_unknown(const Sorter *sorter, const Target *target, const char *name, const cJSON *origin)
{
    const Document *document = sorter->scope->document;
    if (map_get(sorter->declared, name))
        return fail_at(document, origin, "target \"%s\" needs \"%s\", which its \"if\" leaves out",
                       target->name, name) ||
               hint("name it in a \"when\" block with the same condition");
    StrList names = {0};
    EACH (other, sorter->project->targets)
        ADD(&names, (*other)->name);
    return fail_at(document, origin, "target \"%s\" needs \"%s\", which is no target", target->name, name) ||
           hint_nearest(names, name) || hint("libraries from elsewhere go into \"libs\"");
}

static Target *add_dep(Sorter *sorter, Target *target, const char *name, const cJSON *origin)
{
    Target *dep = map_get(sorter->declared, name);
    const size_t start = list_find(sorter->path, name);
    if (!dep || !dep->blocks.count) {
        refuse_unknown(sorter, target, name, origin);
    } else if (start < sorter->path.count) {
        fail_at(sorter->scope->document, origin, "the targets depend on each other in a cycle: %s -> %s",
                list_join(list_tail(sorter->path, start), " -> "), name);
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
            const bool is_dropped = !**name || (from_defaults && str_equal(*name, target->name));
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
    if (map_get(&sorter->depths, target->name))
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
    size_t *depth = NEW(size_t);
    EACH (dep, target->deps) {
        const size_t *below = map_get(&sorter->depths, (*dep)->name);
        if (*below >= *depth)
            *depth = *below + 1;
    }
    if (*depth > MOST_DEPENDENCY_DEPTH)
        return refuse_depth(sorter, target);
    sorter->path.count--;
    map_put(&sorter->depths, target->name, depth);
    collect_all_deps(target);
    target->index = sorter->sorted.count;
    PUSH(&sorter->sorted, target);
    return true;
}

bool dependencies_resolve(Scope *scope, const Map *declared, size_t shared_blocks, Project *project)
{
    Sorter sorter = {
        .scope = scope, .declared = declared, .project = project, .shared_blocks = shared_blocks};
    EACH (target, project->targets)
        if (!visit(&sorter, *target))
            return false;
    project->targets = sorter.sorted;
    for (size_t i = project->targets.count; i-- > 0;) {
        Target *target = project->targets.items[i];
        if (target_is_loadable(target))
            target->needs_pic = true;
        EACH (dep, target->deps)
            if (target->needs_pic && target_is_absorbed(*dep))
                (*dep)->needs_pic = true;
    }
    return true;
}
