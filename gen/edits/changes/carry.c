// Putting changes into another module, with their generated names put right.
#include "base/hash.h"
#include "edits/changes/change.h"
#include "formats/ptx/token.h"

#include <stdlib.h>
#include <string.h>

enum { LINES_SEARCHED = 200, SHORTEST_TELLING_LINE = 12 };

typedef struct {
    const PtxModule *base;
    Changes changes;
    Buffer out;
    Map data_names; // of the generated data written so far, by content
    Map contents;   // of those from the base, by name
    Map additions;  // the change that declares each name which the base lacks
    Map written;    // the keys of the additions written so far
    size_t passed;  // how many changes have been searched for additions without a name
    bool has_all_additions;
} ModuleWriter;

typedef struct {
    Map data;
    long function_from, function_to, call_shift;
} Renaming;

static long first_number_after(Bytes text, StrList prefixes)
{
    EACH (prefix, prefixes) {
        const char *found = memmem(text.data, text.size, *prefix, strlen(*prefix));
        if (found)
            return (int)strtol(found + strlen(*prefix), NULL, 10);
    }
    return -1;
}

static void find_serials(Renaming *renaming, Bytes from, Bytes to)
{
    const StrList function_marks = LIST("$L__func_begin", "__local_depot", "$L__BB");
    renaming->function_from = first_number_after(from, function_marks);
    renaming->function_to = first_number_after(to, function_marks);
    // Labels pasted in from another function must not meet the renamed ones.
    if (renaming->function_to < 0 || bytes_contain(from, str_format("$L__BB%ld_", renaming->function_to)))
        renaming->function_to = renaming->function_from;
    const long call_from = first_number_after(from, LIST("// callseq "));
    const long call_to = first_number_after(to, LIST("// callseq "));
    if (call_from >= 0 && call_to >= 0)
        renaming->call_shift = call_to - call_from;
}

static void add_renamed(Buffer *out, Bytes token, const Renaming *renaming)
{
    const char *data_name = map_get_bytes(&renaming->data, token);
    const bool counts_calls = bytes_start(token, "// callseq ") || bytes_start(token, "prototype_");
    size_t prefix = serial_prefix(token);
    if (bytes_start(token, "// callseq "))
        prefix = strlen("// callseq ");
    const char *text = str_copy(token.data, token.size);
    char *rest = NULL;
    const long serial = (int)strtol(text + prefix, &rest, 10);
    if (data_name)
        buffer_add(out, data_name);
    else if (prefix && counts_calls && serial + renaming->call_shift >= 0)
        buffer_format(out, "%.*s%ld%s", (int)prefix, text, serial + renaming->call_shift, rest);
    else if (prefix && !counts_calls && serial == renaming->function_from && !bytes_start(token, "$L_brx_"))
        buffer_format(out, "%.*s%ld%s", (int)prefix, text, renaming->function_to, rest);
    else
        buffer_add(out, text);
}

static Bytes renamed(Bytes text, const Renaming *renaming)
{
    Buffer out = {0};
    const char *copied = text.data;
    for (Bytes token = token_next_any(&text); token.size; token = token_next_any(&text)) {
        buffer_add_bytes(&out, copied, (size_t)(token.data - copied));
        add_renamed(&out, token, renaming);
        copied = token.data + token.size;
    }
    return buffer_bytes(&out);
}

// Moves `model` past the line that matches `line`, if one is near.
static Bytes past_match(Bytes model, Bytes line)
{
    Bytes rest = model;
    line = line_trim(line);
    const size_t reach = line.size < SHORTEST_TELLING_LINE ? 1 : LINES_SEARCHED;
    for (size_t passed = 0; rest.size && passed < reach; passed++)
        if (bytes_equal(line_trim(line_next(&rest)), line))
            return rest;
    return model;
}

static void take_debug_lines(Bytes *model, const char *until, Buffer *waiting)
{
    while (model->size) {
        Bytes rest = *model;
        const Bytes line = line_next(&rest);
        if (line_is_debug(line))
            buffer_add_bytes(waiting, line.data, line.size);
        else if (model->data >= until)
            return;
        *model = rest;
        if (model->data == until)
            return;
    }
}

// `edited` with the line information and debug labels of `model` in place of its own.
// The module's debug sections name those labels, so each is written exactly once.
static const char *line_info_transfer(Bytes edited, Bytes model)
{
    Buffer out = {0};
    Buffer waiting = {0};
    bool in_body = false;
    bool between_statements = false;
    while (edited.size) {
        Bytes line = line_next(&edited);
        if (line_is_debug(line))
            continue;
        take_debug_lines(&model, model.data, &waiting);
        const char *until = model.data + model.size;
        if (edited.size)
            until = past_match(model, line).data;
        if (until > model.data)
            take_debug_lines(&model, until, &waiting);
        // The last line takes all that is left, just before its closing brace.
        size_t head = 0;
        if (!edited.size && waiting.size && line.size > 1) {
            head = line.size - 1;
            buffer_format(&out, "%.*s\n", (int)head, line.data);
        }
        if (between_statements || !edited.size) {
            buffer_add(&out, buffer_text(&waiting));
            waiting = (Buffer){0};
        }
        buffer_add_bytes(&out, line.data + head, line.size - head);
        for (Bytes token = token_next(&line); token.size; token = token_next(&line)) {
            in_body |= bytes_are(token, "{");
            between_statements = in_body && token.size == 1 && strchr(";{}:", *token.data);
        }
    }
    return buffer_text(&out);
}

