#include "edits/in_use.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/json.h"
#include "base/path.h"
#include "toolchain/names.h"

#include <unistd.h>

const char *in_use_path(const Layout *layout, const char *path)
{
    return str_format("%s/in-use/%s", layout->state, layout_step_id(layout, path));
}

bool in_use_forget(const Layout *layout, const char *path)
{
    return file_remove(in_use_path(layout, path));
}

static void add_shared_kernels(StrList *keys, Changes changes)
{
    EACH (change, changes)
        if (change->item && change->item->is_kernel && (change->item->is_visible || change->item->is_weak))
            ADD(keys, change->key);
}

bool in_use_record(const Editable *editable, const Merged *merged)
{
    const char *path = in_use_path(editable->store.layout, editable->store.path);
    if (!merged->edited.count && !merged->pinned.count && !merged->skipped.count)
        return file_remove(path);
    StrList kernels = {0};
    add_shared_kernels(&kernels, merged->edited);
    add_shared_kernels(&kernels, merged->pinned);
    cJSON *record = cJSON_CreateObject();
    json_set_string(record, "ptx", editable->store.path);
    json_set_string(record, "target", editable->unit.target);
    json_set_string(record, "pin_options", editable->pin.options);
    json_set_strings(record, "edited", changes_titles(merged->edited));
    json_set_strings(record, "pinned", changes_titles(merged->pinned));
    json_set_strings(record, "skipped", changes_titles(merged->skipped));
    json_set_strings(record, "kernels", kernels);
    return file_update(path, bytes_of(json_text(record)));
}

static const char *untouched_architectures(const Layout *layout, const Unit *unit, const char *path)
{
    StrList archs = {0};
    EACH (ptx, unit->ptx) {
        const char *text = file_text(ptx->path);
        const char *compiled = file_text(compiled_ptx_path(ptx->path));
        const bool has_own = file_exists(in_use_path(layout, ptx->path)) ||
                             (text && compiled && !str_equal(text, compiled)) ||
                             (unit->use_pins && file_exists(unit_pin_path(unit, ptx->arch)));
        if (!has_own && !str_equal(ptx->path, path))
            ADD(&archs, ptx->arch);
    }
    if (!archs.count)
        return "";
    return str_format("; %s still run%s the compiler's code", list_join(archs, ", "),
                      archs.count > 1 ? "" : "s");
}

static const char *listed(const cJSON *record, const char *key, const char *heading)
{
    const StrList titles = json_strings(record, key);
    return titles.count ? str_format("%s of %s", heading, list_join(titles, ", ")) : NULL;
}

static void say(const Layout *layout, const cJSON *record)
{
    const char *path = json_string(record, "ptx");
    const Units units = manifest_read(layout, path);
    const StrList used = LIST(listed(record, "edited", "the hand edit"), listed(record, "pinned", "the pin"));
    if (!units.count && json_strings(record, "edited").count)
        warn("%s holds %s, but the build no longer uses that file", path, used.items[0]);
    EACH (unit, units) {
        const char *label = str_format("%s %s", unit_label(unit), str_or(unit_arch_of(unit, path), ""));
        if (used.count)
            note("%s uses %s%s", label, list_join(used, " and "),
                 untouched_architectures(layout, unit, path));
        if (json_strings(record, "skipped").count)
            note("%s: skipped %s, which was made under the options %s and does not fit these", label,
                 listed(record, "skipped", "the pin"), json_string(record, "pin_options"));
    }
}

static bool announce(const Layout *layout, const char *path, StrList targets)
{
    if (!file_exists(path))
        return true;
    const int lock = file_lock(layout_in_state(layout, "in-use.lock"));
    if (lock < 0)
        return false;
    const cJSON *record = json_load(path);
    const char *said = str_format("%s/said/%s", layout->state, path_name(path));
    const bool is_wanted = !targets.count || list_has(targets, json_string(record, "target"));
    bool ok = true;
    if (json_string(record, "ptx") && is_wanted && !file_holds(said, bytes_of(build_id()))) {
        say(layout, record);
        ok = file_write(said, bytes_of(build_id()));
    }
    close(lock);
    return ok;
}

bool in_use_announce_file(const Layout *layout, const char *path)
{
    return announce(layout, in_use_path(layout, path), (StrList){0});
}

static StrList record_paths(const Layout *layout)
{
    const char *folder = layout_in_state(layout, "in-use");
    StrList paths = folder_names(folder);
    EACH (path, paths)
        *path = path_join(folder, *path);
    return paths;
}

bool in_use_announce(const Layout *layout, StrList targets)
{
    const StrList paths = record_paths(layout);
    EACH (path, paths)
        if (*path_name(*path) != '.' && !announce(layout, *path, targets))
            return false;
    return true;
}

EditedFiles in_use_shared_kernels(const Layout *layout, StrList targets)
{
    EditedFiles files = {0};
    const StrList paths = record_paths(layout);
    EACH (path, paths) {
        const cJSON *record = json_load(*path);
        const EditedFile file = {json_string(record, "ptx"), json_strings(record, "kernels")};
        if (file.path && file.kernels.count && list_has(targets, json_string(record, "target")))
            PUSH(&files, file);
    }
    return files;
}
