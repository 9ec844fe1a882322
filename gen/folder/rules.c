#include "folder/rules.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "emit/emit.h"
#include "graph/targets.h"
#include "resolve/resolve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static StrList rule_files(const Layout *layout, Backend backend)
{
    if (backend == BACKEND_MAKE)
        return LIST(layout_in_build(layout, "Makefile"), layout_in_build(layout, "cuninja.mk"));
    return LIST(layout_in_build(layout, "build.ninja"));
}

static bool is_ours(const char *path, const char *mark)
{
    char start[sizeof RULES_MARK] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return !file_exists(path);
    const size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return bytes_start((Bytes){start, size}, mark);
}

bool rules_check_ours(const BuildFolder *folder)
{
    StrList paths = rule_files(&folder->layout, folder->backend);
    ADD(&paths, layout_in_build(&folder->layout, "compile_commands.json"));
    EACH (path, paths)
        if (!is_ours(*path, str_ends(*path, ".json") ? COMPILE_COMMANDS_MARK : RULES_MARK))
            return fail("%s is there already, and cuninja did not write it", *path) ||
                   hint("move it away, or choose another build folder with -B");
    return true;
}

static const char *signatures_path(const Layout *layout)
{
    return layout_in_state(layout, "watched");
}

// Without repeats, and without folders that builds change.
static StrList watched_names(const Layout *layout, StrList paths)
{
    StrList names = {0};
    EACH (path, paths)
        if (!path_below(*path, layout->build_from_root) || !file_info(*path).is_folder)
            ADD(&names, layout_from_build(layout, layout_path(layout, *path)));
    return list_unique(names);
}

static bool write_signatures(const BuildFolder *folder, const EmitInput *input)
{
    Buffer text = {0};
    const StrList names = input->watched;
    EACH (name, names) {
        const char *path = path_join(folder->layout.build, *name);
        buffer_format(&text, "%s %s\n", file_signature(path), *name);
    }
    return input->always_regenerate || file_replace(signatures_path(&folder->layout), buffer_bytes(&text));
}

bool rules_are_current(const BuildFolder *folder)
{
    const StrList files = rule_files(&folder->layout, folder->backend);
    EACH (path, files)
        if (!file_exists(*path))
            return false;
    const StrList lines = file_lines(signatures_path(&folder->layout));
    EACH (line, lines) {
        const char *name = strchr(*line, ' ');
        if (!name ||
            !str_starts(*line, str_concat(file_signature(path_join(folder->layout.build, name + 1)), " ")))
            return false;
    }
    return lines.count && file_exists(layout_in_build(&folder->layout, "compile_commands.json"));
}

static void remove_outdated(const BuildFolder *folder, StrList watched)
{
    const StrList others =
        rule_files(&folder->layout, folder->backend == BACKEND_MAKE ? BACKEND_NINJA : BACKEND_MAKE);
    bool switched = false;
    EACH (path, others)
        switched |= is_ours(*path, RULES_MARK) && unlink(*path) == 0;
    // The other back end's records know nothing of what has been built since it last ran.
    const char *steps = layout_in_state(&folder->layout, "steps");
    const StrList records = switched ? folder_names(steps) : (StrList){0};
    EACH (name, records)
        if (str_among(path_extension(*name), ".d .stamp"))
            unlink(path_join(steps, *name));
    if (switched)
        unlink(layout_in_build(&folder->layout, ".ninja_log"));

    const char *spilled = layout_in_state(&folder->layout, "arguments");
    const StrList names = folder_names(spilled);
    EACH (name, names)
        if (!list_has(watched, str_format("%s/%s", spilled, *name)))
            unlink(path_join(spilled, *name));
}

// How many memory-hungry steps this machine can run at once.
static size_t heavy_job_limit(void)
{
    // cicc and the host compiler each take about this much on template-heavy code.
    static const uint64_t BYTES_PER_JOB = 1536ULL * 1024 * 1024;
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const char *limit = file_text("/sys/fs/cgroup/memory.max");
    const uint64_t allowed = limit ? strtoull(limit, NULL, 10) : 0;
    memory = allowed && allowed < memory ? allowed : memory;
    return memory > BYTES_PER_JOB ? memory / BYTES_PER_JOB : 1;
}

bool rules_write(const BuildFolder *folder, const Resolved *resolved, bool mark_fresh)
{
    const Layout *layout = &folder->layout;
    const Graph graph = graph_of(resolved);
    Emitted files = {0};
    // Should one of gen's own files be deleted, the next build gets it back.
    StrList watched = list_copy(resolved->watched);
    ADD(&watched, manifest_path(layout, "project"));
    EACH (file, graph.files) {
        PUSH(&files, *file);
        ADD(&watched, file->path);
    }
    emit_compile_commands(&graph, &files);
    const EmitInput input = {&graph, program_self(), heavy_job_limit(), watched_names(layout, watched),
                             resolved->always_regenerate};
    if (!(folder->backend == BACKEND_MAKE ? emit_make : emit_ninja)(&input, &files))
        return false;

    // The rules come last and watch the rest, so a gen that is cut short is run again.
    unlink(signatures_path(layout));
    if (!build_folder_save(folder) || !manifest_write(layout, "project", resolved_units(resolved)))
        return false;
    EACH (file, files)
        if (!file_update(file->path, bytes_of(file->content)))
            return false;
    remove_outdated(folder, watched);
    if (mark_fresh || folder->backend == BACKEND_MAKE)
        file_touch(LAST(files).path);
    return write_signatures(folder, &input);
}
