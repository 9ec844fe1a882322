#include "rules/fresh/record.h"

#include "base/file.h"

#include <string.h>

// Between these, each line is "KIND VALUE NAME". Only the name can hold a space.
#define FIRST_WORD "cuninja-record-1"
#define LAST_LINE "\nend\n"
#define NONE "-"

static const char *const kind_names[SEEN_KIND_COUNT] = {
    [SEEN_PLACE] = "place",   [SEEN_VARIABLE] = "variable", [SEEN_INPUT] = "input",
    [SEEN_HEADER] = "header", [SEEN_PROBE] = "probe",       [SEEN_FOLDER] = "folder",
    [SEEN_OUTPUT] = "output", [SEEN_EDITABLE] = "editable", [SEEN_SIDE_FILE] = "side",
    [SEEN_NOTE] = "note",     [SEEN_STEP] = "step",         [SEEN_TARGET] = "target",
    [SEEN_EDITS] = "edits",   [SEEN_WRAPPER] = "wrapper",   [SEEN_LISTING] = "listing"};

static bool read_line(char *line, Seen *seen)
{
    const char *kind = strsep(&line, " ");
    seen->value = strsep(&line, " ");
    seen->name = line;
    for (seen->kind = 0; seen->kind < SEEN_KIND_COUNT; seen->kind++)
        if (str_equal(kind, kind_names[seen->kind]))
            return seen->name;
    return false;
}

Record record_read(const char *path)
{
    const char *text = file_text(path);
    if (!text || !str_ends(text, LAST_LINE))
        return (Record){0};
    char *rest = str_copy(text, strlen(text) - strlen(LAST_LINE));
    const StrList head = list_split(strsep(&rest, "\n"), " ");
    if (head.count != 4 || !str_equal(head.items[0], FIRST_WORD))
        return (Record){0};
    Record record = {.command = head.items[1]};
    if (!str_equal(head.items[2], NONE)) {
        record.key = head.items[2];
        record.content = head.items[3];
    }
    while (rest) {
        Seen seen;
        if (!read_line(strsep(&rest, "\n"), &seen))
            return (Record){0};
        PUSH(&record.seen, seen);
    }
    return record;
}

bool record_write(const char *path, const Record *record)
{
    Buffer text = {0};
    buffer_format(&text, FIRST_WORD " %s %s %s", record->command, str_or(record->key, NONE),
                  str_or(record->content, NONE));
    EACH (seen, record->seen) {
        const char *const parts[] = {"\n", kind_names[seen->kind], " ", seen->value, " ", seen->name};
        for (size_t i = 0; i < COUNT(parts); i++)
            buffer_add(&text, parts[i]);
    }
    buffer_add(&text, LAST_LINE);
    return file_write(path, buffer_bytes(&text));
}

StrList record_names(const Record *record, SeenKind kind)
{
    StrList names = {0};
    EACH (seen, record->seen)
        if (seen->kind == kind)
            PUSH(&names, seen->name);
    return names;
}

const char *record_value(const Record *record, SeenKind kind, const char *name)
{
    EACH (seen, record->seen)
        if (seen->kind == kind && str_equal(seen->name, name))
            return seen->value;
    return NULL;
}
