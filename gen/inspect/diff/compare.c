// Pairing the kernels of two sides, and judging each pair.
#include "inspect/diff/kernels.h"

#include "base/arena.h"
#include "base/file.h"
#include "edits/changes/dependencies.h"
#include "inspect/diff/binary.h"

#include <stdlib.h>
#include <string.h>

// From the surest pairing to the loosest: a kernel may have moved to another file, or be in several.
typedef enum { BY_PLACE, BY_CODE, BY_NAME, PAIRING_COUNT } Pairing;

typedef VEC(const SideKernel *) KernelRefs;

static const char *pairing_key(const SideKernel *kernel, Pairing pairing)
{
    const CodeImage *image = kernel->image;
    const char *name = str_format("%d\n%s\n%s\n", kernel->is_variable, kernel->name, image->arch);
    if (pairing == BY_PLACE)
        return image->source ? str_format("%s%s\n%s", name, image->target, image->source) : NULL;
    return pairing == BY_CODE ? str_format("%s%s%s", name, kernel->code, kernel->data) : name;
}

// Each of `before` that gets a partner is taken off it.
static void pair_up(Pairing pairing, KernelRefs before, KernelDiffs diffs)
{
    typedef struct {
        VEC(const SideKernel **) places;
        size_t taken;
    } Waiting;
    Map by_key = {0};
    EACH (place, before) {
        const char *key = *place ? pairing_key(*place, pairing) : NULL;
        if (!key)
            continue;
        if (!map_get(&by_key, key))
            map_put(&by_key, key, NEW(Waiting));
        Waiting *waiting = map_get(&by_key, key);
        PUSH(&waiting->places, place);
    }
    EACH (diff, diffs) {
        Waiting *waiting =
            diff->before ? NULL : map_get(&by_key, str_or(pairing_key(diff->after, pairing), ""));
        if (!waiting || waiting->taken == waiting->places.count)
            continue;
        diff->before = *waiting->places.items[waiting->taken];
        *waiting->places.items[waiting->taken++] = NULL;
    }
}

static const SideKernel *variable_in(SideKernels kernels, const CodeImage *image, const ImagePiece *piece)
{
    EACH (kernel, kernels)
        if (kernel->image == image && kernel->symbol == piece->symbol)
            return kernel;
    return NULL;
}

typedef struct {
    SideKernels before, after;
    Map modules; // by an image's address
} Comparer;

// Whether the older bank has the same thing in that place, or nothing that far.
static bool constant_was_there(const Comparer *comparer, const KernelDiff *diff, const ImagePiece *variable)
{
    const CodeImage *older = diff->before->image;
    EACH (old, older->variables) {
        if (!(*old)->is_constant || (*old)->offset != variable->offset ||
            !str_equal((*old)->digest, variable->digest))
            continue;
        if (!variable->uses.count)
            return true;
        const SideKernel *then = variable_in(comparer->before, older, *old);
        const SideKernel *now = variable_in(comparer->after, diff->after->image, variable);
        return then && now && str_equal(then->code, now->code) && str_equal(then->data, now->data);
    }
    return variable->offset >= older->constant_bytes;
}

// NULL if its PTX is not at hand.
static const PtxModule *module_of(Comparer *comparer, const CodeImage *image)
{
    const char *key = str_format("%p", (const void *)image);
    const PtxModule **known = map_get(&comparer->modules, key);
    if (known)
        return *known;
    const char *path = image->origin ? image->origin->ptx : NULL;
    const char *text = path ? file_text(path) : binary_ptx(image);
    known = NEW(const PtxModule *);
    *known = text ? ptx_parse(str_or(path, image->arch), text) : NULL;
    map_put(&comparer->modules, key, known);
    return *known;
}

typedef enum { READS_NOT, READS_PERHAPS, READS } Reading;

