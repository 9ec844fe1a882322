#include "model/unit/declared.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/path.h"
#include "model/project/document.h"

#include <string.h>

static const char *as_pattern(const char *text)
{
    Buffer pattern = {0};
    for (const char *c = text; *c; c++) {
        const char *end = str_starts(c, "${") ? strchr(c, '}') : NULL;
        buffer_add_bytes(&pattern, end ? "*" : c, 1);
        if (end)
            c = end;
    }
    return buffer_text(&pattern);
}

static void add_strings(const cJSON *value, StrList *strings)
{
    ADD(strings, cJSON_GetStringValue(value));
    EACH_MEMBER (member, value)
        add_strings(member, strings);
}

static bool has_varying_sources(const cJSON *target)
{
    EACH_MEMBER (block, json_get(target, "when"))
        if (json_get(block, "sources") || json_get(block, "exclude"))
            return true;
    StrList paths = {0};
    add_strings(json_get(target, "sources"), &paths);
    add_strings(json_get(target, "exclude"), &paths);
    return strstr(list_join(paths, " "), "${");
}

static DeclaredNames read_makefile(void)
{
    const char *text = str_or(file_text("GNUmakefile"), str_or(file_text("makefile"), file_text("Makefile")));
    DeclaredNames declared = {.targets = LIST("*"), .varying = LIST("*")};
    const StrList lines = list_split(str_or(text, ""), "\n");
    EACH (line, lines)
        list_extend(&declared.words, list_split(str_copy(*line, strcspn(*line, "#")), " \t\r:;=|"));
    return declared;
}

DeclaredNames declared_read(const Layout *layout)
{
    if (!layout->kind.knows_all_sources)
        return read_makefile();
    const char *path = json_string(json_load(layout_in_state(layout, "folder.json")), "description");
    Document document;
    if (!path || !document_read(path_name(path), path, &document))
        return (DeclaredNames){.targets = LIST("*"), .varying = LIST("*")};
    DeclaredNames declared = {0};
    EACH_MEMBER (target, json_get(document.root, "targets")) {
        StrList outputs = {0};
        add_strings(json_get(target, "outputs"), &outputs);
        EACH (output, outputs)
            ADD(&declared.outputs, path_name(as_pattern(*output)));
        ADD(&declared.targets, as_pattern(target->string));
        if (has_varying_sources(target))
            ADD(&declared.varying, LAST(declared.targets));
        add_strings(target, &declared.words);
    }
    return declared;
}

static bool matches_any(StrList patterns, const char *name)
{
    EACH (pattern, patterns)
        if (glob_matches(*pattern, name))
            return true;
    return false;
}

bool declares_target(const DeclaredNames *declared, const char *name)
{
    return matches_any(declared->targets, name);
}

bool declares_fixed_sources(const DeclaredNames *declared, const char *target)
{
    return declares_target(declared, target) && !matches_any(declared->varying, target);
}

bool declares_file(const DeclaredNames *declared, const char *path)
{
    return matches_any(declared->outputs, path_name(path)) || list_has(declared->words, path) ||
           list_has(declared->words, str_concat("./", path));
}
