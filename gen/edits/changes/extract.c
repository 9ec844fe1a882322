#include "edits/changes/extract.h"

#include "formats/ptx/token.h"

static bool is_debug_target(const PtxItem *item)
{
    return item->kind == ITEM_DIRECTIVE && bytes_start(item->text, ".target") &&
           bytes_contain(item->text, "debug");
}

bool ptx_is_for_debugging(const PtxModule *module)
{
    EACH (item, module->items)
        if (is_debug_target(item))
            return true;
    return false;
}

static void add_lines(Buffer *out, Bytes text, bool is_kept)
{
    while (text.size) {
        const Bytes line = line_next(&text);
        if (is_kept && !line_is_debug(line))
            buffer_add_bytes(out, line.data, line.size);
        else if (line.data[line.size - 1] == '\n')
            buffer_add_char(out, '\n');
    }
}

const char *ptx_extract(const PtxModule *module, PtxItems roots, bool keeps_lines)
{
    Map kept = {0};
    PtxItems reached = {0};
    EACH (root, roots)
        items_reach(module, *root, &kept, &reached);
    EACH (item, module->items)
        if (item->kind == ITEM_OTHER)
            items_reach(module, item, &kept, &reached);
    Map names = {0};
    EACH (item, reached)
        map_add(&names, str_or((*item)->name, ""));
    Buffer out = {0};
    EACH (item, module->items) {
        const bool is_kept = item->kind == ITEM_DIRECTIVE || map_get(&kept, item->key) ||
                             (item->kind == ITEM_DECLARATION && map_get(&names, item->name));
        if (!is_kept && !keeps_lines)
            continue;
        add_lines(&out, item->lead, false);
        if (is_debug_target(item))
            buffer_add(&out, str_replace(str_copy(item->text.data, item->text.size), ", debug", ""));
        else
            add_lines(&out, item->text, is_kept);
        buffer_add(&out, keeps_lines ? " " : "\n");
    }
    return buffer_text(&out);
}
