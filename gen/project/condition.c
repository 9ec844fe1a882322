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
        *order = *order ? *order : (have > want) - (have < want);
        if (*bound_end != '.' || !isdigit((unsigned char)bound_end[1]))
            return bound_end;
        version = version_end + (*version_end == '.');
        bound = bound_end + 1;
    }
}

bool version_in_range(const char *version, const char *range, bool *inside)
{
    *inside = true;
    do {
        range += strspn(range, " ,");
        const char *relation = str_copy(range, strspn(range, "<>=!"));
        range += strlen(relation);
        range += strspn(range, " ");
        if (!isdigit((unsigned char)*range) || (*relation && !str_among(relation, "< <= > >= = == !=")))
            return false;
        int order = 0;
        range = compare_versions(version, range, &order);
        if (order == 0)
            *inside &= !str_among(relation, "< > !=");
        else
            *inside &= *relation == '!' || *relation == (order < 0 ? '<' : '>');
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
    const StrList choices = option ? option_choices(option) : (StrList){0};
    if (choices.count && !list_has(choices, text))
        return fail_at(scope->document, wanted, "the option \"%s\" can never be \"%s\"", test->string,
                       text) ||
               hint_nearest(choices, text);
    *matches = str_equal(list_join(*values, " "), text);
    return true;
}

bool condition_holds(Scope *scope, const cJSON *condition, bool *holds)
{
    *holds = true;
    EACH_MEMBER (test, condition) {
        const bool any_of = cJSON_IsArray(test);
        bool any = false;
        for (const cJSON *wanted = any_of ? test->child : test; wanted;
             wanted = any_of ? wanted->next : NULL) {
            bool matches = false;
            if (!value_matches(scope, test, wanted, &matches))
                return false;
            any |= matches;
        }
        *holds &= any;
    }
    return true;
}
