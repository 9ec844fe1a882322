#include "model/project/linker_options.h"

#include <string.h>

typedef struct {
    const char *names;
    StrList *values;
    bool awaits_value;
} OptionTaker;

static bool take_argument(OptionTaker *taker, const char *argument)
{
    if (taker->awaits_value) {
        taker->awaits_value = false;
        ADD(taker->values, argument);
        return true;
    }
    // The linker takes a long option with one dash or two.
    const char *option = str_starts(argument, "--") ? argument + 1 : argument;
    const size_t size = strcspn(option, "=");
    if (!size || !str_among(str_copy(option, size), taker->names))
        return false;
    taker->awaits_value = !option[size];
    if (option[size])
        ADD(taker->values, option + size + 1);
    return true;
}

static void take_from_list(OptionTaker *taker, const char *flag, StrList *rest)
{
    const StrList arguments = list_split(str_after(flag, "-Wl,"), ",");
    StrList kept = {0};
    EACH (argument, arguments)
        if (!take_argument(taker, *argument))
            ADD(&kept, *argument);
    if (kept.count)
        ADD(rest, str_concat("-Wl,", list_join(kept, ",")));
}

StrList linker_options_take(StrList flags, const char *names, StrList *values)
{
    OptionTaker taker = {names, values, false};
    StrList rest = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (str_starts(flag, "-Wl,"))
            take_from_list(&taker, flag, &rest);
        else if (!str_equal(flag, "-Xlinker") || i + 1 == flags.count)
            ADD(&rest, flag);
        else if (!take_argument(&taker, flags.items[++i]))
            ADD(&rest, flag, flags.items[i]);
    }
    return rest;
}

StrList linker_options_take_run_path(StrList flags, StrList *folders)
{
    StrList values = {0};
    const StrList rest = linker_options_take(flags, RUN_PATH_OPTIONS, &values);
    list_extend(folders, list_split(list_join(values, ":"), ":"));
    return rest;
}
