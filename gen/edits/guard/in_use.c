#include "edits/guard/in_use.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/json.h"
#include "base/path.h"

#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

#include <string.h>
#include <unistd.h>

const char *in_use_path(const Layout *layout, const char *path)
{
    return str_format("%s/in-use/%s", layout->state, layout_step_id(layout, path));
}

bool in_use_forget(const Layout *layout, const char *path)
{
    return file_remove(in_use_path(layout, path));
}

const char *in_use_digest(const Layout *layout, const char *path)
{
    return str_or(json_string(json_load(in_use_path(layout, path)), "digest"), "");
}

static void add_shared_kernels(StrList *keys, Changes changes)
{
    EACH (change, changes)
        if (change_is_kernel(change) && (change->item->is_visible || change->item->is_weak))
            ADD(keys, change->key);
}

const char *skipped_pin_cause(const Pin *pin)
{
    if (!pin->flags.count)
        return str_format("made under the options %s", pin->options);
    return str_format("made under the flags %s", list_join(pin->flags, " or "));
}

static StrList skipped_pins(Changes skipped)
{
    StrList lines = {0};
    EACH (change, skipped)
        ADD(&lines, str_format("skipped the pin of %s, which was %s and does not fit these", change->title,
                               skipped_pin_cause(change->pin)));
    return lines;
}

// The unit's other files that have no pins, by architecture.
static cJSON *other_files(const Editable *editable)
{
    PinSearch search = {.layout = editable->store.layout};
    cJSON *others = cJSON_CreateObject();
    EACH (ptx, editable->unit.ptx) {
        const bool is_pinned =
            editable->unit.use_pins && unit_pins(&search, &editable->unit, ptx->arch).count;
        if (!is_pinned && !str_equal(ptx->arch, editable->arch))
            json_set_string(others, ptx->arch, ptx->path);
    }
    return others;
}

bool in_use_record(const Editable *editable, const Merged *merged)
{
    const char *path = in_use_path(editable->store.layout, editable->store.path);
    if (!merged->edited.count && !merged->pinned.count && !merged->pins.skipped.count)
        return file_remove(path);
    StrList kernels = {0};
    add_shared_kernels(&kernels, merged->edited);
    add_shared_kernels(&kernels, merged->pinned);
    cJSON *record = cJSON_CreateObject();
    json_set_string(record, "ptx", editable->store.path);
    json_set_string(record, "source", editable->unit.source);
    json_set_string(record, "target", editable->unit.target);
    json_set_string(record, "label", editable_label(editable));
    json_set_string(record, "digest", merged_digest(merged));
    json_set_strings(record, "edited", changes_titles(merged->edited));
    json_set_strings(record, "pinned", changes_titles(merged->pinned));
    json_set_strings(record, "skipped", skipped_pins(merged->pins.skipped));
    json_set_strings(record, "kernels", kernels);
    json_set(record, "others", other_files(editable));
    return file_update(path, bytes_of(json_text(record)));
}

static const char *untouched_architectures(const Layout *layout, const cJSON *others)
{
    StrList archs = {0};
    for (const cJSON *other = others ? others->child : NULL; other; other = other->next) {
        const char *path = str_or(cJSON_GetStringValue(other), "");
        if (store_is_pristine(layout, path) && !file_exists(in_use_path(layout, path)))
            ADD(&archs, other->string);
    }
    if (!archs.count)
        return "";
    return str_format("; %s still run%s the compiler's code", list_join(archs, ", "),
                      archs.count > 1 ? "" : "s");
}

// As many as fit a line or two. The names of templates can be thousands of characters long.
static const char *listed(const cJSON *record, const char *key, const char *heading)
{
    enum { LONGEST_LIST = 120 };
    const StrList titles = json_strings(record, key);
    if (!titles.count)
        return NULL;
    Buffer list = {0};
    buffer_format(&list, "%.*s%s", LONGEST_LIST, titles.items[0],
                  strlen(titles.items[0]) > LONGEST_LIST ? "..." : "");
    size_t shown = 1;
    while (shown < titles.count && list.size + strlen(titles.items[shown]) <= LONGEST_LIST)
        buffer_format(&list, ", %s", titles.items[shown++]);
    if (shown < titles.count)
        buffer_format(&list, ", and %zu more", titles.count - shown);
    return str_format("%s of %s", heading, buffer_text(&list));
}

static void say(const Layout *layout, const cJSON *record)
{
    const char *label = json_string(record, "label");
    const StrList used = LIST(listed(record, "edited", "the hand edit"), listed(record, "pinned", "the pin"));
    if (used.count)
        note("%s uses %s%s", label, list_join(used, " and "),
             untouched_architectures(layout, json_get(record, "others")));
    const StrList skipped = json_strings(record, "skipped");
    EACH (line, skipped)
        note("%s: %s", label, *line);
}

static const char *news_path(const Layout *layout, const char *topic)
{
    return str_format("%s/said/%s", layout->state, topic);
}

void news_forget(const Layout *layout, const char *topic)
{
    unlink(news_path(layout, topic));
}

// Where this cannot be recorded, a thing is said twice.
bool is_news(const Layout *layout, const char *topic)
{
    const char *said = news_path(layout, topic);
    const int lock = file_lock(layout_in_state(layout, "in-use.lock"));
    const bool is_new = !file_holds(said, bytes_of(build_id()));
    if (is_new)
        file_write(said, bytes_of(build_id()));
    if (lock >= 0)
        close(lock);
    return is_new;
}

void in_use_announce_file(const Layout *layout, const char *path)
{
    const cJSON *record = json_load(in_use_path(layout, path));
    if (json_string(record, "label") && is_news(layout, layout_step_id(layout, path)))
        say(layout, record);
}

FilesInUse in_use_files(const Layout *layout)
{
    FilesInUse files = {0};
    const char *folder = layout_in_state(layout, "in-use");
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const cJSON *record = **name == '.' ? NULL : json_load(path_join(folder, *name));
        const char *path = json_string(record, "ptx");
        const FileInUse file = {path,
                                json_string(record, "source"),
                                json_string(record, "target"),
                                json_strings(record, "edited"),
                                json_strings(record, "kernels"),
                                stored_ptx_arch(str_or(path, ""))};
        if (file.arch && file.target)
            PUSH(&files, file);
    }
    return files;
}

void in_use_announce(const Layout *layout, StrList targets)
{
    const FilesInUse files = in_use_files(layout);
    if (!files.count)
        return;
    // The record of a file that is no longer built stays, since it shows that there was an edit.
    Map built = {0};
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units)
        EACH (ptx, unit->ptx)
            map_add(&built, ptx->path);
    EACH (file, files)
        if (map_get(&built, file->path) && (!targets.count || list_has(targets, file->target)))
            in_use_announce_file(layout, file->path);
}
