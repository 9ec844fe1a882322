#include "run/folder/clean.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "model/toolchain/names.h"
#include "run/folder/backend.h"
#include "run/step/drafting.h"
#include "run/step/generated.h"
#include "run/step/last_cubin.h"
#include "run/step/usage.h"

#include <unistd.h>

// A copy of the folder, or a new owner, changes the rest of a signature.
static const char *size_and_date(const char *signature)
{
    const StrList parts = list_split(signature, "-");
    return parts.count > 2 ? str_format("%s %s", parts.items[0], parts.items[2]) : signature;
}

static bool has_recorded_content(const Record *record)
{
    const StrList outputs = record_names(record, SEEN_OUTPUT);
    StrList hashes = {0};
    EACH (output, outputs)
        ADD(&hashes, hash_file(*output));
    return str_equal(record->content, hash_list(hashes));
}

static bool is_as_written(const Record *record, const Seen *seen)
{
    if (seen->kind == SEEN_SIDE_FILE)
        return true;
    return str_equal(size_and_date(seen->value), size_and_date(file_signature(seen->name))) ||
           (record->content && has_recorded_content(record));
}

static void add_outputs(const Layout *layout, const Record *record, GeneratedFiles *files)
{
    EACH (seen, record->seen) {
        const bool is_written = seen->kind == SEEN_OUTPUT || seen->kind == SEEN_SIDE_FILE;
        if (!is_written || !layout_holds(layout, seen->name) || !file_info(seen->name).is_regular ||
            file_exists(generated_ledger(layout, seen->name)))
            continue;
        ADD(is_as_written(record, seen) ? &files->intact : &files->changed, seen->name);
        if (str_equal(seen->name, compiled_ptx_path(seen->name)))
            list_extend(&files->intact, drafting_files(seen->name));
        if (!str_ends(seen->name, ".cubin"))
            continue;
        list_extend(&files->intact, splice_files(seen->name));
        ADD(&files->intact, previous_cubin_path(seen->name));
    }
}

// Also those of targets that are gone. All are judged first, since some are links to others.
static GeneratedFiles written_files(const Layout *layout)
{
    GeneratedFiles files = generated_files(layout);
    const char *folder = layout_in_state(layout, "steps");
    const StrList names = folder_names(folder);
    EACH (name, names) {
        if (!str_ends(*name, RECORD_EXTENSION))
            continue;
        const Record record = record_read(path_join(folder, *name));
        add_outputs(layout, &record, &files);
    }
    return files;
}

static bool remove_files(const GeneratedFiles *files, Cleaned *cleaned)
{
    EACH (path, files->intact) {
        if (file_name_is_taken(*path))
            cleaned->removed++;
        if (!file_remove(*path))
            return false;
    }
    // One that holds anything else stays.
    EACH (path, files->folders)
        rmdir(*path);
    cleaned->kept = list_unique(files->changed);
    return true;
}

bool clean_build_folder(const Layout *layout, Cleaned *cleaned)
{
    // `cuninja build clean` holds the lock while Make calls this.
    const bool is_locked = environment_get(START_VARIABLE);
    const int lock = is_locked ? -1 : backend_lock(layout);
    if (!is_locked && lock < 0)
        return false;
    const GeneratedFiles files = written_files(layout);
    const bool ok = remove_files(&files, cleaned);
    if (!is_locked)
        close(lock);
    return ok;
}
