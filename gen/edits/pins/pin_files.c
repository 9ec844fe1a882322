#include "edits/pins/pin_files.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "edits/changes/pin_format_1.h"
#include "edits/pins/kernel_pins.h"
#include "edits/pins/pin_summary.h"
#include "formats/ptx/kernel_name.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#define UNIGNORE "# Pins are source, whatever is said of other PTX files.\n!*.ptx\n"

const Pin *pin_read(const char *path, const char *module_id)
{
    Bytes text;
    return file_load(path, &text) ? pin_parse(path, text.data, module_id) : NULL;
}

// Outside a repository, or without git, nothing is ignored.
static const char *ask_git(const char *folder, StrList arguments)
{
    if (!program_on_path("git"))
        return "";
    StrList argv = LIST("git", "-C", folder, "-c", "core.quotePath=false", "check-ignore");
    list_extend(&argv, arguments);
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return result.status ? "" : result.output;
}

StrList pins_ignored_by_git(StrList paths)
{
    enum { MOST_AT_ONCE = 500 };
    StrList ignored = {0};
    for (size_t first = 0, end = 0; first < paths.count; first = end) {
        const char *folder = path_folder(paths.items[first]);
        StrList names = LIST("--");
        for (; end < paths.count && names.count < MOST_AT_ONCE &&
               str_equal(path_folder(paths.items[end]), folder);
             end++)
            ADD(&names, path_name(paths.items[end]));
        const StrList found = list_split(ask_git(folder, names), "\n");
        EACH (name, found)
            if (list_has(names, *name))
                ADD(&ignored, path_join(folder, *name));
    }
    return ignored;
}

bool git_ignores(const char *path)
{
    const char *folder = path_folder(path);
    while (!file_exists(folder))
        folder = path_folder(folder);
    return *ask_git(folder, LIST("--", path_below(path, folder)));
}

const char *ignored_pin_fix(const char *path)
{
    const char *answer = ask_git(path_folder(path), LIST("-v", "--", path_name(path)));
    return str_format(
        "narrow the rule %.*s, or add lines after it that take it back: \"!ptx/\" and \"!ptx/**\"",
        (int)strcspn(answer, "\t\n"), answer);
}

// It does not list the folder, which may be asked about once for each of its pins.
static bool holds_one_file(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    size_t count = 0;
    for (const struct dirent *entry = readdir(entries); entry && count < 2; entry = readdir(entries))
        if (!str_among(entry->d_name, ". .."))
            count++;
    closedir(entries);
    return count == 1;
}

static void remove_empty_folders(const char *folder)
{
    const char *rule = path_join(folder, ".gitignore");
    if (file_holds(rule, bytes_of(UNIGNORE)) && holds_one_file(folder))
        unlink(rule);
    while (rmdir(folder) == 0 && !str_equal(path_name(folder), PINS_FOLDER))
        folder = path_folder(folder);
}

static bool make_visible(const char *folder, StrList paths)
{
    const char *rule = path_join(folder, ".gitignore");
    if (!folder_make(folder))
        return false;
    if (pins_ignored_by_git(paths).count && !file_exists(rule) && !file_replace(rule, bytes_of(UNIGNORE)))
        return false;
    const StrList ignored = pins_ignored_by_git(paths);
    if (!ignored.count)
        return true;
    const char *fix = ignored_pin_fix(ignored.items[0]);
    remove_empty_folders(folder);
    return fail("git would ignore the pin %s, so no other checkout would get it", ignored.items[0]) ||
           hint("%s; then pin again", fix);
}

static const char *name_of(const Pin *pin, const char *arch)
{
    const Change *subject = changes_find(pin->changes, pin->key);
    const char *name = subject->title;
    if (!subject->item || subject->item->kind == ITEM_FUNCTION || subject->item->kind == ITEM_VARIABLE)
        name = plain_name(key_symbol(pin->key));
    const char *digest = pin_base_digest(pin);
    if (!pin->target)
        return pin_file_name(name, arch, digest);
    return pin_file_name(list_join(LIST(name, "for", pin->target, pin->variant), "_"), arch,
                         hash_list(LIST(digest, pin->target, pin->variant)));
}

static bool save_copy(const Layout *layout, const char *path, const char **copy)
{
    Bytes text;
    if (!file_load(path, &text))
        return false;
    *copy = layout_in_state(layout, str_format("saved/pins/%.8s.%s", hash_bytes(text), path_name(path)));
    return file_update(*copy, text) && file_sync(*copy);
}

bool pin_store(const Layout *layout, Pin *pin)
{
    pin->notes.gain = pin_latest_gain(layout, pin);
    pin->notes.diff = pin_summary(pin);
    const Bytes text = bytes_of(pin_text(pin));
    const char *copy = NULL;
    if (file_holds(pin->path, text))
        return true;
    return (!file_exists(pin->path) || save_copy(layout, pin->path, &copy)) &&
           file_replace(pin->path, text) && file_sync(pin->path);
}

bool pins_write(const Editable *editable, NewPins *pins)
{
    const Layout *layout = editable->store.layout;
    const char *home = pin_home(&(PinSearch){.layout = layout}, editable->unit.source);
    StrList paths = {0};
    EACH (pin, *pins) {
        pin->path = path_join(home, name_of(pin, editable->arch));
        ADD(&paths, pin->path);
    }
    if (paths.count && !make_visible(home, paths))
        return false;
    EACH (pin, *pins)
        if (!pin_store(layout, pin))
            return false;
    return true;
}

// NULL if no change is left.
static const char *rest_of_shared_file(const Pin *pin, Changes changes, const PtxModule *compiled)
{
    const char *text = str_or(file_text(pin->path), "");
    const Pin *file = pin_parse(pin->path, text, pin->module_id);
    if (file && compiled)
        changes = format_1_with_helpers(file, changes, compiled);
    return format_1_without(text, pin->module_id, changes);
}

bool pin_remove(const Layout *layout, const char *path, Changes subjects, const PtxModule *compiled,
                PinEvents *events)
{
    PinEvent event = {subjects.count ? list_join(changes_titles(subjects), ", ") : "a broken pin", path,
                      NULL};
    if (!save_copy(layout, path, &event.copy))
        return false;
    PUSH(events, event);
    const Pin *pin = subjects.count ? subjects.items->pin : NULL;
    const char *rest = pin && pin->shares_file ? rest_of_shared_file(pin, subjects, compiled) : NULL;
    if (rest)
        return file_replace(path, bytes_of(rest));
    if (unlink(path) != 0)
        return fail_system("cannot remove %s", path);
    remove_empty_folders(path_folder(path));
    return true;
}
