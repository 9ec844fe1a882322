#include "run/step/generated.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <string.h>

// A ledger is a record. Each entry's value is "SIGNATURE:HASH", and its name starts at the build folder if it
// starts with IN_BUILD, so that it follows a move.
#define LEDGERS "generated"
#define IN_BUILD "${build}/"
#define FOLDER_HASH "folder"
#define MADE SEEN_OUTPUT
// The command has changed a file that was the user's, and some of that may be left in it.
#define UPDATED SEEN_EDITABLE

const char *generated_ledger(const Layout *layout, const char *output)
{
    return layout_in_state(layout, str_concat(LEDGERS "/", layout_step_id(layout, output)));
}

static bool is_real_folder(const char *path)
{
    return !file_link_target(path) && file_info(path).is_folder;
}

static const char *hash_of(const char *path)
{
    const char *target = file_link_target(path);
    if (target)
        return hash_name(target);
    const FileInfo info = file_info(path);
    if (info.is_folder)
        return FOLDER_HASH;
    return info.is_regular ? hash_file(path) : "none";
}

// A folder's does not change with what is in it, nor a link's with what it leads to.
static const char *signature_of(const char *path)
{
    return file_info(path).is_regular && !file_link_target(path) ? file_signature(path) : hash_of(path);
}

static const char *recorded_hash(const Seen *entry)
{
    const char *colon = strrchr(entry->value, ':');
    return colon ? colon + 1 : "";
}

// Reads the file only if it has been touched.
static const char *present_hash(const char *path, const Seen *entry)
{
    const bool is_untouched = entry && str_starts(entry->value, str_concat(signature_of(path), ":"));
    return is_untouched ? recorded_hash(entry) : hash_of(path);
}

static bool is_as_recorded(const Seen *entry)
{
    return str_equal(present_hash(entry->name, entry), recorded_hash(entry));
}

static Record read_ledger(const Layout *layout, const char *path)
{
    const Record ledger = record_read(path);
    EACH (entry, ledger.seen)
        if (str_starts(entry->name, IN_BUILD))
            entry->name = layout_in_build(layout, str_after(entry->name, IN_BUILD));
    return ledger;
}

// A folder comes after what is in it. One that holds the build folder has other writers, and is not entered.
static void list_tree(const Layout *layout, const char *path, StrList *paths)
{
    if (is_real_folder(path) && !path_below(layout->build, path_real(path))) {
        const StrList names = folder_names(path);
        EACH (name, names)
            if (!str_has_control(*name))
                list_tree(layout, str_format("%s/%s", path, *name), paths);
    }
    if (file_name_is_taken(path))
        ADD(paths, path);
}

static const char *saved_path(const Layout *layout, const char *path, const char *hash)
{
    const char *name = layout_source_name(layout, path);
    const char *ending = str_format(".%.8s%s", hash, path_extension(name));
    return layout_in_state(layout, str_concat("saved/", path_with_extension(name, ending)));
}

// Before the command runs, since Ninja or a kill may end this process at any point after that.
static bool save_copy(Generated *generated, const char *path, const char *hash)
{
    const char *copy = saved_path(generated->layout, path, hash);
    if (file_link_target(path) || !file_info(path).is_regular)
        return true;
    ADD(&generated->saved, path);
    Bytes content;
    return file_load(path, &content) && file_update(copy, content) && file_sync(copy);
}

// A release without ledgers has left only the step's record.
static void adopt_from_record(const Layout *layout, const char *output, const Record *last, Record *ledger)
{
    if (record_value(last, SEEN_NOTE, generated_ledger(layout, output)) ||
        !str_equal(record_value(last, SEEN_OUTPUT, output), file_signature(output)))
        return;
    const SeenKind kind = layout_holds(layout, output) ? MADE : UPDATED;
    PUSH(&ledger->seen, {kind, output, str_concat(":", hash_of(output))});
}

