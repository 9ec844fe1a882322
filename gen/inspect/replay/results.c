#include "inspect/replay/results.h"

#include "base/diag.h"
#include "base/map.h"
#include "formats/binary/demangle.h"
#include "inspect/gpu/figures.h"

#include <math.h>

enum { MOST_BUFFERS_SHOWN = 8 };

static void set_number(cJSON *object, const char *key, double value)
{
    cJSON_AddNumberToObject(object, key, value);
}

// JSON has no infinity, and holds null for it.
static double number(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : INFINITY;
}

cJSON *result_new(const char *symbol, Outcome outcome, const char *reason)
{
    cJSON *result = cJSON_CreateObject();
    json_set_string(result, "kernel", demangle(symbol));
    json_set_string(result, "symbol", symbol);
    json_set_string(result, "result", outcome_names[outcome]);
    json_set_string(result, "reason", reason);
    return result;
}

const char *error_as_reason(void)
{
    const char *text = str_trim(error_text());
    return str_replace(str_or(str_after(text, "cuninja: error: "), text), "\nhint: ", "; ");
}

static void set_sizes(cJSON *object, const char *key, const uint32_t sizes[3])
{
    json_set(object, key, cJSON_CreateDoubleArray((double[]){sizes[0], sizes[1], sizes[2]}, 3));
}

cJSON *result_for_launch(const Capture *capture)
{
    cJSON *result = result_new(capture->symbol, OUTCOME_IDENTICAL, NULL);
    set_number(result, "launch", (double)capture->launch.number);
    set_sizes(result, "grid", capture->launch.shape.grid);
    set_sizes(result, "block", capture->launch.shape.block);
    json_set_string(result, "shape", shape_text(&capture->launch.shape));
    json_set_string(result, "gpu", capture->gpu);
    set_number(result, "memory_bytes", (double)capture_memory_size(capture));
    cJSON_AddArrayToObject(result, "buffers");
    return result;
}

Outcome result_outcome(const cJSON *result)
{
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (str_equal(json_string(result, "result"), outcome_names[outcome]))
            return outcome;
    return OUTCOME_UNCHECKED;
}

void result_worsen(cJSON *result, Outcome outcome, const char *reason)
{
    if (outcome <= result_outcome(result))
        return;
    json_set_string(result, "result", outcome_names[outcome]);
    json_set_string(result, "reason", reason);
}

void result_add_buffer(cJSON *result, const BufferView *view, const BufferDifference *difference)
{
    if (difference->outcome == OUTCOME_IDENTICAL)
        return;
    result_worsen(result, difference->outcome, NULL);
    cJSON *buffer = json_append_object(cJSON_GetObjectItem(result, "buffers"));
    json_set_string(buffer, "buffer", view->label);
    json_set_string(buffer, "type", element_name(view->type));
    json_set_string(buffer, "result", outcome_names[difference->outcome]);
    set_number(buffer, "differing", (double)difference->elements);
    if (difference->elements) {
        set_number(buffer, "first", (double)difference->first);
        json_set_string(buffer, "first_yours", element_text(view->type, difference->your_bits));
        json_set_string(buffer, "first_other", element_text(view->type, difference->other_bits));
    }
    set_number(buffer, "max_abs_error", difference->absolute);
    set_number(buffer, "max_rel_error", difference->relative);
    set_number(buffer, "new_nans", (double)difference->new_nans);
    set_number(buffer, "noisy", (double)difference->noisy);
    set_number(buffer, "max_noise", difference->noise);
    cJSON_AddBoolToObject(buffer, "reordered", difference->is_reordered);
}

Outcome results_outcome(Results results, const char *symbol)
{
    Outcome worst = OUTCOME_IDENTICAL;
    bool has_any = false;
    EACH (result, results) {
        if (symbol && !str_equal(json_string(*result, "symbol"), symbol))
            continue;
        has_any = true;
        if (result_outcome(*result) > worst)
            worst = result_outcome(*result);
    }
    return has_any ? worst : OUTCOME_UNCHECKED;
}

bool results_are_exact(Results results, const char *symbol)
{
    EACH (result, results)
        if (str_equal(json_string(*result, "symbol"), symbol) &&
            (number(*result, "rtol") > 0 || number(*result, "atol") > 0))
            return false;
    return results_outcome(results, symbol) == OUTCOME_IDENTICAL;
}

static void add_errors(Buffer *out, const cJSON *buffer)
{
    const size_t count = json_size(buffer, "differing");
    const bool is_typed = element_named(json_string(buffer, "type")) != ELEMENT_UNKNOWN;
    buffer_format(out, "%zu %s%s, %s [%.0f]: %s, not %s", count, is_typed ? "element" : "byte",
                  count == 1 ? " differs" : "s differ", count == 1 ? "at" : "first", number(buffer, "first"),
                  json_string(buffer, "first_yours"), json_string(buffer, "first_other"));
    if (is_typed)
        buffer_format(out, "\n      largest error %.2g absolute, %.2g relative",
                      number(buffer, "max_abs_error"), number(buffer, "max_rel_error"));
    if (json_size(buffer, "new_nans"))
        buffer_format(out, "; %zu new NaN", json_size(buffer, "new_nans"));
}

