// The linker's flags that act on the libraries after them. Libraries are gathered from many targets and each
// is linked once, so a library keeps its mode and not its place among those flags.
#pragma once

#include "model/project/model.h"

typedef struct {
    bool whole_archive, only_static;
    Switch as_needed;
} LinkMode;

// Follows a link line. A zeroed one is at its start.
typedef struct {
    LinkMode mode;
    VEC(LinkMode) pushed;
} LinkState;

// The same for an item of "libs" such as "-Wl,-Bstatic,--as-needed".
bool link_state_apply_item(LinkState *state, const char *item);
bool link_mode_is_plain(LinkMode mode);
// `library`, between flags that give it this mode and leave that of the others alone.
StrList link_mode_enclose(LinkMode mode, const char *library);

typedef enum { LINK_FILE, LINK_LIBRARY, LINK_FLAG } LinkItemKind;

typedef struct {
    LinkItemKind kind;
    StrList words; // a path, a name without its -l, or a flag for the host compiler with its value
    LinkMode mode;
} LinkItem;

typedef struct {
    VEC(LinkItem) items;
    LinkState state;
    bool may_await_value; // the linker's last argument was an option of unknown meaning
} LinkItems;

// A whole line of them.
LinkItems link_items_of(StrList words);
// Adds an argument of a host compiler's link, with its value if that is a word of its own.
void link_items_add(LinkItems *line, StrList words);
