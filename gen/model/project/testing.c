// What makes a target a test: the key "test" of a program, or the type "test".
#include "base/path.h"
#include "model/project/targets.h"

#include <stdlib.h>
#include <string.h>

enum { STANDARD_TIMEOUT_SECONDS = 600 };

static bool read_arguments(Scope *scope, const cJSON *list, StrList *command)
{
    // Unlike in other lists, an empty argument means something here.
    EACH_MEMBER (argument, list)
        if (!expand_items(scope, argument, command))
            return false;
    return true;
}

static bool read_environment(Scope *scope, const cJSON *variables, StrList *environment)
{
    EACH_MEMBER (variable, variables) {
        const char *value = NULL;
        if (!*variable->string || strchr(variable->string, '='))
            return fail("\"%s\" cannot name an environment variable", variable->string) ||
                   hint("write {\"NAME\": \"VALUE\"}") ||
                   fail_place(document_key_place(scope->document, variable));
        if (!expand_string(scope, variable, &value))
            return false;
        ADD(environment, str_format("%s=%s", variable->string, value));
    }
    return true;
}

static bool read_timeout(Scope *scope, const cJSON *value, double *seconds)
{
    const char *text = NULL;
    *seconds = STANDARD_TIMEOUT_SECONDS;
    if (!value)
        return true;
    if (!expand_string(scope, value, &text))
        return false;
    *seconds = strtod(text, NULL);
    return str_matches(text, "^[0-9]{1,9}(\\.[0-9]+)?$") ||
           fail_at(scope->document, value, "\"timeout\" cannot be \"%s\"", text) ||
           hint("give a number of seconds, or 0 for no limit");
}

static bool read_command(Scope *scope, Target *target, const cJSON *keys)
{
    StrList *command = &target->test.command;
    if (target->type == TARGET_EXECUTABLE) {
        ADD(command, path_join(scope->layout->root, target->outputs.items[0]));
        return read_arguments(scope, json_get(keys, "args"), command);
    }
    if (!read_arguments(scope, json_get(keys, "run"), command))
        return false;
    return command->count || fail_at(scope->document, keys, "target \"%s\" needs \"run\"", target->name) ||
           hint("\"run\" is the test's argument list; a program becomes a test with \"test\": true");
}

bool test_read(Scope *scope, const Project *project, Target *target)
{
    const cJSON *keys = target->type == TARGET_TEST ? target->origin : json_get(target->origin, "test");
    bool is_test = cJSON_IsObject(keys);
    if (!is_test && !expand_switch(scope, keys, &is_test))
        return false;
    if (!is_test)
        return true;
    Test *test = &target->test;
    if (!read_command(scope, target, keys) ||
        !read_environment(scope, json_get(keys, "env"), &test->environment))
        return false;
    // A test must not run on a stale file just because "deps" lacks its maker.
    StrList texts = list_copy(test->command);
    list_extend(&texts, test->environment);
    test->needs = project_makers(project, scope->part, texts);
    return read_timeout(scope, json_get(keys, "timeout"), &test->timeout);
}
