#include "inspect/verify/collection.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/demangle.h"
#include "inspect/gpu/cupti.h"
#include "inspect/gpu/injection.h"
#include "inspect/verify/protocol.h"
#include "run/step/usage.h"

#include <stdlib.h>
#include <string.h>

__asm__(".pushsection .rodata\n.globl capture_library_start, capture_library_end\ncapture_library_start:\n"
        ".incbin \"" CAPTURE_LIBRARY "\"\ncapture_library_end:\n.popsection\n");
extern const char capture_library_start[], capture_library_end[];

void plan_watch(CollectionPlan *plan, const char *symbol, KernelVariables variables)
{
    WatchedKernel *found = NULL;
    EACH (kernel, plan->kernels)
        if (str_equal(kernel->symbol, symbol))
            found = kernel;
    if (!found) {
        PUSH(&plan->kernels, {.symbol = symbol});
        found = &LAST(plan->kernels);
    }
    EACH (variable, variables)
        list_add_unique(&found->variables, variable->name);
}

static const char *plan_text(const CollectionPlan *plan)
{
    Buffer text = {0};
    buffer_format(&text, "cupti %s\nlaunches %zu\nvariants %zu\nshapes %zu\nonly %zu\ntimeout %zu\n",
                  plan->cupti, plan->launches, plan->variants, plan->shapes, plan->only, plan->timeout);
    EACH (kernel, plan->kernels) {
        buffer_format(&text, "kernel %s\n", kernel->symbol);
        EACH (variable, kernel->variables)
            buffer_format(&text, "variable %s\n", *variable);
    }
    return buffer_text(&text);
}

static void add_incident(Collection *collection, Incident incident)
{
    EACH (known, collection->incidents)
        if (str_equal(known->symbol, incident.symbol) && str_equal(known->reason, incident.reason))
            return;
    PUSH(&collection->incidents, incident);
}

static void read_incident(const CollectionPlan *plan, StrList words, Collection *collection)
{
    const char *kind = words.items[0];
    const char *symbol = words.items[1];
    const char *rest = list_join(list_tail(words, 2), " ");
    const char *ended =
        str_format("after %zu s, so the program was ended; --timeout gives it longer", plan->timeout);
    if (str_equal(kind, "missed"))
        add_incident(collection, (Incident){symbol, rest, OUTCOME_UNCHECKED});
    if (str_equal(kind, "crash"))
        add_incident(collection, (Incident){symbol, str_concat("a launch in the program crashed: ", rest),
                                            OUTCOME_CRASH});
    if (str_equal(kind, "hang"))
        add_incident(
            collection,
            (Incident){symbol, str_concat("a launch in the program had not finished ", ended), OUTCOME_HANG});
    if (str_equal(kind, "blocked"))
        add_incident(collection,
                     (Incident){symbol, str_concat("the work before a launch had not finished ", ended),
                                OUTCOME_UNCHECKED});
}

static bool read_log(const CollectionPlan *plan, const char *folder, Collection *collection)
{
    const StrList lines = file_lines(path_join(folder, LOG_FILE));
    EACH (line, lines) {
        const StrList words = list_split(*line, " ");
        const char *reason = str_after(*line, "refused ");
        if (reason)
            return fail("cannot watch the program's launches: %s", reason) ||
                   (strstr(reason, "CUPTI") && cupti_hint(reason, plan->cupti));
        collection->started += str_equal(*line, "start");
        if (str_starts(*line, "launches "))
            collection->launches += strtoul(LAST(words), NULL, 10);
        else if (str_starts(*line, "saved ") && words.count == 4)
            PUSH(&collection->captures, {words.items[1], words.items[2], path_join(folder, LAST(words))});
        else if (str_starts(*line, "module ") && words.count == 3)
            PUSH(&collection->modules, {NULL, words.items[1], path_join(folder, LAST(words))});
        else if (words.count > 1)
            read_incident(plan, words, collection);
    }
    return true;
}

bool collection_run(const CollectionPlan *plan, ProcessSpec program, OutputMode mode, const char *folder,
                    Collection *collection)
{
    *collection = (Collection){0};
    const Bytes code = {capture_library_start,
                        (uintptr_t)capture_library_end - (uintptr_t)capture_library_start};
    Injection injection = {program, path_join(folder, "capture.so"), mode, folder};
    injection.program.settings = list_copy(program.settings);
    ADD(&injection.program.settings, str_concat(FOLDER_VARIABLE "=", folder));
    return file_write(injection.library, code) &&
           file_write(path_join(folder, PLAN_FILE), bytes_of(plan_text(plan))) &&
           file_write(path_join(folder, LOG_FILE), bytes_of("")) &&
           injection_run(injection, &collection->process, &collection->was_interrupted) &&
           read_log(plan, folder, collection);
}

static const char *code_in(const char *path, const char *symbol)
{
    static Map usages;
    CubinUsage *usage = map_get(&usages, path);
    Bytes cubin = {0};
    if (!usage) {
        usage = NEW(CubinUsage);
        if (file_read(path, &cubin))
            *usage = cubin_usage(cubin, MADE_BY_PTXAS);
        map_put(&usages, path, usage);
    }
    const FunctionUsage *function = usage_find(usage, symbol);
    return function ? function->code : NULL;
}

// Whether the program has the very bytes that the image has.
static bool is_loaded_as_built(const UnitImage *image)
{
    return !image->needs_jit && !image->has_proposal && !image->made.unit->relocatable;
}

bool collection_identify(const Collection *collection, const SavedFile *capture, const PairSearch *search,
                         KernelPairs *pairs)
{
    static Map warned;
    const char *symbol = capture->symbol;
    StrList loaded = {0};
    KernelPairs candidates = {0};
    EACH (module, collection->modules)
        if (str_equal(module->process, capture->process))
            ADD(&loaded, code_in(module->path, symbol));
    EACH (pair, search->pairs) {
        if (!str_equal(pair->symbol, symbol))
            continue;
        PUSH(&candidates, *pair);
        if (list_has(loaded, pair->code[VERSION_YOURS].usage->code))
            PUSH(pairs, *pair);
    }
    if (pairs->count)
        return true;
    // It is a copy of the kernel in another source or target, which has not changed.
    EACH (image, search->present)
        if (is_loaded_as_built(*image) && list_has(loaded, str_or(code_in((*image)->made.cubin, symbol), "")))
            return true;
    if (candidates.count != 1)
        return fail(
            "several sources or targets have it, and the program's cannot be told; --target chooses one");
    if (loaded.count && is_loaded_as_built(candidates.items->code[VERSION_YOURS].images.items[0]) &&
        map_add(&warned, symbol))
        warn("the program has other code for %s than the build has now, so its launches may be out of date",
             demangle(symbol));
    *pairs = candidates;
    return true;
}
