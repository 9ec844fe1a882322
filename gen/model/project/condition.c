#include "model/project/condition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Compares as many parts as `bound` has, so that 12.4.1 equals "12". Returns what follows the bound.
static const char *compare_versions(const char *version, const char *bound, int *order)
{
    *order = 0;
    while (true) {
        char *version_end = NULL;
        char *bound_end = NULL;
        const unsigned long have = strtoul(version, &version_end, 10);
        const unsigned long want = strtoul(bound, &bound_end, 10);
        if (*order == 0)
            *order = (have > want) - (have < want);
        if (*bound_end != '.' || !isdigit((unsigned char)bound_end[1]))
            return bound_end;
        version = version_end + (*version_end == '.');
        bound = bound_end + 1;
    }
}

static bool relation_holds(const char *relation, int order)
{
    if (order < 0)
        return str_among(relation, "< <= !=");
    if (order > 0)
        return str_among(relation, "> >= !=");
    return !*relation || str_among(relation, "<= >= = ==");
}

bool version_in_range(const char *version, const char *range, bool *inside)
{
    *inside = true;
    do {
        range += strspn(range, " ,");
        const char *relation = str_copy(range, strspn(range, "<>=!"));
        range += strlen(relation);
        range += strspn(range, " ");
        const bool is_known = !*relation || str_among(relation, "< <= > >= = == !=");
        if (!is_known || !isdigit((unsigned char)*range))
            return false;
        int order = 0;
        range = compare_versions(version, range, &order);
        if (!relation_holds(relation, order))
            *inside = false;
    } while (range[strspn(range, " ")]);
    return true;
}

// The operator with which `text` starts, or "".
static const char *leading_operator(const char *text)
{
    if (str_starts(text, "!=") || str_starts(text, "==") || str_starts(text, "<=") || str_starts(text, ">="))
        return str_copy(text, 2);
    return str_copy(text, *text && strchr("<>", *text));
}

// At each comma that an operator follows.
static StrList split_comparisons(const char *text)
{
    StrList comparisons = {0};
    const char *start = text;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (!*leading_operator(str_trim(comma + 1)))
            continue;
        ADD(&comparisons, str_trim(str_copy(start, (size_t)(comma - start))));
        start = comma + 1;
    }
    ADD(&comparisons, str_trim(start));
    return comparisons;
}

static const cJSON *option_of(const Scope *scope, const cJSON *test)
{
    return json_get(json_get(scope->document->root, "options"), test->string);
}

static bool equals(const Scope *scope, const cJSON *test, const cJSON *wanted, const char *value,
                   const char *text, bool *is_equal)
{
    const cJSON *option = option_of(scope, test);
    const bool is_fact = str_starts(test->string, "found.") ||
                         var_is_check(json_get(json_get(scope->document->root, "vars"), test->string));
    if (is_fact || cJSON_IsBool(json_get(option, "default")) || str_equal(test->string, "pins"))
        text = as_switch(text);
    if (is_fact && !str_among(text, "true false"))
        return fail_at(scope->document, wanted, "\"%s\" can never be \"%s\"", test->string, text) ||
               hint("it is true or false");
    *is_equal = str_equal(value, text);
    // A value that the option can never have is a typing error, which would settle the condition for good.
    const StrList choices = option_choices(option);
    return !choices.count || list_has(choices, text) ||
           fail_at(scope->document, wanted, "the option \"%s\" can never be \"%s\"", test->string, text) ||
           hint_nearest(choices, text);
}

static bool compare(const Scope *scope, const cJSON *test, const cJSON *wanted, const char *value,
                    const char *comparison, bool *holds)
{
    const char *relation = leading_operator(comparison);
    if (str_among(relation, "== !=")) {
        const bool ok = equals(scope, test, wanted, value, str_trim(comparison + strlen(relation)), holds);
        *holds = *holds == str_equal(relation, "==");
        return ok;
    }
    if (!str_matches(value, "^[0-9]+(\\.[0-9]+)*$"))
        return fail_at(scope->document, wanted, "\"%s\" is \"%s\", which is no number or version",
                       test->string, value) ||
               hint("other values take only == and !=");
    return version_in_range(value, comparison, holds) ||
           fail_at(scope->document, wanted, "%s is no range of numbers or versions", json_text(wanted)) ||
           hint("write it as in \">=64\" or \">=1.2, <2\"");
}

static bool value_matches(Scope *scope, const cJSON *test, const cJSON *wanted, bool *matches)
{
    const char *text = value_text(wanted);
    if (str_equal(test->string, "cuda"))
        return (cJSON_IsString(wanted) && version_in_range(scope->cuda, text, matches)) ||
               fail_at(scope->document, wanted, "%s is no range of versions", json_text(wanted)) ||
               hint("write it as in \">=12.4\" or \">=12.0, <13\"");
    const StrList *values = NULL;
    if (!scope_lookup(scope, test->string, test, &values))
        return false;
    if (!values)
        return scope_refuse_name(scope, test->string, document_key_place(scope->document, test));
    const char *value = list_join(*values, " ");
    // A value may itself look like a comparison.
    const bool is_literal = str_equal(text, value) || list_has(option_choices(option_of(scope, test)), text);
    if (is_literal || !*leading_operator(text))
        return equals(scope, test, wanted, value, text, matches);
    *matches = true;
    const StrList comparisons = split_comparisons(text);
    EACH (comparison, comparisons) {
        bool holds = false;
        if (!compare(scope, test, wanted, value, *comparison, &holds))
            return false;
        *matches = *matches && holds;
    }
    return true;
}

static bool test_passes(Scope *scope, const cJSON *test, bool *passes)
{
    if (!cJSON_IsArray(test))
        return value_matches(scope, test, test, passes);
    size_t exclusions = 0;
    EACH_MEMBER (wanted, test) {
        bool matches = false;
        if (!value_matches(scope, test, wanted, &matches))
            return false;
        if (str_starts(value_text(wanted), "!=") && !str_equal(test->string, "cuda") && ++exclusions > 1)
            return fail_at(scope->document, wanted,
                           "a list means any of its items, so this one always holds") ||
                   hint("to exclude several values, write \"!=a, !=b\"");
        if (matches)
            *passes = true;
    }
    return true;
}

// Every test is tried, so that a mistake in one is not hidden by another that fails.
bool condition_holds(Scope *scope, const cJSON *condition, bool *holds)
{
    *holds = true;
    EACH_MEMBER (test, condition) {
        bool passes = false;
        if (!test_passes(scope, test, &passes))
            return false;
        if (!passes)
            *holds = false;
    }
    return true;
}
