#include "adopt/wrapper/remake.h"

#include "adopt/wrapper/versions.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/guard/delivery.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

// In seconds. To Ninja, a file of the date 0 is missing.
enum { LONG_AGO = 1 };

static bool is_backdated(const char *path)
{
    return file_info(path).modified == (int64_t)LONG_AGO * NANOSECONDS;
}

void remake_file(Remake *remake, const char *path)
{
    const FileInfo info = file_info(path);
    if (info.is_regular && !is_backdated(path) && file_set_date(path, LONG_AGO))
        PUSH(&remake->files, {path_real(path), info.modified});
}

// setuptools and `cmake --install` copy a program only if its date has changed by a whole second.
void remake_program(Remake *remake, const char *path)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t age = now.tv_sec * NANOSECONDS + now.tv_nsec - file_info(path).modified;
    remake_file(remake, path);
    if (age > 0 && age < NANOSECONDS)
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS - age}, NULL);
}

void remake_restore(const Remake *remake)
{
    EACH (file, remake->files) {
        const struct timespec times[2] = {{0, UTIME_OMIT},
                                          {file->date / NANOSECONDS, file->date % NANOSECONDS}};
        if (is_backdated(file->path))
            (void)utimensat(AT_FDCWD, file->path, times, 0);
    }
}

static const cJSON *ninja_edges(Remake *remake, const CompileOrigin *origin)
{
    if (!map_get(&remake->ninja_edges, origin->folder)) {
        const ProcessResult list =
            process_run(LIST(origin->program, "-t", "compdb"), origin->folder, OUTPUT_CAPTURE_BOTH);
        map_put(&remake->ninja_edges, origin->folder, list.status ? NULL : cJSON_Parse(list.output));
    }
    return map_get(&remake->ninja_edges, origin->folder);
}

// The edge's output need not be nvcc's: its command may go on to embed or to rename that.
static StrList ninja_outputs(Remake *remake, const CompileOrigin *origin, const Unit *unit)
{
    const char *own = path_local(origin->folder, path_join(path_cwd(), unit->call.output));
    if (strstr(str_or(file_text(path_join(origin->folder, ".ninja_log")), ""), str_format("\t%s\t", own)))
        return LIST(own);
    StrList outputs = {0};
    const cJSON *edges = ninja_edges(remake, origin);
    for (const cJSON *edge = edges ? edges->child : NULL; edge; edge = edge->next) {
        const char *command = str_or(json_string(edge, "command"), "");
        if (strstr(command, path_name(unit->source)) && strstr(command, "nvcc"))
            ADD(&outputs, json_string(edge, "output"));
    }
    return outputs;
}

// For a rule with `restat`, as custom commands are, Ninja takes the date from its log.
static void remake_with_ninja(Remake *remake, const CompileOrigin *origin, const Unit *unit)
{
    const StrList outputs = ninja_outputs(remake, origin, unit);
    StrList restat = LIST(origin->program, "-t", "restat");
    EACH (output, outputs) {
        remake_file(remake, path_join(origin->folder, *output));
        ADD(&restat, *output);
    }
    if (outputs.count)
        (void)process_run(restat, origin->folder, OUTPUT_CAPTURE_BOTH);
}

// Without the log that it keeps beside OUT_DIR, Cargo runs a build script again, and all that depends on it.
static void remake_with_cargo(const CompileOrigin *origin)
{
    if (file_exists(path_join(origin->folder, "../invoked.timestamp")))
        (void)file_remove(path_join(origin->folder, "../output"));
}

bool may_be_replaced(const Unit *unit)
{
    if (!file_exists(unit->call.output) || delivery_is_intact(unit))
        return true;
    ArenaMark *mark = arena_mark();
    const char *content = str_or(file_text(unit->call.output), "");
    const bool is_object = str_starts(content, "\177ELF") || str_starts(content, "!<");
    const bool is_fatbin = str_starts(content, FATBIN_MAGIC);
    arena_release(mark);
    return (unit->object && is_object) || is_fatbin ||
           list_has(versions_all(unit), hash_file(unit->call.output));
}

void remake_unit(Remake *remake, const Layout *layout, const Unit *unit)
{
    if (!may_be_replaced(unit))
        return;
    const CompileOrigin origin = history_origin(unit);
    if (unit->call.is_linked_at_once)
        remake_program(remake, unit->call.output);
    else
        remake_file(remake, unit->call.output);
    if (origin.target)
        remake_file(remake, origin.target);
    if (origin.builder == BUILDER_NINJA)
        remake_with_ninja(remake, &origin, unit);
    if (origin.builder == BUILDER_CARGO)
        remake_with_cargo(&origin);
    // setuptools, for one, compares only the linked file with the sources.
    const StrList links = history_links_of(layout, unit->target);
    EACH (link, links)
        remake_program(remake, *link);
}
