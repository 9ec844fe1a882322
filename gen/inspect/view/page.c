#include "inspect/view/page.h"

#include "base/arena.h"
#include "base/json.h"
#include "base/path.h"
#include "base/template.h"
#include "inspect/sass/code_change.h"

#include <stdlib.h>

// The rows of the source's pane: each file's name, and its lines around those that are used.
typedef struct {
    cJSON *rows;
    size_t count;
    Map by_place; // their positions
} SourceRows;

static void set_number(cJSON *object, const char *key, size_t number)
{
    cJSON_AddNumberToObject(object, key, (double)number);
}

static const char *place_key(const char *path, size_t line)
{
    return str_format("%zu %s", line, path);
}

static cJSON *add_row(SourceRows *source, const char *text)
{
    cJSON *row = json_append_object(source->rows);
    json_set_string(row, "text", text);
    source->count++;
    return row;
}

static void add_file(SourceRows *source, const CodeVersion *version, const char *path)
{
    enum { OWN_CONTEXT = 25, OTHER_CONTEXT = 4 };
    const char *name = path_local(version->start, str_or(str_after(path, version->prefix), path));
    const size_t context = *name == '/' && source->count ? OTHER_CONTEXT : OWN_CONTEXT;
    const StrList lines = source_text(&(Map){0}, path);
    bool *is_shown = arena_alloc(lines.count + 1);
    for (size_t line = 1; line <= lines.count; line++)
        if (map_get(&source->by_place, place_key(path, line)))
            for (size_t near = line > context ? line - context : 1;
                 near <= line + context && near <= lines.count; near++)
                is_shown[near] = true;
    cJSON_AddTrueToObject(add_row(source, name), "file");
    bool has_lines = false;
    for (size_t line = 1; line <= lines.count; line++) {
        if (!is_shown[line])
            continue;
        if (has_lines && !is_shown[line - 1])
            add_row(source, "⋯");
        has_lines = true;
        size_t *position = map_get(&source->by_place, place_key(path, line));
        if (position)
            *position = source->count;
        set_number(add_row(source, lines.items[line - 1]), "number", line);
    }
}

static SourceRows source_rows(const CodeVersion *version)
{
    SourceRows source = {.rows = cJSON_CreateArray()};
    StrList paths = {0};
    EACH (line, version->map.ptx) {
        for (const SourcePlace *place = line->place; place; place = place->caller) {
            list_add_unique(&paths, place->path);
            if (!map_get(&source.by_place, place_key(place->path, place->line)))
                map_put(&source.by_place, place_key(place->path, place->line), NEW(size_t));
        }
    }
    // The kernel's own file is the first to be named.
    EACH (path, paths)
        add_file(&source, version, *path);
    return source;
}

static cJSON *ptx_rows(const CodeVersion *version, const SourceRows *source)
{
    cJSON *rows = cJSON_CreateArray();
    EACH (line, version->map.ptx) {
        cJSON *row = json_append_object(rows);
        json_set_string(row, "text", line->text);
        set_number(row, "number", line->number);
        if (line->is_edited)
            cJSON_AddTrueToObject(row, "edited");
        cJSON *places = cJSON_AddArrayToObject(row, "source");
        for (const SourcePlace *place = line->place; place && *line->text; place = place->caller) {
            const size_t *position = map_get(&source->by_place, place_key(place->path, place->line));
            if (*position)
                cJSON_AddItemToArray(places, cJSON_CreateNumber((double)*position));
        }
    }
    return rows;
}

static void add_samples(cJSON *row, const InstructionSamples *samples)
{
    if (!samples || !samples->count)
        return;
    set_number(row, "samples", samples->count);
    EACH (stall, samples->stalls)
        set_number(json_section(row, "stalls"), stall->reason, stall->count);
}

// `marks` has those of the alignment that are for its lines.
static cJSON *sass_rows_of(const CodeVersion *version, StrList lines, const Profile *profile,
                           const char *marks)
{
    const CodeMap *map = &version->map;
    Map spills = {0};
    EACH (offset, version->kernel.functions.items->piece->spill_offsets)
        map_add(&spills, str_format("%zu", *offset));
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < lines.count; i++) {
        cJSON *row = json_append_object(rows);
        const size_t address = map->sass.places.items[i].address;
        json_set_string(row, "text", lines.items[i]);
        if (marks && marks[i] != '=')
            cJSON_AddTrueToObject(row, "changed");
        if (sass_is_label(lines.items[i]))
            continue;
        set_number(row, "address", address);
        json_set_string(row, "kind", instruction_kind_names[instruction_kind(lines.items[i])]);
        if (map->origins.items[i])
            set_number(row, "ptx", (size_t)(map->origins.items[i] - map->ptx.items));
        if (map_get(&spills, str_format("%zu", address)))
            cJSON_AddTrueToObject(row, "spill");
        add_samples(row, profile ? profile_at(profile, address) : NULL);
    }
    return rows;
}

static cJSON *version_json(const CodeVersion *version, StrList lines, const Profile *profile,
                           const char *marks)
{
    cJSON *object = cJSON_CreateObject();
    const SourceRows source = source_rows(version);
    json_set_string(object, "title", version->title);
    json_set_string(object, "remark", version->why_no_source);
    for (size_t i = 0; i < USAGE_COUNT; i++)
        if (!usage_is_spill(i) || !version->kernel.spills_unknown)
            set_number(json_section(object, "figures"), usage_keys[i], version->kernel.figures[i]);
    json_set(object, "source", source.rows);
    json_set(object, "ptx", ptx_rows(version, &source));
    json_set(object, "sass", sass_rows_of(version, lines, profile, marks));
    cJSON *list = cJSON_AddArrayToObject(object, "loops");
    const SassLoops loops = sass_loops(lines);
    EACH (loop, loops) {
        cJSON *entry = json_append_object(list);
        set_number(entry, "first", loop->first);
        set_number(entry, "last", loop->last);
    }
    return object;
}

bool page_text(const KernelView *view, const char **html)
{
    const SideKernel *kernel = &view->now.kernel;
    cJSON *data = cJSON_CreateObject();
    json_set_string(data, "kernel", kernel->name);
    json_set_string(data, "place", str_format("%s, %s", view->place, kernel->image->arch));
    json_set_string(data, "profile_remark", view->profile.remark);
    EACH (metric, view->profile.metrics)
        json_set_string(json_section(data, "metrics"), metric->name, metric->value);
    cJSON *versions = cJSON_AddArrayToObject(data, "versions");
    CodeChange change = {.after = view->now.map.sass.lines};
    if (view->other &&
        !code_change_find(view->other->map.sass.lines, view->now.map.sass.lines, false, &change))
        return false;
    const char *marks = view->other ? str_replace(change.alignment, "-", "") : NULL;
    cJSON_AddItemToArray(versions, version_json(&view->now, change.after, &view->profile, marks));
    if (view->other)
        cJSON_AddItemToArray(
            versions, version_json(view->other, change.before, NULL, str_replace(change.alignment, "+", "")));
    // Without a "<", no text can end the element that holds the data.
    *html =
        template_fill(template_view_page, LIST("style", template_view_style, "script", template_view_script,
                                               "data", str_replace(json_text(data), "<", "\\u003c")));
    return true;
}
