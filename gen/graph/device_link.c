#include "graph/device_link.h"

#include "base/arena.h"
#include "graph/request.h"

#include <string.h>

// Whether each piece of relocatable code lies in exactly one archive that holds its own device link.
static bool is_covered(const Builder *builder, const Target *target, const Closure *closure)
{
    const size_t count = builder->project->targets.count;
    size_t *covers = arena_alloc(count * sizeof *covers);
    StrList covered_libs = {0};
    EACH (member, closure->members) {
        if (*member == target || !(*member)->device_link)
            continue;
        bool *reached = arena_alloc(count * sizeof *reached);
        mark_absorbed(*member, reached);
        for (size_t i = 0; i < count; i++) {
            covers[i] += reached[i];
            if (reached[i])
                list_extend(&covered_libs, builder->project->targets.items[i]->settings.lists[LIBS]);
        }
    }
    EACH (member, closure->members)
        if (builder->files[(*member)->index].relocatable_objects.count && covers[(*member)->index] != 1)
            return false;
    EACH (linked, closure->libraries)
        if (linked->library.has_relocatable_code && !linked->library.has_own_device_link &&
            !list_has(covered_libs, linked->written))
            return false;
    return true;
}

typedef struct {
    Job job;
    ArchSpellings archs;
    bool lto;
} Inputs;

static Inputs gather(const Builder *builder, const Target *target, const Closure *closure)
{
    Inputs inputs = {.archs = target->settings.archs, .lto = target->settings.lto == SWITCH_ON};
    EACH (member, closure->members) {
        const TargetFiles *files = &builder->files[(*member)->index];
        list_extend(&inputs.job.link_inputs, files->relocatable_objects);
        inputs.lto |= files->has_lto;
        // A program that names no architecture gets those of the code that it links.
        if (!inputs.archs.count && files->relocatable_settings)
            inputs.archs = files->relocatable_settings->archs;
    }
    EACH (linked, closure->libraries) {
        if (!linked->library.has_relocatable_code)
            continue;
        ADD(&inputs.job.link_inputs, linked->library.path);
        list_extend(&inputs.job.link_needs, linked->library.thin_members);
        inputs.lto |= linked->library.needs_lto;
    }
    return inputs;
}

bool device_link_add(Builder *builder, const Target *target, const Closure *closure, bool even_if_covered,
                     StrList after)
{
    Inputs inputs = gather(builder, target, closure);
    if (!inputs.job.link_inputs.count || (!even_if_covered && is_covered(builder, target, closure)))
        return true;
    // Hidden, so that a program and its shared libraries each register their own device code.
    const Request request = {.product = PRODUCT_DEVICE_LINK,
                             .host_flags = LIST("-fPIC", "-fvisibility=hidden"),
                             .nvlink_flags = closure->nvlink_flags};
    Job *job = &inputs.job;
    if (!request_recipe(builder, target, &target->settings, inputs.archs, inputs.lto, request, &job->recipe))
        return false;
    const char *object = target_file(builder, target, "dlink.o");
    job->target = target->name;
    job->target_type = target_type_name(target->type);
    job->folder = str_copy(object, strlen(object) - strlen("/dlink.o"));
    job->module_seed = str_format("%s\n%s", builder->project->name, target->name);
    // A failed link looks in the other objects for what it missed.
    job->after = list_copy(after);
    EACH (shared, closure->shared)
        list_extend(&job->after, builder->files[(*shared)->index].objects);
    list_extend(&job->after, closure_objects(builder, closure));
    JobFiles made;
    if (!pipeline_add(&builder->pipeline, job, &made))
        return document_blame(builder->scope->document, target->origin);
    made.unit.members = closure_names(closure);
    PUSH(&builder->graph->units, made.unit);
    TargetFiles *files = &builder->files[target->index];
    files->device_link = made.result;
    files->has_device_lto = inputs.lto;
    if (!target_is_absorbed(target) || target->device_link)
        list_extend(&files->listings, made.listings);
    return true;
}
