#include "run/step/last_cubin.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/guard/store.h"
#include "run/splice/supported.h"
#include "run/step/tools.h"

#define COPY_EXTENSION ".from"
#define CACHE_EXTENSION ".part"

bool splice_mode(SpliceMode *mode)
{
    const char *value = str_or(environment_get("CUNINJA_SPLICE"), "on");
    if (str_equal(value, "off"))
        *mode = SPLICE_OFF;
    else if (str_equal(value, "check"))
        *mode = SPLICE_CHECK;
    else if (!*value || str_equal(value, "on"))
        *mode = SPLICE_ON;
    else
        return fail("CUNINJA_SPLICE is \"%s\"", value) || hint("it can be on, off or check");
    return true;
}

// The PTX of the cubin, unless the edit store has it.
static const char *copy_path(const Run *run)
{
    return path_with_extension(run->step.outputs.items[0], COPY_EXTENSION);
}

static const char *cache_path(const Run *run)
{
    return path_with_extension(run->step.outputs.items[0], CACHE_EXTENSION);
}

StrList splice_files(const char *cubin)
{
    return LIST(path_with_extension(cubin, COPY_EXTENSION), path_with_extension(cubin, CACHE_EXTENSION));
}

static bool has_hash(const char *text, const char *hash)
{
    return text && str_equal(hash_bytes(bytes_of(text)), hash);
}

static const char *ptx_with_hash(const Run *run, const char *hash)
{
    const char *text = file_text(copy_path(run));
    if (has_hash(text, hash))
        return text;
    EditStore store;
    text = NULL;
    if (store_open(&run->layout, run->step.ptx.editable.items[0], &store))
        text = has_hash(store.state.base, hash) ? store.state.base : store_previous_base(&store);
    store_close(&store);
    return has_hash(text, hash) ? text : NULL;
}

static const char *prepare(Run *run, const Assembly *assembly, SpliceJob *job)
{
    const CubinOrigin *last = &assembly->last;
    if (assembly->mode == SPLICE_OFF)
        return "CUNINJA_SPLICE is off";
    if (!last->cubin || !file_read(run->step.outputs.items[0], &job->cubin))
        return "there is no earlier cubin";
    if (!str_equal(last->setup, assembly->next.setup))
        return "the flags, the tools or the sources' dates have changed";
    if (!str_equal(last->cubin, hash_bytes(job->cubin)))
        return "the last cubin has been changed";
    const char *why_not = why_uncompared(assembly->command, job->cubin);
    if (why_not)
        return why_not;
    if (last->had_messages)
        return "ptxas printed a message last time";
    job->before = ptx_with_hash(run, last->ptx);
    if (!job->before)
        return "the PTX of the last cubin is gone";
    if (!run->link_folder)
        run->link_folder = folder_make_temporary();
    job->folder = run->link_folder;
    return job->folder ? NULL : "there is no temporary folder";
}

Bytes splice_last_cubin(Run *run, const Assembly *assembly)
{
    if (run->step.ptx.editable.count != 1)
        return (Bytes){"", 0};
    SpliceJob job = {.command = assembly->command,
                     .launcher = run->step.launcher,
                     .setup = assembly->next.setup,
                     .after = assembly->ptx.data,
                     .cache = cache_path(run),
                     .at_any_cost = assembly->mode == SPLICE_CHECK};
    Spliced result = {.why_not = prepare(run, assembly, &job)};
    // As when a whole compile has made the very PTX of its draft.
    if (!result.why_not && str_equal(assembly->last.ptx, assembly->next.ptx))
        return job.cubin;
    if (!result.why_not)
        result = splice_kernels(&job);
    const char *cubin = run->step.outputs.items[0];
    if (step_is_verbose(run) && result.why_not)
        note("%s: ptxas runs on the whole file: %s", cubin, result.why_not);
    else if (step_is_verbose(run))
        note("%s: ptxas ran on %zu of %zu kernels", cubin, result.assembled, result.kernels);
    return result.why_not ? (Bytes){"", 0} : result.cubin;
}

bool keep_for_next_splice(const Run *run, const Assembly *assembly)
{
    const bool may_splice = assembly->mode != SPLICE_OFF && run->step.ptx.editable.count == 1 &&
                            !assembly->next.had_messages && !uncompared_flag(assembly->command);
    if (!may_splice)
        return file_remove(copy_path(run)) && file_remove(cache_path(run));
    if (str_equal(file_text(store_base_path(run->step.ptx.editable.items[0])), assembly->next.ptx))
        return file_remove(copy_path(run));
    return file_write(copy_path(run), assembly->ptx);
}
