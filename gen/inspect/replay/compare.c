#include "inspect/replay/compare.h"

#include <math.h>
#include <string.h>

// A few runs show only a part of the range that noise can take.
static const double NOISE_MARGIN = 8;

const char *const outcome_names[OUTCOME_COUNT] = {
    "identical", "within tolerance", "noise", "not checked", "differs", "race", "crash", "hang"};

bool outcome_passes(Outcome outcome)
{
    return outcome < OUTCOME_UNCHECKED;
}

typedef struct {
    const BufferView *view;
    size_t size; // of an element
    Runs other, yours;
    Tolerance tolerance;
    bool is_exact;

    // Noise is taken relative to an element's value, but to no less than the typical one: a sum that cancels
    // is as noisy as its neighbours.
    double typical, relative_noise;
    size_t beyond_tolerance, beyond_noise;
    bool yours_vary, is_noise_beyond_tolerance;
    BufferDifference result;
} BufferComparer;

typedef void ElementVisit(BufferComparer *comparer, size_t at);

// The last element may be cut short.
static uint64_t bits_at(const BufferComparer *comparer, Pages pages, size_t at)
{
    const char *bytes = pages[at / PAGE_BYTES] + at % PAGE_BYTES;
    const size_t left = comparer->view->end - at;
    uint64_t bits = 0;
    if (comparer->size == sizeof(uint32_t) && left >= sizeof(uint32_t))
        memcpy(&bits, bytes, sizeof(uint32_t));
    else
        memcpy(&bits, bytes, left < comparer->size ? left : comparer->size);
    return bits;
}

static bool share_page(Runs runs, Pages with, size_t page)
{
    EACH (run, runs)
        if ((*run)[page] != with[page])
            return false;
    return true;
}

// Visits the pages on which `runs` may differ from the other side's first run.
static void visit_elements(BufferComparer *comparer, Runs runs, ElementVisit *visit)
{
    const BufferView *view = comparer->view;
    for (size_t at = view->begin; at < view->end;) {
        const size_t page_end = (at / PAGE_BYTES + 1) * PAGE_BYTES;
        if (!share_page(runs, comparer->other.items[0], at / PAGE_BYTES))
            for (; at < page_end && at < view->end; at += comparer->size)
                visit(comparer, at);
        at = page_end;
    }
}

static double error_between(double a, double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b) ? 0 : INFINITY;
    return a == b ? 0 : fabs(a - b);
}

// How far the other side's runs stray from its first; -1 if they all have the same bits.
static double spread_at(const BufferComparer *comparer, size_t at, double *first_value)
{
    const ElementType type = comparer->view->type;
    const uint64_t first = bits_at(comparer, comparer->other.items[0], at);
    double spread = -1;
    *first_value = element_value(type, first);
    EACH (run, comparer->other) {
        const uint64_t bits = bits_at(comparer, *run, at);
        if (bits != first)
            spread = fmax(spread, error_between(element_value(type, bits), *first_value));
    }
    return spread;
}

static double allowed_error(const BufferComparer *comparer, double expected)
{
    return comparer->tolerance.atol + (isfinite(expected) ? comparer->tolerance.rtol * fabs(expected) : 0);
}

static bool is_tolerated(const BufferComparer *comparer, double error, double expected)
{
    return !comparer->is_exact && isfinite(error) && error <= allowed_error(comparer, expected);
}

static void add_noise(BufferComparer *comparer, size_t at)
{
    double value = 0;
    const double spread = spread_at(comparer, at, &value);
    if (spread < 0)
        return;
    comparer->result.noisy++;
    if (!is_tolerated(comparer, spread, value))
        comparer->is_noise_beyond_tolerance = true;
    comparer->result.noise = fmax(comparer->result.noise, spread);
    // A geometric mean, which a few large values do not sway.
    if (isfinite(value + spread) && fabs(value) + spread > 0)
        comparer->typical += log(fabs(value) + spread);
}

static void add_relative_noise(BufferComparer *comparer, size_t at)
{
    double value = 0;
    const double spread = spread_at(comparer, at, &value);
    if (spread > 0)
        comparer->relative_noise =
            fmax(comparer->relative_noise,
                 isfinite(spread) ? spread / fmax(fabs(value), comparer->typical) : spread);
}

