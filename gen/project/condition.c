#include "project/condition.h"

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
    // A value that the option can never have is a typing error, which would switch the block off for good.
    const cJSON *option = json_get(json_get(scope->document->root, "options"), test->string);
    const StrList choices = option_choices(option);
    if (choices.count && !list_has(choices, text))
        return fail_at(scope->document, wanted, "the option \"%s\" can never be \"%s\"", test->string,
                       text) ||
               hint_nearest(choices, text);
    *matches = str_equal(list_join(*values, " "), text);
    return true;
}

static bool test_passes(Scope *scope, const cJSON *test, bool *passes)
{
    if (!cJSON_IsArray(test))
        return value_matches(scope, test, test, passes);
    EACH_MEMBER (wanted, test) {
        bool matches = false;
        if (!value_matches(scope, test, wanted, &matches))
            return false;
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
