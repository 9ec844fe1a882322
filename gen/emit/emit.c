#include "emit/emit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"

StrList emit_watched(const Graph *graph)
{
    StrList watched = {0};
    const StrList all = list_unique(graph->watched);
    EACH (path, all)
        if (!path_below(*path, graph->layout->build_from_root) || !file_info(*path).is_folder)
            ADD(&watched, layout_from_build(graph->layout, layout_path(graph->layout, *path)));
    return list_unique(watched);
}

const char *double_dollars(const char *text)
{
    return str_replace(text, "$", "$$");
}

const char *emit_shell_word(const char *word)
{
    return double_dollars(shell_quote(word));
}

const char *emit_arguments(const Rule *rule, const Bindings *blanks)
{
    StrList words = {0};
    EACH (argument, rule->arguments)
        ADD(&words, pattern_spell(*argument, blanks, emit_shell_word));
    return list_join(words, " ");
}