// More than this is no rounding, and would hide real errors.
static double most_noise(ElementType type)
{
    static const double limits[ELEMENT_COUNT] = {
        [ELEMENT_F16] = 2e-2, [ELEMENT_BF16] = 3e-2, [ELEMENT_F32] = 2e-3, [ELEMENT_F64] = 1e-6};
    return limits[type];
}

static bool is_noise_rounding(const BufferComparer *comparer)
{
    const double limit = most_noise(comparer->view->type);
    return comparer->result.noisy && limit > 0 && comparer->relative_noise <= limit;
}

static void judge_error(BufferComparer *comparer, double error, double expected)
{
    BufferDifference *result = &comparer->result;
    const double size = isfinite(expected) ? fabs(expected) : 1;

    if (error > result->absolute)
        result->absolute = error;
    if (error > result->relative * size)
        result->relative = size > 0 ? error / size : INFINITY;
    if (is_tolerated(comparer, error, expected))
        return;
    comparer->beyond_tolerance++;
    if (!result->noisy || !isfinite(error) ||
        error > allowed_error(comparer, expected) +
                    NOISE_MARGIN * comparer->relative_noise * fmax(size, comparer->typical))
        comparer->beyond_noise++;
}

static void add_difference(BufferComparer *comparer, size_t at)
{
    const BufferView *view = comparer->view;
    BufferDifference *result = &comparer->result;
    const uint64_t other = bits_at(comparer, comparer->other.items[0], at);
    uint64_t previous = other;
    bool differs = false;
    bool is_new_nan = false;
    EACH (run, comparer->yours) {
        const uint64_t bits = bits_at(comparer, *run, at);
        if (bits == previous)
            continue;
        comparer->yours_vary = comparer->yours_vary || run > comparer->yours.items;
        previous = bits;
        if (bits == other)
            continue;
        if (!result->elements && !differs) {
            result->first = ((int64_t)at - (int64_t)view->origin) / (int64_t)comparer->size;
            result->your_bits = bits;
            result->other_bits = other;
        }
        const double value = element_value(view->type, bits);
        const double expected = element_value(view->type, other);
        const double error = error_between(value, expected);
        // Large integers can differ and still round to one double.
        judge_error(comparer, element_is_float(view->type) ? error : fmax(error, 1), expected);
        is_new_nan = is_new_nan || (isnan(value) && !isnan(expected));
        differs = true;
    }
    result->elements += differs;
    result->new_nans += is_new_nan;
}

// Whether an error would change nothing but the count. It has no branches, and is false for NaN.
static bool is_no_news(const BufferComparer *comparer, double value, double expected)
{
    const double error = fabs(value - expected);
    const double size = fabs(expected);
    const bool is_allowed = error <= comparer->tolerance.atol + comparer->tolerance.rtol * size;
    return (error <= comparer->result.absolute) & (error <= comparer->result.relative * size) &
           (error < INFINITY) & (is_allowed | (comparer->beyond_tolerance > 0));
}

static uint32_t quick_bits(const char *bytes, size_t size)
{
    uint16_t half = 0;
    uint32_t word = 0;
    if (size == sizeof half)
        return *(uint16_t *)memcpy(&half, bytes, sizeof half);
    return *(uint32_t *)memcpy(&word, bytes, sizeof word);
}

static float quick_value(uint32_t bits, const float *halves)
{
    float value = 0;
    return halves ? halves[bits] : *(float *)memcpy(&value, &bits, sizeof value);
}

// The usual case, of millions of small errors: no side varies, and the elements have two or four bytes.
static void add_steady_differences(BufferComparer *comparer, const float *halves)
{
    const BufferView *view = comparer->view;
    const size_t size = halves ? sizeof(uint16_t) : sizeof(uint32_t);
    for (size_t at = view->begin; at < view->end; at = (at / PAGE_BYTES + 1) * PAGE_BYTES) {
        const size_t start = at / PAGE_BYTES * PAGE_BYTES;
        const size_t end = view->end - start < PAGE_BYTES ? view->end - start : PAGE_BYTES;
        const char *other = comparer->other.items[0][at / PAGE_BYTES];
        const char *yours = comparer->yours.items[0][at / PAGE_BYTES];
        size_t count = 0;
        for (size_t i = at - start; other != yours && i < end; i += size) {
            const uint32_t expected = quick_bits(other + i, size);
            const uint32_t bits = quick_bits(yours + i, size);
            const bool is_known =
                is_no_news(comparer, quick_value(bits, halves), quick_value(expected, halves)) &
                (comparer->result.elements > 0);
            if ((bits == expected) | is_known)
                count += bits != expected;
            else
                add_difference(comparer, start + i);
        }
        comparer->result.elements += count;
    }
}