// The base's names for the paths of sources that the edit left alone, by their content in the edit's
// checkout.
static Map own_paths(const ModuleWriter *writer, const Change *change, const PtxItem *replaced)
{
    Map names = {0};
    if (!replaced || !change_old_item(change))
        return names;
    const PtxItems then = generated_data(change->old, change_old_item(change));
    const PtxItems now = generated_data(writer->base, replaced);
    for (size_t i = 0; i < then.count && then.count == now.count; i++) {
        const char *file = data_file_name(then.items[i]);
        if (file && str_equal(file, data_file_name(now.items[i])))
            map_put(&names, canonical_text(change->old, then.items[i]), now.items[i]->name);
    }
    return names;
}

// Data that the module has under any name is shared, if possible under the same. Other data gets a name made
// of its content.
static void write_data(ModuleWriter *writer, const Change *change, const PtxItem *replaced,
                       Renaming *renaming)
{
    const Map paths = own_paths(writer, change, replaced);
    const PtxItems data = generated_data(change->module, change->item);
    EACH (variable, data) {
        const char *content = canonical_text(change->module, *variable);
        const char *name = str_or(map_get(&paths, content), map_get(&writer->data_names, content));
        if (str_equal(map_get(&writer->contents, (*variable)->name), content))
            name = (*variable)->name;
        if (name) {
            map_put(&renaming->data, (*variable)->name, name);
            continue;
        }
        name = str_concat("$str$edit_", hash_name(content));
        map_put(&renaming->data, (*variable)->name, name);
        map_put(&writer->data_names, content, name);
        buffer_format(&writer->out, "%s\n", renamed((*variable)->text, renaming).data);
    }
}

static void write_change(ModuleWriter *writer, const Change *change, const PtxItem *replaced)
{
    if (!change->item)
        return;
    Renaming renaming = {.function_from = -1};
    const Bytes model = replaced ? replaced->text : bytes_of("");
    write_data(writer, change, replaced, &renaming);
    find_serials(&renaming, change->item->text, model);
    const Bytes text = renamed(change->item->text, &renaming);
    buffer_add(&writer->out, change->comment);
    if (change->item->kind == ITEM_FUNCTION)
        buffer_add(&writer->out, line_info_transfer(text, model));
    else
        buffer_add(&writer->out, text.data);
    if (!replaced)
        buffer_add_char(&writer->out, '\n');
}

static const Change *find_addition(const ModuleWriter *writer, const char *kind, const char *name)
{
    const char *key = str_concat(kind, name);
    return ptx_find(writer->base, key) ? NULL : changes_find(writer->changes, key);
}

// A function that has a declaration may be defined later.
static const Change *addition_called(const ModuleWriter *writer, const char *name)
{
    const Change *found = find_addition(writer, "variable ", name);
    if (!found)
        found = find_addition(writer, "declaration ", name);
    if (!found && !map_get(&writer->base->by_name, name))
        found = find_addition(writer, "function ", name);
    return found;
}

static void write_addition(ModuleWriter *writer, const Change *addition);

// PTX wants each name declared before its use. An addition may in turn name all that precedes its first user,
// so it goes just there, whatever order the pins come in.
static void write_additions_named_by(ModuleWriter *writer, const Change *change)
{
    Bytes rest = change->item->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const Change *addition = token_is_name(token) ? map_get_bytes(&writer->additions, token) : NULL;
        if (addition)
            write_addition(writer, addition);
    }
}

static void write_addition(ModuleWriter *writer, const Change *addition)
{
    if (!addition->item || !map_add(&writer->written, addition->key))
        return;
    write_additions_named_by(writer, addition);
    write_change(writer, addition, NULL);
}

// What has no name, such as a pragma, goes ahead of the change that followed it.
static void write_additions_before(ModuleWriter *writer, const Change *change)
{
    for (; writer->changes.items + writer->passed < change; writer->passed++) {
        const Change *earlier = &writer->changes.items[writer->passed];
        if (earlier->item && earlier->item->kind == ITEM_OTHER && !ptx_find(writer->base, earlier->key))
            write_addition(writer, earlier);
    }
    write_additions_named_by(writer, change);
}

static void write_other_additions(ModuleWriter *writer)
{
    if (writer->has_all_additions)
        return;
    writer->has_all_additions = true;
    EACH (change, writer->changes)
        if (!ptx_find(writer->base, change->key))
            write_addition(writer, change);
}

const char *changes_apply(const PtxModule *base, Changes changes)
{
    if (!changes.count)
        return base->text.data;
    ModuleWriter writer = {base, .changes = changes};
    EACH (change, changes)
        if (change->item && !ptx_find(base, change->key))
            map_put(&writer.additions, change->item->name, addition_called(&writer, change->item->name));
    EACH (item, base->items) {
        const Change *change = changes_find(changes, item->key);
        buffer_add_bytes(&writer.out, item->lead.data, item->lead.size);
        if (item->kind == ITEM_END || item->kind == ITEM_DEBUG)
            write_other_additions(&writer);
        else if (change && change->item && item->kind != ITEM_DIRECTIVE)
            write_additions_before(&writer, change);
        if (change)
            write_change(&writer, change, item);
        else
            buffer_add_bytes(&writer.out, item->text.data, item->text.size);
        if (item->is_generated) {
            const char *content = canonical_text(base, item);
            map_put(&writer.data_names, content, item->name);
            map_put(&writer.contents, item->name, content);
        }
    }
    return buffer_text(&writer.out);
}
