// Telling the caller's build of headers, PTX files and pins.
#include "adopt/wrapper/call.h"

#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/make_target.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "model/unit/manifest.h"
#include "rules/fresh/disk.h"

typedef struct {
    StrList read;         // the sources first
    StrList device_files; // editable PTX and pins
    MakeRules rules;
} Dependencies;

static void add_step(const Layout *layout, const Edge *edge, Dependencies *found)
{
    if (edge->rule->step.kind == STEP_SASS)
        return;
    ADD(&found->rules.records, layout_record(layout, edge->outputs.items[0]));
    const Record record = record_read(LAST(found->rules.records));
    list_extend(&found->read, record_names(&record, SEEN_HEADER));
    const StrList others = record_names(&record, SEEN_INPUT);
    EACH (path, others) {
        const bool is_ours = path_below(*path, layout->state) || list_has(found->device_files, *path);
        if (!is_ours && !path_is_installed(*path) && file_info(*path).is_regular)
            ADD(&found->read, *path);
    }
}

static Dependencies dependencies_of(const Compiled *compiled, const char *output)
{
    const Layout *layout = compiled->graph.layout;
    Dependencies found = {.rules.output = output};
    EACH (source, compiled->sources) {
        if (!str_equal(source->output, output))
            continue;
        const Unit *unit = &source->unit;
        ADD(&found.read, source->source);
        ADD(&found.rules.pin_folders, unit->pin_folder);
        list_add_unique(&found.rules.notes, manifest_path(layout, hash_name(source->target)));
        list_extend(&found.rules.pin_folders, unit->gen.pin_folders);
        list_extend(&found.device_files, wrapper_device_files(unit));
        for (size_t i = source->first_edge; i < source->end_edge; i++)
            add_step(layout, &compiled->graph.edges.items[i], &found);
    }
    found.read = list_unique(found.read);
    found.rules.files = list_copy(found.read);
    list_extend(&found.rules.files, found.device_files);
    return found;
}

bool wrapper_write_deps(const WrapperCall *call, const Compiled *compiled)
{
    Map written = {0};
    EACH (source, compiled->sources) {
        if (!map_add(&written, source->output))
            continue;
        Dependencies found = dependencies_of(compiled, source->output);
        found.rules.target = make_target_for(&call->layout, source->output);
        found.rules.is_watched_otherwise = make_target() ||
                                           nvcc_args_find(call->invocation.args, NVCC_DEPS) ||
                                           nvcc_args_find(call->invocation.args, NVCC_USER_DEPS);
        if (!make_rules_write(&call->layout, &found.rules))
            return false;
        StrList watched = list_copy(found.device_files);
        list_extend(&watched, found.rules.pin_folders);
        if (!found.rules.target && !make_target_watch(&call->layout, source->result, source->source, watched))
            return false;
    }
    return wrapper_write_depfiles(call, compiled, false);
}
