#include "inspect/replay/bench.h"

#include "base/file.h"
#include "base/terminal.h"

#include <stdio.h>
#include <unistd.h>

// A race or noise may show in few runs, so there are more while they are cheap.
enum { FEWEST_RUNS = 3, MOST_RUNS = 12, FEWEST_NOISE_RUNS = 6, MOST_NOISE_RUNS = 32, LONGEST_LINE = 100 };
static const double RUN_SECONDS = 0.06;
static const double NOISE_SECONDS = 0.1;

typedef struct {
    Bench *bench;
    StrList printed[VERSION_COUNT]; // by each run, with its lines sorted
} Checker;

// The process's standard output is a file of its own.
static const char *take_printed(void)
{
    Bytes text = {0};
    fflush(stdout);
    if (lseek(STDOUT_FILENO, 0, SEEK_CUR) <= 0 || lseek(STDOUT_FILENO, 0, SEEK_SET) != 0 ||
        !file_read_descriptor(STDOUT_FILENO, &text) || ftruncate(STDOUT_FILENO, 0) != 0)
        return "";
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    StrList lines = list_split(text.data, "\n");
    list_sort(&lines);
    return list_join(lines, "\n");
}

static bool run(Checker *checker, CodeVersion version)
{
    Bench *bench = checker->bench;
    (void)take_printed();
    if (!memory_restore(&bench->memory, version) || !own_kernels_scrub(&bench->own) ||
        !bench_launch(bench, version) || !bench_wait(bench, version))
        return false;
    ADD(&checker->printed[version], take_printed());
    return memory_read_run(&bench->memory, &bench->own, version);
}

static bool has_effect(const Checker *checker)
{
    return memory_is_written(&checker->bench->memory) || *checker->printed[VERSION_OTHER].items[0];
}

static bool run_both(Checker *checker, cJSON *result)
{
    if (!run(checker, VERSION_OTHER))
        return false;
    // A result may be there already, from an earlier launch. An edit that does not store it must not pass for
    // that.
    const bool is_idle = !has_effect(checker);
    if (memory_scramble(&checker->bench->memory, is_idle)) {
        cJSON_AddTrueToObject(result, "scrambled");
        checker->printed[VERSION_OTHER].count = 0;
        if (!run(checker, VERSION_OTHER)) {
            cJSON_AddBoolToObject(result, "idle", is_idle);
            return false;
        }
    }
    const double start = seconds_now();
    for (size_t i = 0; i < FEWEST_RUNS || (i < MOST_RUNS && seconds_now() - start < RUN_SECONDS); i++)
        if ((i && !run(checker, VERSION_OTHER)) || !run(checker, VERSION_YOURS))
            return false;
    return true;
}

static bool all_runs_agree(const Checker *checker)
{
    EACH (area, checker->bench->memory.areas)
        for (CodeVersion version = 0; area->is_written && version < VERSION_COUNT; version++)
            EACH (pages, area->runs[version])
                for (size_t page = 0; page * PAGE_BYTES < area->size; page++)
                    if ((*pages)[page] != area->runs[VERSION_OTHER].items[0][page])
                        return false;
    return true;
}

static bool look_for_noise(Checker *checker)
{
    const double start = seconds_now();
    for (size_t i = checker->printed[VERSION_OTHER].count;
         i < FEWEST_NOISE_RUNS || (i < MOST_NOISE_RUNS && seconds_now() - start < NOISE_SECONDS); i++)
        if (!run(checker, VERSION_OTHER))
            return false;
    return true;
}

static const char *first_difference(const char *yours, const char *other)
{
    const StrList your_lines = list_split(yours, "\n");
    const StrList other_lines = list_split(other, "\n");
    size_t i = 0;
    while (i < your_lines.count && i < other_lines.count &&
           str_equal(your_lines.items[i], other_lines.items[i]))
        i++;
    return str_format("it prints \"%s\", not \"%s\"",
                      i < your_lines.count ? text_cut(your_lines.items[i], LONGEST_LINE) : "",
                      i < other_lines.count ? text_cut(other_lines.items[i], LONGEST_LINE) : "");
}

static void compare_printed(const Checker *checker, cJSON *result)
{
    const StrList other = list_unique(checker->printed[VERSION_OTHER]);
    const StrList yours = list_unique(checker->printed[VERSION_YOURS]);
    EACH (text, yours) {
        if (list_has(other, *text))
            continue;
        if (other.count > 1)
            result_worsen(result, OUTCOME_UNCHECKED,
                          "what it prints varies from run to run, on the other side too");
        else
            result_worsen(result, yours.count > 1 ? OUTCOME_RACE : OUTCOME_DIFFERS,
                          first_difference(*text, other.items[0]));
    }
}

bool bench_check(Bench *bench, cJSON *result)
{
    Checker checker = {.bench = bench};
    if (!run_both(&checker, result) || (!all_runs_agree(&checker) && !look_for_noise(&checker)))
        return false;
    const Tolerance tolerance = bench->launch->tolerance;
    cJSON_AddNumberToObject(result, "rtol", tolerance.rtol);
    cJSON_AddNumberToObject(result, "atol", tolerance.atol);
    cJSON_AddNumberToObject(result, "runs", (double)checker.printed[VERSION_YOURS].count);
    compare_printed(&checker, result);
    EACH (view, bench->memory.buffers) {
        const Area *area = &bench->memory.areas.items[view->region];
        if (!area->is_written)
            continue;
        const BufferDifference difference =
            buffer_compare(view, area->runs[VERSION_OTHER], area->runs[VERSION_YOURS], tolerance);
        result_add_buffer(result, view, &difference);
    }
    if (!has_effect(&checker)) {
        cJSON_AddTrueToObject(result, "idle");
        result_worsen(result, OUTCOME_UNCHECKED, "neither side changes any memory in this launch");
    }
    return true;
}
