#include "model/project/link_mode.h"

#include "base/path.h"

#include <string.h>

// Takes one argument of the linker. False if that is no such flag.
static bool link_state_apply(LinkState *state, const char *flag)
{
    LinkMode *mode = &state->mode;
    // The linker takes a long option with one dash or two.
    if (str_starts(flag, "--"))
        flag++;
    if (str_among(flag, "-whole-archive -no-whole-archive")) {
        mode->whole_archive = !str_starts(flag, "-no-");
    } else if (str_among(flag, "-as-needed -no-as-needed")) {
        mode->as_needed = str_starts(flag, "-no-") ? SWITCH_OFF : SWITCH_ON;
    } else if (str_among(flag, "-Bstatic -dn -non_shared -static")) {
        mode->only_static = true;
    } else if (str_among(flag, "-Bdynamic -dy -call_shared")) {
        mode->only_static = false;
    } else if (str_equal(flag, "-push-state")) {
        PUSH(&state->pushed, *mode);
    } else if (str_equal(flag, "-pop-state") && state->pushed.count) {
        *mode = state->pushed.items[--state->pushed.count];
    } else {
        // All libraries are in one group already, and gold and lld refuse another inside it.
        return str_among(flag, "-start-group -end-group -( -)");
    }
    return true;
}

bool link_state_apply_item(LinkState *state, const char *item)
{
    const StrList flags = list_split(str_or(str_after(item, "-Wl,"), ""), ",");
    EACH (flag, flags)
        if (!link_state_apply(state, *flag))
            return false;
    return flags.count > 0;
}

bool link_mode_is_plain(LinkMode mode)
{
    return !mode.whole_archive && !mode.only_static && mode.as_needed == SWITCH_UNSET;
}

StrList link_mode_enclose(LinkMode mode, const char *library)
{
    if (link_mode_is_plain(mode))
        return LIST(library);
    StrList flags = LIST("-Wl", "--push-state");
    if (mode.whole_archive)
        ADD(&flags, "--whole-archive");
    if (mode.only_static)
        ADD(&flags, "-Bstatic");
    if (mode.as_needed != SWITCH_UNSET)
        ADD(&flags, mode.as_needed == SWITCH_ON ? "--as-needed" : "--no-as-needed");
    return LIST(list_join(flags, ","), library, "-Wl,--pop-state");
}

static void add_item(LinkItems *line, LinkItemKind kind, StrList words)
{
    PUSH(&line->items, {kind, words, line->state.mode});
}

// False if it is none of a mode, a library and a file.
static bool take_linker_argument(LinkItems *line, const char *argument)
{
    const bool is_file = *argument != '-' && (str_among(path_extension(argument), ".a .so .o") ||
                                              strstr(path_name(argument), ".so."));
    // As in "-soname libx.so".
    const bool may_be_value = line->may_await_value;
    line->may_await_value = false;
    if (is_file && !may_be_value) {
        add_item(line, LINK_FILE, LIST(argument));
    } else if (str_starts(argument, "-l") && argument[2]) {
        add_item(line, LINK_LIBRARY, LIST(argument + 2));
    } else if (!link_state_apply(&line->state, argument)) {
        // Under --whole-archive a file is surely meant to be linked.
        line->may_await_value = *argument == '-' && !strchr(argument, '=') && !line->state.mode.whole_archive;
        return false;
    }
    return true;
}

static void add_linker_list(LinkItems *line, const char *list)
{
    const StrList arguments = list_split(list, ",");
    StrList rest = {0};
    EACH (argument, arguments)
        if (!take_linker_argument(line, *argument))
            ADD(&rest, *argument);
    if (rest.count)
        add_item(line, LINK_FLAG, LIST(str_concat("-Wl,", list_join(rest, ","))));
}

void link_items_add(LinkItems *line, StrList words)
{
    const char *first = words.items[0];
    if (str_starts(first, "-Wl,")) {
        add_linker_list(line, first + strlen("-Wl,"));
    } else if (str_equal(first, "-Xlinker") && words.count == 2) {
        if (!take_linker_argument(line, words.items[1]))
            add_item(line, LINK_FLAG, words);
    } else {
        line->may_await_value = false;
        if (str_starts(first, "-l"))
            add_item(line, LINK_LIBRARY, LIST(list_join(words, "") + strlen("-l")));
        else
            add_item(line, *first == '-' ? LINK_FLAG : LINK_FILE, words);
    }
}

LinkItems link_items_of(StrList words)
{
    LinkItems line = {0};
    for (size_t i = 0; i < words.count; i++) {
        StrList argument = LIST(words.items[i]);
        if (str_among(words.items[i], "-Xlinker -l -L -T -u -z") && i + 1 < words.count)
            ADD(&argument, words.items[++i]);
        link_items_add(&line, argument);
    }
    return line;
}
