#include "run/splice/splice.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "run/splice/addresses.h"
#include "run/splice/excerpt.h"
#include "run/splice/graft.h"

#include <string.h>

// What ptxas takes to start, and for any kernel, in bytes of PTX that would take as long.
enum { START_COST = 20000, KERNEL_COST = 2000 };

// The cache's first line stands for the text and for the cubin that follows.
static const char *cache_line(const SpliceJob *job, Bytes text, Bytes cubin)
{
    return str_concat(hash_list(LIST(job->setup, hash_bytes(text), hash_bytes(cubin))), "\n");
}

static Bytes cached(const SpliceJob *job, Bytes text)
{
    Bytes cubin;
    if (!file_read(job->cache, &cubin))
        return (Bytes){"", 0};
    const Bytes line = line_next(&cubin);
    if (!bytes_are(line, cache_line(job, text, cubin)))
        return (Bytes){"", 0};
    return cubin;
}

// A failure costs only time.
static void cache(const SpliceJob *job, Bytes text, Bytes cubin)
{
    Buffer file = {0};
    buffer_add(&file, cache_line(job, text, cubin));
    buffer_add_bytes(&file, cubin.data, cubin.size);
    file_write(job->cache, buffer_bytes(&file));
}

// False if ptxas says anything: only a run on the whole file gives the right lines, in the right order.
static bool assemble(const SpliceJob *job, Bytes text, Bytes *cubin)
{
    const char *input = path_join(job->folder, "excerpt.ptx");
    const char *output = path_join(job->folder, "excerpt.cubin");
    StrList argv = LIST(job->launcher);
    list_extend(&argv, job->command);
    ADD(&argv, input, "-o", output);
    if (!file_write(input, text) || !file_remove(output))
        return false;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return !result.status && !*result.output && file_read(output, cubin);
}

static bool is_faster(const SpliceJob *job, const Excerpt *excerpt, size_t runs)
{
    const size_t part =
        START_COST + excerpt->after.size + (excerpt->changed_kernels + excerpt->stubs) * KERNEL_COST;
    const size_t whole = START_COST + strlen(job->after) + excerpt->kernels * KERNEL_COST;
    // A splice may yet be refused, so it must promise more than a draw.
    return runs * part * 3 < whole * 2;
}

static LineChanges unmoved(LineChanges lines)
{
    LineChanges same = {0};
    EACH (change, lines)
        PUSH(&same, {change->after, change->old_count, change->old_count});
    return same;
}

// The same graft that makes the result must first give two cubins that are known: the last one from its own
// kernels, and the new excerpt's from the old. So whatever it does not understand, it has left as it must be.
static const char *splice_excerpt(const SpliceJob *job, const Excerpt *excerpt, Bytes *cubin)
{
    static const char has_message[] = "ptxas prints a message";
    Bytes before = cached(job, excerpt->before);
    Bytes after;
    if (!job->at_any_cost && !is_faster(job, excerpt, before.size ? 1 : 2))
        return "the changed kernels alone would take about as long";
    if (!before.size && !assemble(job, excerpt->before, &before))
        return has_message;
    if (!addresses_agree(job->cubin, before, excerpt->unused))
        return "alone, the changed kernels find their data at other addresses";
    if (!bytes_equal(graft(job->cubin, before, excerpt->reached, unmoved(excerpt->lines)), job->cubin))
        return "alone, the old kernels do not come out as in the last cubin";
    if (!assemble(job, excerpt->after, &after))
        return has_message;
    cache(job, excerpt->after, after);
    *cubin = graft(job->cubin, after, excerpt->changed, excerpt->lines);
    if (!cubin->size || !bytes_equal(graft(before, after, excerpt->changed, excerpt->lines), after))
        return "the change adds or removes a section or a symbol, or alters one that all kernels share";
    return NULL;
}

Spliced splice_kernels(const SpliceJob *job)
{
    if (numbers_variables(job->cubin))
        return (Spliced){.why_not =
                             "ptxas has numbered the variables inside functions through the whole file"};
    Excerpt excerpt;
    Spliced result = {.why_not = excerpt_make(job->before, job->after, job->cubin, &excerpt)};
    if (!result.why_not)
        result.why_not = splice_excerpt(job, &excerpt, &result.cubin);
    result.kernels = excerpt.kernels;
    result.assembled = excerpt.changed_kernels;
    return result;
}
