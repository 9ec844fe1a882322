// Cycles that run through a built file which a target names in "sources" or "inputs".
#include "base/arena.h"
#include "model/project/dependencies.h"
#include "model/project/document.h"

// Why one target needs another.
typedef struct {
    const Target *target, *needed;
    const char *file; // NULL for "deps" and "embed"
    const cJSON *origin;
} Need;

typedef VEC(Need) Needs;

typedef enum { UNVISITED, ON_PATH, FINISHED } Progress;

typedef struct {
    const Document *document;
    const Project *project;
    const Settings *defaults;
    Progress *progress; // by the targets' index
    Needs path;
} CycleSearch;

static void add_files(const CycleSearch *search, const Target *target, StrList files, const cJSON *origin,
                      Needs *needs)
{
    EACH (file, files) {
        const Target *maker = map_get(&search->project->producers, *file);
        if (maker)
            PUSH(needs, {target, maker, *file, origin});
    }
}

static void add_inputs(const CycleSearch *search, const Target *target, const Settings *settings,
                       Needs *needs)
{
    add_files(search, target, settings->lists[INPUTS], settings->origins[INPUTS], needs);
}

// An inherited input comes first with the place that names it.
static Needs needs_of(const CycleSearch *search, const Target *target)
{
    Needs needs = {0};
    EACH (dep, target->deps)
        PUSH(&needs, {target, *dep, NULL, NULL});
    EACH (embedding, target->embeddings)
        PUSH(&needs, {target, embedding->target, NULL, NULL});
    if (!target_is_compiled(target)) {
        const cJSON *inputs = json_get(target->origin, "inputs");
        add_files(search, target, target->inputs, inputs ? inputs : target->origin, &needs);
        return needs;
    }
    add_inputs(search, target, search->defaults, &needs);
    EACH (dep, target->all_deps)
        add_inputs(search, target, &(*dep)->public_settings, &needs);
    add_inputs(search, target, &target->settings, &needs);
    EACH (source, target->sources) {
        add_files(search, target, LIST(source->path), source->origin, &needs);
        if (source->settings->origins[INPUTS] != target->settings.origins[INPUTS])
            add_inputs(search, target, source->settings, &needs);
    }
    return needs;
}

// "deps" alone form no cycle by now, so some need on it has a file.
static bool refuse_cycle(const CycleSearch *search)
{
    const Need *blamed = &LAST(search->path);
    const Need *first = blamed;
    while (first->target != LAST(search->path).needed)
        first--;
    StrList names = LIST(first->target->name);
    for (const Need *need = first; need <= &LAST(search->path); need++) {
        ADD(&names, need->needed->name);
        if (need->file)
            blamed = need;
    }
    fail_at(search->document, blamed->origin, "the targets depend on each other in a cycle: %s",
            list_join(names, " -> "));
    const char *fix = "name it only in targets that are built after it";
    if (blamed->origin == search->defaults->origins[INPUTS])
        fix = "\"defaults\" applies to every target, so name it in those that use it";
    return hint("\"%s\" reads %s, which \"%s\" makes; %s", blamed->target->name, blamed->file,
                blamed->needed->name, fix);
}

static bool visit(CycleSearch *search, const Target *target)
{
    Progress *progress = &search->progress[target->index];
    if (*progress == FINISHED)
        return true;
    *progress = ON_PATH;
    const Needs needs = needs_of(search, target);
    EACH (need, needs) {
        PUSH(&search->path, *need);
        if (search->progress[need->needed->index] == ON_PATH)
            return refuse_cycle(search);
        if (!visit(search, need->needed))
            return false;
        search->path.count--;
    }
    *progress = FINISHED;
    return true;
}

bool cycles_check(const Document *document, const Project *project, Targets own, const Settings *defaults)
{
    CycleSearch search = {document, project, defaults,
                          .progress = arena_alloc(project->targets.count * sizeof(Progress))};
    // Those of other projects come first, and have been checked with their own defaults.
    for (size_t i = 0; i + own.count < project->targets.count; i++)
        search.progress[i] = FINISHED;
    EACH (target, own)
        if (!visit(&search, *target))
            return false;
    return true;
}