// In machine code, an array's place and the index are one sum. Only the PTX names the array.
static Reading reading_of(Comparer *comparer, const SideKernel *kernel, const char *variable)
{
    const PtxModule *module = module_of(comparer, kernel->image);
    if (!module)
        return READS_PERHAPS;
    PtxItems reached = {0};
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION && str_equal(item->name, kernel->symbol))
            items_reach(module, item, &(Map){0}, &reached);
    EACH (item, reached)
        if (str_equal((*item)->name, variable))
            return READS;
    return reached.count ? READS_NOT : READS_PERHAPS;
}

// The code is the same, so the older PTX serves as well, if the variable has not moved.
static Reading reading_on_either_side(Comparer *comparer, const KernelDiff *diff, const ImagePiece *variable)
{
    const Reading reading = reading_of(comparer, diff->after, variable->symbol);
    EACH (old, diff->before->image->variables)
        if (reading == READS_PERHAPS && (*old)->is_constant && (*old)->offset == variable->offset &&
            str_equal((*old)->symbol, variable->symbol))
            return reading_of(comparer, diff->before, variable->symbol);
    return reading;
}

static Reading reading_of_changed_constants(Comparer *comparer, const KernelDiff *diff)
{
    if (!diff->after->reads_by_index)
        return READS_NOT;
    Reading most = READS_NOT;
    bool has_unchanged = false;
    EACH (variable, diff->after->image->variables) {
        if (!(*variable)->is_constant)
            continue;
        if (constant_was_there(comparer, diff, *variable)) {
            has_unchanged = true;
            continue;
        }
        const Reading reading = reading_on_either_side(comparer, diff, *variable);
        if (reading > most)
            most = reading;
    }
    return most == READS_PERHAPS && !has_unchanged ? READS : most;
}

static void judge(Comparer *comparer, KernelDiff *diff)
{
    if (!diff->before) {
        diff->change = KERNEL_ADDED;
        return;
    }
    if (!str_equal(diff->before->code, diff->after->code)) {
        diff->change = KERNEL_CHANGED;
        return;
    }
    const Reading reading = str_equal(diff->before->data, diff->after->data)
                                ? reading_of_changed_constants(comparer, diff)
                                : READS;
    diff->change = reading == READS_NOT ? KERNEL_SAME : KERNEL_CHANGED;
    diff->is_data_only = reading != READS_NOT;
    diff->is_unsure = reading == READS_PERHAPS;
}

const SideKernel *diff_kernel(const KernelDiff *diff)
{
    return diff->after ? diff->after : diff->before;
}

size_t diff_figure(const SideKernel *kernel, size_t figure)
{
    return kernel ? kernel->figures[figure] : 0;
}

static long long growth(const KernelDiff *diff, UsageFigure figure)
{
    return (long long)diff_figure(diff->after, figure) - (long long)diff_figure(diff->before, figure);
}

enum { RANKS = 8 };

// A larger one is worse, and an earlier one counts more.
static void rank(const KernelDiff *diff, long long ranks[RANKS])
{
    static const int by_change[] = {[KERNEL_CHANGED] = 3, [KERNEL_ADDED] = 2, [KERNEL_REMOVED] = 1};
    const long long spills = growth(diff, USAGE_SPILL_STORES) + growth(diff, USAGE_SPILL_LOADS);
    const long long all[RANKS] = {spills > 0 ? spills : 0,
                                  by_change[diff->change],
                                  spills,
                                  growth(diff, USAGE_STACK),
                                  growth(diff, USAGE_REGISTERS),
                                  growth(diff, USAGE_SHARED),
                                  growth(diff, USAGE_INSTRUCTIONS),
                                  !diff->is_data_only};
    memcpy(ranks, all, sizeof all);
}