static const float *values_of_halves(ElementType type)
{
    static float values[UINT16_MAX + 1];
    static ElementType known;
    for (size_t bits = 0; type != known && bits <= UINT16_MAX; bits++)
        values[bits] = (float)element_value(type, bits);
    known = type;
    return values;
}

static bool runs_agree(const BufferView *view, Runs runs, Pages with)
{
    for (size_t page = view->begin / PAGE_BYTES; page * PAGE_BYTES < view->end; page++)
        if (!share_page(runs, with, page))
            return false;
    return true;
}

static void add_differences(BufferComparer *comparer)
{
    const BufferView *view = comparer->view;
    if (runs_agree(view, comparer->yours, comparer->other.items[0]))
        return;
    const bool is_steady = !comparer->result.noisy &&
                           runs_agree(view, comparer->yours, comparer->yours.items[0]) &&
                           view->end % comparer->size == 0;
    if (is_steady && view->type == ELEMENT_F32)
        add_steady_differences(comparer, NULL);
    else if (is_steady && (view->type == ELEMENT_F16 || view->type == ELEMENT_BF16))
        add_steady_differences(comparer, values_of_halves(view->type));
    else
        visit_elements(comparer, comparer->yours, add_difference);
}

// The finalizer of SplitMix64.
static uint64_t scrambled(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static bool have_same_values(const BufferComparer *comparer, Runs runs)
{
    Pages first = comparer->other.items[0];
    EACH (run, runs) {
        uint64_t balance = 0;
        for (size_t at = comparer->view->begin; at < comparer->view->end; at += comparer->size)
            if ((*run)[at / PAGE_BYTES] != first[at / PAGE_BYTES])
                balance += scrambled(bits_at(comparer, *run, at)) - scrambled(bits_at(comparer, first, at));
        if (balance)
            return false;
    }
    return true;
}

static Outcome outcome_with_noise(BufferComparer *comparer)
{
    if (is_noise_rounding(comparer))
        return comparer->beyond_noise ? OUTCOME_DIFFERS : OUTCOME_NOISE;
    // As when threads append to a list through an atomic counter.
    if (!have_same_values(comparer, comparer->other))
        return comparer->is_noise_beyond_tolerance || comparer->beyond_tolerance ? OUTCOME_UNCHECKED
                                                                                 : OUTCOME_TOLERATED;
    comparer->result.is_reordered = have_same_values(comparer, comparer->yours);
    return comparer->result.is_reordered ? OUTCOME_NOISE : OUTCOME_DIFFERS;
}

static Outcome outcome_of(BufferComparer *comparer)
{
    if (comparer->result.noisy)
        return outcome_with_noise(comparer);
    if (comparer->yours_vary)
        return OUTCOME_RACE;
    if (comparer->beyond_tolerance)
        return OUTCOME_DIFFERS;
    return comparer->result.elements ? OUTCOME_TOLERATED : OUTCOME_IDENTICAL;
}

BufferDifference buffer_compare(const BufferView *view, Runs other, Runs yours, Tolerance tolerance)
{
    if (!element_is_float(view->type) && !view->is_named)
        tolerance = (Tolerance){0};
    BufferComparer comparer = {view,      element_size(view->type),
                               other,     yours,
                               tolerance, .is_exact = tolerance.rtol == 0 && tolerance.atol == 0};
    visit_elements(&comparer, other, add_noise);
    if (comparer.result.noisy) {
        comparer.typical = exp(comparer.typical / (double)comparer.result.noisy);
        visit_elements(&comparer, other, add_relative_noise);
    }
    add_differences(&comparer);
    comparer.result.outcome = outcome_of(&comparer);
    return comparer.result;
}
