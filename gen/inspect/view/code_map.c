#include "inspect/view/code_map.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/token.h"
#include "inspect/diff/kernels.h"
#include "inspect/sass/disassembler.h"

bool code_map_make(const PtxFunction *function, Bytes cubin, CodeMap *map)
{
    const char *text = function->module->text.data;
    const char *digest = NULL;
    const char *copys_digest = NULL;
    Bytes copy;
    *map = (CodeMap){0};
    if (cubin.size)
        digest = function_digest(cubin, function->symbol);
    else if (!function_assemble(function, text, (StrList){0}, &cubin, &digest))
        return false;
    if (!digest)
        return fail("%s has no machine code of its own", demangle(function->symbol)) ||
               hint("without \"rdc\", a device function is part of each kernel that calls it: name one of "
                    "those");
    // ptxas then notes each instruction's line in the PTX.
    const bool has_lines = list_has(function->ptxas->command, "-g");
    if (!function_assemble(function, text, LIST(has_lines ? NULL : "--generate-line-info"), &copy,
                           &copys_digest) ||
        !ptx_lines_read(function, true, &map->ptx))
        return false;
    const bool is_same = str_equal(digest, copys_digest);
    SassListing lines = {0};
    if (!disassemble_function(function->ptxas->toolkit, is_same ? copy : cubin, function->symbol, &lines))
        return false;
    if (!is_same)
        warn(
            "with -lineinfo, ptxas makes other code of %s, so its instructions are shown without their lines",
            demangle(function->symbol));
    map->sass = lines;
    Map by_number = {0};
    EACH (line, map->ptx)
        map_put(&by_number, str_format("%zu", line->number), line);
    EACH (place, map->sass.places)
        PUSH(&map->origins, is_same ? map_get(&by_number, str_format("%zu", place->ptx_line)) : NULL);
    return true;
}

StrList source_text(Map *cache, const char *path)
{
    StrList *lines = map_get(cache, path);
    if (lines)
        return *lines;
    lines = NEW(StrList);
    map_put(cache, path, lines);
    for (Bytes rest = bytes_of(text_from_any_editor(str_or(file_text(path), ""))); rest.size;) {
        const Bytes line = line_next(&rest);
        ADD(lines, str_copy(line.data, line.size - (line.data[line.size - 1] == '\n')));
    }
    return *lines;
}

typedef struct {
    const Workspace *workspace;
    Map sources;
    StrList shown; // the comments of the last place, the outermost first
    Buffer text;
} SourceWriter;

static void add_comments(SourceWriter *writer, const SourcePlace *place, StrList *comments)
{
    if (!place)
        return;
    add_comments(writer, place->caller, comments);
    const StrList lines = source_text(&writer->sources, place->path);
    const char *text = place->line <= lines.count ? str_trim(lines.items[place->line - 1]) : "";
    ADD(comments, str_format("// %*s%s:%zu%s: %s", 2 * (int)comments->count, "",
                             path_local(writer->workspace->start, place->path), place->line,
                             place->caller ? ", inlined" : "", text));
}

// The calls that the last place was inlined into are not repeated.
static void add_line(SourceWriter *writer, const char *line, const SourcePlace *place)
{
    StrList comments = {0};
    add_comments(writer, place, &comments);
    if (comments.count && !list_equal(comments, writer->shown)) {
        size_t first = 0;
        while (first + 1 < comments.count && first < writer->shown.count &&
               str_equal(comments.items[first], writer->shown.items[first]))
            first++;
        buffer_format(&writer->text, "%s\n", list_join(list_tail(comments, first), "\n"));
        writer->shown = comments;
    }
    buffer_format(&writer->text, "%s\n", line);
}

static bool add_ptx(const PtxFunction *function, SourceWriter *writer)
{
    PtxLines lines = {0};
    if (!ptx_lines_read(function, false, &lines) || !ptx_lines_place(function, lines))
        return false;
    EACH (line, lines)
        add_line(writer, line->text, *line->text ? line->place : NULL);
    return true;
}

static bool add_machine_code(const PtxFunction *function, SourceWriter *writer)
{
    CodeMap map;
    if (!code_map_make(function, (Bytes){0}, &map) || !ptx_lines_place(function, map.ptx))
        return false;
    for (size_t i = 0; i < map.sass.lines.count; i++) {
        const PtxLine *origin = map.origins.items[i];
        // ptxas gives what it adds by itself the function's brace. That would only interrupt the source.
        const bool is_added = !origin || (writer->shown.count && str_equal(origin->text, "{"));
        add_line(writer, map.sass.lines.items[i], is_added ? NULL : origin->place);
    }
    return true;
}

static bool add_listing(const OneFunction *found, const Occurrence *occurrence, const PtxasCall *call,
                        bool as_machine_code, StrList *listings)
{
    const Selected *file = &occurrence->file;
    SourceWriter writer = {.workspace = &found->selection.workspace};
    const PtxFunction function = {writer.workspace,      file->unit, file->ptx.path, call, occurrence->module,
                                  occurrence->item->name};
    if (as_machine_code)
        buffer_format(&writer.text, "// %s %s: %s\n", occurrence_label(occurrence), call->arch,
                      ptx_item_title(occurrence->item));
    else if (found->occurrences.count > 1)
        buffer_format(&writer.text, "// %s:%zu\n", occurrence->module->path, occurrence_line(occurrence));
    if (as_machine_code ? !add_machine_code(&function, &writer) : !add_ptx(&function, &writer))
        return false;
    ADD(listings, buffer_text(&writer.text));
    return true;
}

bool listings_with_source(const OneFunction *found, bool as_machine_code, StrList *listings)
{
    if (!found->is_current)
        return fail_quietly();
    EACH (occurrence, found->occurrences) {
        const PtxasCall *last = NULL;
        EACH (call, occurrence->file.unit->ptxas) {
            if (!str_equal(call->ptx, occurrence->file.ptx.path))
                continue;
            last = call;
            if (as_machine_code && !add_listing(found, occurrence, call, true, listings))
                return false;
        }
        if (!as_machine_code && !add_listing(found, occurrence, last, false, listings))
            return false;
    }
    return listings->count ||
           fail("the build makes no machine code of %s", occurrence_label(found->occurrences.items)) ||
           hint("build it for a real architecture, such as \"90\"");
}