static void add_buffer(Buffer *out, const cJSON *buffer, const char *other)
{
    const Outcome outcome = result_outcome(buffer);
    buffer_format(out, "    %s (%s): ", json_string(buffer, "buffer"), json_string(buffer, "type"));
    if (json_bool(buffer, "reordered")) {
        buffer_format(out, "the same values in another order, which changes from run to run in %s too\n",
                      other);
        return;
    }
    if (json_size(buffer, "differing"))
        add_errors(out, buffer);
    else
        buffer_add(out, "as in the other side's first run");
    if (json_size(buffer, "noisy"))
        buffer_format(out, "\n      %s varies from run to run too: in %zu, by up to %.2g", other,
                      json_size(buffer, "noisy"), number(buffer, "max_noise"));
    if (outcome == OUTCOME_UNCHECKED)
        buffer_add(out, ", which is too much to judge by");
    if (outcome == OUTCOME_RACE)
        buffer_format(out, "\n      it varies from run to run, but not in %s: a likely race", other);
    buffer_add_char(out, '\n');
}

// The worst first, since only some are shown.
static void add_buffers(Buffer *out, const cJSON *buffers, const char *other)
{
    size_t count = 0;
    for (Outcome outcome = OUTCOME_COUNT - 1; outcome > OUTCOME_IDENTICAL; outcome--) {
        const cJSON *buffer = NULL;
        cJSON_ArrayForEach (buffer, buffers)
            if (result_outcome(buffer) == outcome && ++count <= MOST_BUFFERS_SHOWN)
                add_buffer(out, buffer, other);
    }
    if (count > MOST_BUFFERS_SHOWN)
        buffer_format(out, "    and %zu more buffers; --json has them all\n", count - MOST_BUFFERS_SHOWN);
}

static void add_speed(Buffer *out, const cJSON *timing)
{
    const double ratio = number(timing, "ratio");
    const char *verdict = json_string(timing, "verdict");
    if (str_equal(verdict, "faster") || str_equal(verdict, "slower"))
        buffer_format(out, ", %.2fx %s", ratio < 1 ? 1 / ratio : ratio, verdict);
    else
        buffer_add(out, ", no clear change in time");
    buffer_format(out, " (%s → %s)", duration_text(number(timing, "other_ns")),
                  duration_text(number(timing, "yours_ns")));
}

static const char *verdict_text(const cJSON *result, const char *other)
{
    Buffer out = {0};
    buffer_add(&out, json_string(result, "result"));
    if (result_outcome(result) == OUTCOME_TOLERATED)
        buffer_format(&out, " (rtol %g, atol %g)", number(result, "rtol"), number(result, "atol"));
    if (json_get(result, "timing"))
        add_speed(&out, json_get(result, "timing"));
    if (json_string(result, "reason"))
        buffer_format(&out, ": %s", json_string(result, "reason"));
    buffer_add_char(&out, '\n');
    add_buffers(&out, json_get(result, "buffers"), other);
    return buffer_text(&out);
}

static bool is_like(const cJSON *a, const cJSON *b, const char *other)
{
    return str_equal(json_string(a, "symbol"), json_string(b, "symbol")) &&
           str_equal(json_string(a, "shape"), json_string(b, "shape")) &&
           str_equal(verdict_text(a, other), verdict_text(b, other));
}

// Launches of one shape with one verdict share a line.
static void add_kernel(Buffer *out, Results results, const char *symbol, const char *other)
{
    for (size_t i = 0; i < results.count; i++) {
        const cJSON *result = results.items[i];
        StrList launches = {0};
        bool is_shown = !str_equal(json_string(result, "symbol"), symbol);
        for (size_t j = 0; j < results.count && !is_shown; j++)
            if (is_like(result, results.items[j], other)) {
                is_shown = j < i;
                list_add_unique(&launches, str_format("%zu", json_size(results.items[j], "launch")));
            }
        if (is_shown)
            continue;
        buffer_add(out, "  ");
        if (json_get(result, "launch"))
            buffer_format(out, "launch%s %s (%s, %s): ", launches.count > 1 ? "es" : "",
                          list_join(launches, ", "), json_string(result, "shape"),
                          size_text(json_size(result, "memory_bytes")));
        buffer_add(out, verdict_text(result, other));
    }
}

const char *results_text(Results results, const char *other, size_t width)
{
    StrList symbols = {0};
    StrList names = {0};
    Map seen = {0};
    EACH (result, results)
        if (map_add(&seen, json_string(*result, "symbol"))) {
            ADD(&symbols, json_string(*result, "symbol"));
            ADD(&names, json_string(*result, "kernel"));
        }
    // Some are thousands of columns long.
    names = short_names(names, width ? width : 200);
    Buffer out = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        buffer_format(&out, "%s\n", names.items[i]);
        add_kernel(&out, results, symbols.items[i], other);
    }
    return buffer_text(&out);
}
