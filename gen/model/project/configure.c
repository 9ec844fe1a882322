#include "model/project/configure.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/sources.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define MACRO_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define NAME_LETTERS MACRO_LETTERS "/.+-"
#define DIRECTIVE "cmakedefine"

typedef struct {
    const Map *values;
    bool is_source;
    StrList unset;           // the names without a value
    const char *first_unset; // in the template
    Buffer text;
} Filler;

// CMake's rule. NULL is a name without a value.
static bool is_true(const char *value)
{
    static const char *const false_words[] = {"", "0", "off", "no", "false", "n", "ignore"};
    if (!value || str_equal(value, "NOTFOUND") || str_ends(value, "-NOTFOUND"))
        return false;
    for (size_t i = 0; i < COUNT(false_words); i++)
        if (strcasecmp(value, false_words[i]) == 0)
            return false;
    return true;
}

// The size of the @NAME@ or ${NAME} at `at`, or 0. Outside a source, a ${NAME} without a value is left for a
// shell or for pkg-config.
static size_t add_value(Filler *filler, const char *at)
{
    const bool has_braces = str_starts(at, "${");
    if (!has_braces && *at != '@')
        return 0;
    const char *start = at + 1 + has_braces;
    const char *name = str_copy(start, strspn(start, NAME_LETTERS));
    const char *end = start + strlen(name);
    const char *value = map_get(filler->values, name);
    if (!*name || *end != (has_braces ? '}' : '@') || (has_braces && !value && !filler->is_source))
        return 0;
    if (!value) {
        list_add_unique(&filler->unset, name);
        filler->first_unset = str_or(filler->first_unset, at);
    }
    buffer_add(&filler->text, str_or(value, ""));
    return (size_t)(end + 1 - at);
}

static void add_filled(Filler *filler, const char *at, const char *end)
{
    while (at < end) {
        const size_t size = add_value(filler, at);
        if (size)
            at += size;
        else
            buffer_add_char(&filler->text, *at++);
    }
}

// The "cmake" of the line's #cmakedefine or #cmakedefine01, or NULL.
static const char *find_directive(const char *line, const char *end)
{
    for (const char *at = line; at < end; at++) {
        if (*at != '#')
            continue;
        const char *word = at + 1 + strspn(at + 1, " \t");
        const char *rest = str_or(str_after(word, DIRECTIVE "01"), str_after(word, DIRECTIVE));
        if (rest && strspn(rest, " \t"))
            return word;
    }
    return NULL;
}

static void add_line(Filler *filler, const char *line, const char *end)
{
    const char *directive = find_directive(line, end);
    if (!directive) {
        add_filled(filler, line, end);
        return;
    }
    const bool is_number = str_starts(directive, DIRECTIVE "01");
    const char *rest = directive + strcspn(directive, " \t");
    const char *start = rest + strspn(rest, " \t");
    const char *name = str_copy(start, strspn(start, MACRO_LETTERS));
    const bool is_on = is_true(map_get(filler->values, name));
    if (!is_on && !is_number) {
        buffer_format(&filler->text, "/* #undef %s */", name);
        return;
    }
    add_filled(filler, line, directive);
    buffer_add(&filler->text, "define");
    add_filled(filler, rest, end);
    if (is_number)
        buffer_format(&filler->text, " %d", is_on);
}

bool configure_text(const char *path, Bytes template, const Map *values, bool is_source, const char **text)
{
    Filler filler = {values, .is_source = is_source};
    const char *line = bytes_without_byte_order_mark(template).data;
    buffer_add_bytes(&filler.text, template.data, (size_t)(line - template.data));
    while (*line) {
        const char *end = line + strcspn(line, "\r\n");
        add_line(&filler, line, end);
        buffer_add_char(&filler.text, '\n');
        line = str_or(str_after(end, "\r\n"), end + (*end != '\0'));
    }
    *text = buffer_text(&filler.text);
    return !filler.unset.count || fail("\"values\" has no \"%s\"", list_join(filler.unset, "\", \"")) ||
           hint("give each name a value: \"\" leaves the place empty, and \"@NAME@\" or \"$${NAME}\" keeps "
                "it") ||
           fail_place((Place){path, template, (size_t)(filler.first_unset - template.data)});
}

static bool template_path(Scope *scope, const Target *target, const char **path)
{
    const cJSON *value = json_get(target->origin, "template");
    if (!value)
        return fail_at(scope->document, target->origin, "target \"%s\" needs \"template\"", target->name) ||
               hint("name the file to fill in, as in \"template\": \"config.h.in\"");
    if (!expand_string(scope, value, path))
        return false;
    *path = part_path(scope->part, *path);
    return true;
}

bool configure_standard_output(Scope *scope, const Target *target, const char **name)
{
    if (!template_path(scope, target, name))
        return false;
    *name = str_ends(*name, ".in") ? path_stem(*name) : path_name(*name);
    return true;
}

static bool read_values(Scope *scope, const Target *target, Map *values)
{
    EACH (block, target->blocks) {
        EACH_MEMBER (member, json_get(*block, "values")) {
            const char *name = member->string;
            const char *value = NULL;
            if (!*name || name[strspn(name, NAME_LETTERS)])
                return fail("\"%s\" cannot name a value", name) ||
                       hint("write the name as it stands between the two @, in letters, digits and _") ||
                       fail_place(document_key_place(scope->document, member));
            if (!expand_text(scope, member, &value))
                return false;
            map_put(values, name, value);
        }
    }
    return true;
}

static bool load_template(Scope *scope, const Project *project, const char *path, Bytes *template)
{
    const Target *maker = map_get(&project->producers, path);
    if (maker)
        return fail("the template %s is an output of target \"%s\"", path, maker->name) ||
               hint("a template is read before the build, so it must be a source, and not its own output");
    glob_watch(path, &scope->watched);
    if (!file_info(path).is_regular)
        return fail("there is no file %s", path) || hint("paths start at the description's folder");
    if (!file_load(path, template))
        return false;
    return strlen(template->data) == template->size || fail("%s holds a NUL, as UTF-16 text does", path) ||
           hint("save it as UTF-8");
}

bool configure_read(Scope *scope, const Project *project, Target *target)
{
    const char *path = "";
    Bytes template = {0};
    Map values = {0};
    if (!template_path(scope, target, &path) || !read_values(scope, target, &values))
        return false;
    if (!load_template(scope, project, path, &template))
        return document_blame(scope->document, json_get(target->origin, "template"));
    const char *output = target->outputs.items[0];
    const char *text = "";
    if (!configure_text(path, template, &values,
                        source_is_header(output) || source_language(output) != LANGUAGE_UNSET, &text))
        return false;
    target->configured = (ConfiguredFile){text, access(path, X_OK) == 0};
    return true;
}
