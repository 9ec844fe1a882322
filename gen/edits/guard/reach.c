#include "edits/guard/reach.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/delivery.h"
#include "edits/guard/editable.h"
#include "model/toolchain/names.h"
#include "rules/fresh/disk.h"
#include "rules/fresh/evicted.h"

#include <string.h>

typedef struct {
    const char *saw; // the signature of the file, or the digest of an editable one
    const char *output;
} ReadingStep;

typedef VEC(ReadingStep) ReadingSteps;

const char *reach_note(const char *path, const char *digest)
{
    return str_format("#%s %s", digest, path);
}

static void add_reader(Reach *reach, const char *path, ReadingStep reader)
{
    if (!map_get(&reach->readers, path))
        map_put(&reach->readers, str_duplicate(path), NEW(ReadingSteps));
    ReadingSteps *readers = map_get(&reach->readers, path);
    PUSH(readers, reader);
}

static void add_step(Reach *reach, const char *output)
{
    ArenaMark *mark = arena_mark();
    const Record record = record_read(layout_record(reach->layout, output));
    arena_keep(mark);
    Map editable = {0};
    EACH (seen, record.seen) {
        const char *space = strchr(seen->name, ' ');
        if (seen->kind != SEEN_EDITS || !space)
            continue;
        map_add(&editable, space + 1);
        add_reader(reach, space + 1, (ReadingStep){str_duplicate(seen->name), output});
    }
    EACH (seen, record.seen)
        if (seen->kind == SEEN_INPUT && !map_get(&editable, seen->name) && !path_is_installed(seen->name))
            add_reader(reach, seen->name, (ReadingStep){str_duplicate(seen->value), output});
    arena_release(mark);
}

Reach reach_open(const Layout *layout, Units units)
{
    Reach reach = {.layout = layout};
    const StrList names = file_lines(layout_in_state(layout, OUTPUTS_LIST));
    EACH (name, names)
        add_step(&reach, layout_path(layout, path_join(layout->build, *name)));
    EACH (unit, units)
        EACH (output, unit->call.made)
            add_step(&reach, *output);
    return reach;
}

// `saw` is what an up-to-date reader of `path` has noted; NULL if none is.
static void follow(Reach *reach, const char *path, const char *saw, Map *seen, Arrival *arrival)
{
    const ReadingSteps *readers = map_get(&reach->readers, path);
    if (!readers || !map_add(seen, str_format("%d%s", saw != NULL, path)))
        return;
    EACH (reader, *readers) {
        const bool exists = file_exists(reader->output) || file_is_evicted(reader->output);
        const bool is_current = str_equal(reader->saw, saw);
        if (is_current && exists)
            arrival->is_built = true;
        if (!is_current && exists) {
            arrival->behind = reader->output;
            map_add(&reach->behind, reader->output);
        }
        const char *next = is_current ? standing_signature(reader->output) : NULL;
        // What has been cleaned away says nothing of what was made of it.
        if (exists || !is_current)
            follow(reach, reader->output, next, seen, arrival);
    }
}

Arrival reach_follow(Reach *reach, const Unit *unit, const char *path, const char *digest)
{
    Arrival arrival = {0};
    follow(reach, path, reach_note(path, digest), &(Map){0}, &arrival);
    if (unit->call.output && file_exists(unit->call.output)) {
        if (arrival.behind || !delivery_is_intact(unit))
            arrival.behind = unit->call.output;
    }
    if (arrival.behind)
        arrival.is_built = false;
    // The nvcc wrapper's own files outlive an output that may never be made again.
    if (unit->call.output && !file_exists(unit->call.output))
        arrival = (Arrival){0};
    return arrival;
}

// NULL if the output has all of this file.
static const char *missing_part(Reach *reach, const Unit *unit, const char *path)
{
    Editable editable;
    Merged merged;
    if (!editable_load(reach->layout, path, unit, &editable, &merged))
        return "the hand edit";
    const char *part = NULL;
    if (merged.edited.count || merged.stale_edits.count)
        part = "the hand edit";
    else if (merged.pinned.count || merged.stale_pins.count)
        part = "the pin";
    // Only the steps can tell if the output is gone, or if plain nvcc's would do as well.
    Unit judged = *unit;
    if (!part || !file_exists(unit->call.output))
        judged.call.output = NULL;
    return reach_follow(reach, &judged, path, merged_digest(&merged)).behind ? str_or(part, "the latest PTX")
                                                                             : NULL;
}

MissingPart reach_missing_part(const Layout *layout, const Unit *unit)
{
    Units alone = {0};
    PUSH(&alone, *unit);
    Reach reach = reach_open(layout, alone);
    EACH (ptx, unit->ptx) {
        const char *what = missing_part(&reach, unit, ptx->path);
        if (what)
            return (MissingPart){what, ptx->arch};
    }
    return (MissingPart){0};
}

void reach_follow_source(Reach *reach, const char *path)
{
    const char *compiled = compiled_ptx_path(path);
    const Record record = record_read(layout_record(reach->layout, compiled));
    if (!record.command)
        return;
    const bool is_current = disk_bears_out(&(Disk){reach->layout, .ignores_variables = true}, &record);
    follow(reach, compiled, is_current ? standing_signature(compiled) : NULL, &(Map){0}, &(Arrival){0});
}
