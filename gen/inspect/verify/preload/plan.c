// Which launches to save, and the log.
#include "inspect/verify/preload/injection.h"
#include "inspect/verify/protocol.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From here on, only the first launch of each shape is saved.
static const uint64_t MANY_BYTES = 8ULL << 30;
// From here on, other arguments are no reason to save one.
static const uint64_t VARIANT_BYTES = 2ULL << 30;

SavePlan plan;

static void *checked(void *memory)
{
    if (memory)
        return memory;
    fputs("cuninja: error: out of memory while saving a launch\n", stderr);
    abort();
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count + 1, size));
}

void *make_room(void *items, size_t count, size_t size)
{
    const bool is_full = (count & (count - 1)) == 0;
    return is_full ? checked(realloc(items, (2 * count + 1) * size)) : items;
}

static int open_in_folder(const char *name, int flags)
{
    char *path = NULL;
    if (asprintf(&path, "%s/%s", plan.folder, name) < 0)
        return -1;
    const int file = open(path, flags | O_CLOEXEC);
    free(path);
    return file;
}

// In one write, since other processes append too. The file is not kept open: programs close descriptors that
// they do not know.
void log_line(const char *pattern, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    const int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (size < 0)
        return;
    text[size] = '\n';
    const int file = open_in_folder(LOG_FILE, O_WRONLY | O_APPEND);
    if (file >= 0 && write(file, text, (size_t)size + 1) != size + 1)
        fprintf(stderr, "cuninja: warning: cannot write to %s\n", plan.folder);
    if (file >= 0)
        close(file);
    free(text);
}

static void read_setting(const char *key, const char *value)
{
    const struct {
        const char *key;
        size_t *number;
    } numbers[] = {{"launches", &plan.launches},
                   {"variants", &plan.variants},
                   {"shapes", &plan.shapes},
                   {"only", &plan.only},
                   {"timeout", &plan.timeout}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(key, numbers[i].key) == 0)
            *numbers[i].number = strtoul(value, NULL, 10);
    if (strcmp(key, "cupti") == 0)
        plan.cupti = checked(strdup(value));
    if (strcmp(key, "kernel") == 0)
        APPEND(plan.kernels, plan.kernel_count, (PlannedKernel){.symbol = checked(strdup(value))});
    if (strcmp(key, "variable") == 0 && plan.kernel_count) {
        PlannedKernel *kernel = &plan.kernels[plan.kernel_count - 1];
        APPEND(kernel->variables, kernel->variable_count, checked(strdup(value)));
    }
}

static int by_symbol(const void *a, const void *b)
{
    return strcmp(((const PlannedKernel *)a)->symbol, ((const PlannedKernel *)b)->symbol);
}

bool plan_read(void)
{
    const char *folder = getenv(FOLDER_VARIABLE);
    if (!folder)
        return false;
    plan.folder = checked(strdup(folder));
    FILE *file = fdopen(open_in_folder(PLAN_FILE, O_RDONLY), "r");
    if (!file)
        return false;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        char *value = line;
        line[strcspn(line, "\n")] = '\0';
        const char *key = strsep(&value, " ");
        if (value)
            read_setting(key, value);
    }
    free(line);
    fclose(file);
    if (!plan.cupti || !plan.kernel_count)
        return false;
    qsort(plan.kernels, plan.kernel_count, sizeof *plan.kernels, by_symbol);
    return true;
}

PlannedKernel *plan_find(const char *symbol)
{
    if (!symbol)
        return NULL;
    return bsearch(&(PlannedKernel){.symbol = symbol}, plan.kernels, plan.kernel_count, sizeof(PlannedKernel),
                   by_symbol);
}

// A step's number makes each launch a variant, so ever fewer are taken: the first four, the 8th, the 16th.
static bool claim_variant(SeenShape *seen, const SeenLaunch *launch)
{
    if (seen->variant_count >= plan.variants || plan.bytes_saved >= VARIANT_BYTES)
        return false;
    const uint64_t hash = arguments_hash(launch);
    if (!hash)
        return false;
    for (size_t i = 0; i < seen->variant_count; i++)
        if (seen->variants[i] == hash)
            return false;
    APPEND(seen->variants, seen->variant_count, hash);
    return seen->variant_count <= 4 || (seen->variant_count & (seen->variant_count - 1)) == 0;
}

static bool claim_in_shape(SeenShape *seen, const SeenLaunch *launch)
{
    const bool is_variant = claim_variant(seen, launch);
    seen->launches++;
    return is_variant || seen->launches == 1 ||
           (seen->launches <= plan.launches && plan.bytes_saved < MANY_BYTES);
}

bool plan_claim(SeenLaunch *launch)
{
    PlannedKernel *kernel = launch->kernel;
    launch->number = ++kernel->launches;
    plan.launches_seen++;
    if (plan.only)
        return plan.launches_seen == plan.only;
    for (SeenShape *seen = kernel->shapes; seen && seen < kernel->shapes + kernel->shape_count; seen++)
        if (memcmp(&seen->shape, &launch->shape, sizeof seen->shape) == 0)
            return claim_in_shape(seen, launch);
    if (kernel->shape_count < plan.shapes) {
        APPEND(kernel->shapes, kernel->shape_count, (SeenShape){.shape = launch->shape});
        return claim_in_shape(&kernel->shapes[kernel->shape_count - 1], launch);
    }
    if (!kernel->has_too_many_shapes)
        log_line("missed %s it is launched in more than %zu shapes; --shapes raises that limit",
                 kernel->symbol, plan.shapes);
    kernel->has_too_many_shapes = true;
    return false;
}
