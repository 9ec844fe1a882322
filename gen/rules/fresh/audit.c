#include "rules/fresh/audit.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "rules/emit/emit.h"
#include "rules/fresh/audit_cache.h"
#include "rules/fresh/reads.h"

#include <string.h>

typedef struct {
    const char *id, *fingerprint;
    bool is_default;
} ListedStep;

typedef VEC(ListedStep) ListedSteps;

typedef struct {
    Disk disk;
    AuditCache cache;
    const char *folder; // of the steps' files, with a slash
    AuditResult *result;
} Auditor;

// See emit_steps.
static ListedSteps listed_steps(const Layout *layout)
{
    ListedSteps steps = {0};
    const char *text = str_or(file_text(layout_in_state(layout, STEPS_LIST)), "");
    for (char *rest = str_duplicate(text); rest;) {
        char *line = strsep(&rest, "\n");
        const char *id = strsep(&line, " ");
        const char *fingerprint = strsep(&line, " ");
        if (line)
            PUSH(&steps, {id, fingerprint, str_equal(line, DEFAULT_STEP_MARK)});
    }
    return steps;
}

// Takes the stamp away unless `record` holds.
static bool audit_record(Auditor *auditor, const ListedStep *step, CacheKey key, const Record *record,
                         bool has_stamp)
{
    Disk *disk = &auditor->disk;
    disk->subfolders.count = disk->matches.count = disk->dangling.count = 0;
    if (has_stamp && str_equal(record->command, step->fingerprint) && disk_bears_out(disk, record)) {
        audit_cache_add(&auditor->cache, key, record);
        return true;
    }
    auditor->result->has_revoked |= has_stamp;
    auditor->result->is_settled &= !step->is_default;
    const char *stem = str_concat(auditor->folder, step->id);
    // Make would stop at a depfile that is cut short.
    return file_remove(str_concat(stem, STAMP_EXTENSION)) &&
           (disk_bears_out_kind(disk, record, SEEN_NOTE) || file_remove(str_concat(stem, DEPFILE_EXTENSION)));
}

static bool audit_step(Auditor *auditor, const ListedStep *step)
{
    const char *stem = str_concat(auditor->folder, step->id);
    const char *path = str_concat(stem, RECORD_EXTENSION);
    const bool has_stamp = file_exists(str_concat(stem, STAMP_EXTENSION));
    const CacheKey key = {step->id, step->fingerprint, file_info(path)};
    if (has_stamp && audit_cache_vouches(&auditor->cache, key))
        return true;
    ArenaMark *mark = arena_mark();
    const Record record = record_read(path);
    arena_keep(mark);
    const bool ok = audit_record(auditor, step, key, &record, has_stamp);
    arena_release(mark);
    return ok;
}

bool audit(const Layout *layout, bool ignores_variables, AuditResult *result)
{
    Auditor auditor = {{layout, .ignores_variables = ignores_variables},
                       .folder = layout_in_state(layout, "steps/"),
                       result};
    auditor.cache = audit_cache_open(&auditor.disk);
    const ListedSteps steps = listed_steps(layout);
    *result = (AuditResult){.is_settled = steps.count > 0};
    EACH (step, steps)
        if (!audit_step(&auditor, step))
            return false;
    audit_cache_save(&auditor.cache);
    return true;
}

bool audit_variables(const Layout *layout, bool *has_revoked)
{
    const StrList names = list_split(COMPILER_VARIABLES " " LINKER_VARIABLES, " ");
    StrList values = {0};
    EACH (name, names)
        ADD(&values, str_or(environment_get(*name), ""));
    const char *path = layout_in_state(layout, "steps/variables");
    const Bytes hash = bytes_of(hash_list(values));
    if (file_holds(path, hash))
        return true;
    AuditResult result;
    if (!file_remove(path) || !audit(layout, false, &result))
        return false;
    *has_revoked = result.has_revoked;
    return file_replace(path, hash);
}

static bool searches_for(const Record *record, const Map *names)
{
    EACH (seen, record->seen) {
        const bool is_searched = seen->kind == SEEN_HEADER || seen->kind == SEEN_PROBE;
        if (is_searched && map_get(names, path_name(seen->name)))
            return true;
    }
    return false;
}

bool audit_expect(const Layout *layout, StrList files)
{
    Map names = {0};
    EACH (file, files)
        if (!file_exists(*file))
            map_add(&names, path_name(*file));
    if (!names.count)
        return true;
    const ListedSteps steps = listed_steps(layout);
    EACH (step, steps) {
        const char *stem = layout_in_state(layout, str_concat("steps/", step->id));
        ArenaMark *mark = arena_mark();
        const Record record = record_read(str_concat(stem, RECORD_EXTENSION));
        const bool searches = searches_for(&record, &names);
        arena_release(mark);
        if (searches && !file_remove(str_concat(stem, STAMP_EXTENSION)))
            return false;
    }
    return true;
}

// The names of the files in `steps` that the back end reads.
static StrList back_ends_files(const Layout *layout)
{
    const StrList names = folder_names(layout_in_state(layout, "steps"));
    StrList files = {0};
    EACH (name, names)
        if (str_ends(*name, STAMP_EXTENSION) || str_ends(*name, DEPFILE_EXTENSION))
            ADD(&files, *name);
    return files;
}

static bool forget_all_but(const Layout *layout, StrList files, ListedSteps kept)
{
    Map ids = {0};
    EACH (step, kept)
        map_add(&ids, step->id);
    const char *folder = layout_in_state(layout, "steps/");
    EACH (name, files)
        if (!map_get(&ids, path_stem(*name)) && !file_remove(str_concat(folder, *name)))
            return false;
    return true;
}

bool audit_forget_unlisted(const Layout *layout)
{
    const StrList files = back_ends_files(layout);
    return !files.count || forget_all_but(layout, files, listed_steps(layout));
}

bool audit_forget_all(const Layout *layout)
{
    return forget_all_but(layout, back_ends_files(layout), (ListedSteps){0});
}