bool generated_begin(const Layout *layout, const char *output, const Record *last, Generated *generated)
{
    *generated = (Generated){layout, .output = output};
    Record ledger = read_ledger(layout, generated_ledger(layout, output));
    if (!ledger.command)
        adopt_from_record(layout, output, last, &ledger);
    EACH (entry, ledger.seen)
        map_put(&generated->known, entry->name, entry);
    StrList paths = {0};
    list_tree(layout, output, &paths);
    EACH (path, paths) {
        map_put(&generated->signatures, *path, signature_of(*path));
        const Seen *entry = map_get(&generated->known, *path);
        if (!entry && !str_equal(*path, output))
            continue;
        const char *hash = present_hash(*path, entry);
        map_put(&generated->hashes, *path, hash);
        if ((!entry || !str_equal(hash, recorded_hash(entry))) && !save_copy(generated, *path, hash))
            return false;
    }
    return true;
}

// Returns an entry without a value for a file that is all the user's.
static Seen entry_after_run(const Generated *generated, const char *path)
{
    const Seen *old = map_get(&generated->known, path);
    const char *signature = signature_of(path);
    const char *signature_before = map_get(&generated->signatures, path);
    const char *hash_before = map_get(&generated->hashes, path);
    if (!file_name_is_taken(path) || str_equal(signature, signature_before))
        return old ? *old : (Seen){0};
    const char *hash = hash_of(path);
    const char *value = str_format("%s:%s", signature, hash);
    if (!signature_before)
        return (Seen){MADE, path, value};
    if (old && (str_equal(hash_before, recorded_hash(old)) || str_equal(hash, recorded_hash(old))))
        return (Seen){old->kind, path, value};
    if (str_equal(hash, hash_before))
        return old ? *old : (Seen){0};
    // What the user had in the build folder is among the saved files now.
    const bool is_replaced = hash_before && layout_holds(generated->layout, path);
    return (Seen){is_replaced ? MADE : UPDATED, path, value};
}

static bool settle_copies(const Generated *generated)
{
    EACH (path, generated->saved) {
        const char *hash = map_get(&generated->hashes, *path);
        const char *copy = saved_path(generated->layout, *path, hash);
        if (!str_equal(hash_of(*path), hash))
            note("a command has replaced %s, which it had not written that way; a copy is in %s", *path,
                 copy);
        else if (!file_remove(copy))
            return false;
    }
    return true;
}

bool generated_end(const Generated *generated)
{
    const Layout *layout = generated->layout;
    Record ledger = {.command = LEDGERS};
    StrList paths = {0};
    list_tree(layout, generated->output, &paths);
    // Its entry stays for a file that was set aside, and may be put back.
    list_add_unique(&paths, generated->output);
    EACH (path, paths) {
        Seen entry = entry_after_run(generated, *path);
        const char *in_build = path_below(*path, layout->build_from_root);
        if (in_build)
            entry.name = str_concat(IN_BUILD, in_build);
        if (entry.value)
            PUSH(&ledger.seen, entry);
    }
    return record_write(generated_ledger(layout, generated->output), &ledger) && settle_copies(generated);
}

GeneratedFiles generated_files(const Layout *layout)
{
    GeneratedFiles files = {0};
    const char *folder = layout_in_state(layout, LEDGERS);
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const Record ledger = read_ledger(layout, path_join(folder, *name));
        EACH (entry, ledger.seen) {
            if (entry->kind != MADE || !file_name_is_taken(entry->name))
                continue;
            if (!is_as_recorded(entry))
                ADD(&files.changed, entry->name);
            else
                ADD(is_real_folder(entry->name) ? &files.folders : &files.intact, entry->name);
        }
    }
    return files;
}

bool generated_is_intact(const Layout *layout, const char *output)
{
    const Record ledger = read_ledger(layout, generated_ledger(layout, output));
    EACH (entry, ledger.seen)
        if (entry->kind == MADE && str_equal(entry->name, output))
            return !is_real_folder(output) && is_as_recorded(entry);
    return false;
}

bool generated_withdraw(const Layout *layout, const char *output)
{
    if (!file_info(output).is_regular)
        return true;
    if (generated_is_intact(layout, output))
        return file_remove(output);
    const char *copy = saved_path(layout, output, hash_of(output));
    if (!folder_make(path_folder(copy)) || !file_rename(output, copy))
        return false;
    note("%s is not as the build wrote it, and has been moved to %s", output, copy);
    return true;
}