static int compare_diffs(const void *left, const void *right)
{
    long long first[RANKS];
    long long second[RANKS];
    rank(left, first);
    rank(right, second);
    for (size_t i = 0; i < RANKS; i++)
        if (first[i] != second[i])
            return first[i] > second[i] ? -1 : 1;
    const SideKernel *a = diff_kernel(left);
    const SideKernel *b = diff_kernel(right);
    const int orders[] = {strcmp(a->name, b->name), strverscmp(a->image->arch, b->image->arch),
                          strcmp(str_or(a->image->target, ""), str_or(b->image->target, "")),
                          strcmp(str_or(a->image->source, ""), str_or(b->image->source, ""))};
    for (size_t i = 0; i < COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static KernelDiffs without_needless_variables(KernelDiffs diffs)
{
    KernelDiffs kept = {0};
    bool has_data_row = false;
    Map explained = {0};
    EACH (diff, diffs) {
        if (diff_kernel(diff)->is_variable)
            continue;
        PUSH(&kept, *diff);
        const bool has_new_data = diff->change == KERNEL_CHANGED && !diff->is_unsure &&
                                  (diff->is_data_only || !str_equal(diff->before->data, diff->after->data));
        has_data_row = has_data_row || has_new_data;
        if (has_new_data)
            map_add(&explained, str_format("%p", (const void *)diff->after->image));
    }
    EACH (diff, diffs) {
        const CodeImage *image = diff_kernel(diff)->image;
        if (diff->change == KERNEL_CHANGED && diff->after->is_variable && diff->is_data_only &&
            !(image->is_relocatable && has_data_row) &&
            !map_get(&explained, str_format("%p", (const void *)image)))
            PUSH(&kept, *diff);
    }
    return kept;
}

// A binary holds a template's kernel once for each object that uses it.
static KernelRefs distinct(SideKernels kernels, bool drops_copies)
{
    KernelRefs refs = {0};
    Map seen = {0};
    EACH (kernel, kernels)
        if (!drops_copies || map_add(&seen, pairing_key(kernel, BY_CODE)))
            PUSH(&refs, kernel);
    return refs;
}

KernelDiffs kernels_diff(SideKernels before, SideKernels after)
{
    const bool has_binary =
        (before.count && !before.items->image->source) || (after.count && !after.items->image->source);
    const KernelRefs unpaired = distinct(before, has_binary);
    const KernelRefs newer = distinct(after, has_binary);
    KernelDiffs diffs = {0};
    EACH (kernel, newer)
        PUSH(&diffs, {.after = *kernel});
    for (Pairing pairing = 0; pairing < PAIRING_COUNT; pairing++)
        pair_up(pairing, unpaired, diffs);
    Comparer comparer = {before, .after = after};
    EACH (diff, diffs)
        judge(&comparer, diff);
    EACH (kernel, unpaired)
        if (*kernel)
            PUSH(&diffs, {KERNEL_REMOVED, .before = *kernel});
    diffs = without_needless_variables(diffs);
    if (diffs.count)
        qsort(diffs.items, diffs.count, sizeof *diffs.items, compare_diffs);
    return diffs;
}

bool kernels_check(KernelDiffs diffs)
{
    StrList faults = {0};
    EACH (diff, diffs) {
        if (diff->change != KERNEL_CHANGED && diff->change != KERNEL_ADDED)
            continue;
        const SideKernel *now = diff->after;
        const char *kernel =
            str_format("%s (%s)", now->name, list_join(LIST(now->image->source, now->image->arch), ", "));
        const bool is_counted = !now->spills_unknown && !(diff->before && diff->before->spills_unknown);
        if (is_counted && (growth(diff, USAGE_SPILL_STORES) > 0 || growth(diff, USAGE_SPILL_LOADS) > 0))
            ADD(&faults,
                str_format("%s spills more: stores %zu → %zu bytes, loads %zu → %zu", kernel,
                           diff_figure(diff->before, USAGE_SPILL_STORES), now->figures[USAGE_SPILL_STORES],
                           diff_figure(diff->before, USAGE_SPILL_LOADS), now->figures[USAGE_SPILL_LOADS]));
        else if ((diff->before || !is_counted) && growth(diff, USAGE_STACK) > 0)
            ADD(&faults, str_format("%s has more stack: %zu → %zu bytes", kernel,
                                    diff_figure(diff->before, USAGE_STACK), now->figures[USAGE_STACK]));
    }
    return !faults.count || fail("%s", list_join(faults, "\ncuninja: error: "));
}
