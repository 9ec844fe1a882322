#include "inspect/view/source_lines.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/changes/dependencies.h"
#include "edits/guard/assemble.h"
#include "formats/ptx/token.h"
#include "inspect/diff/kernels.h"
#include "inspect/sides/cubins.h"
#include "run/folder/generate.h"
#include "workspace/difference.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const PtxItem *function_in(const PtxModule *module, const char *symbol)
{
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION && str_equal(item->name, symbol))
            return item;
    return NULL;
}

static PtxItems functions_of(const PtxModule *module, const char *symbol, bool with_callees)
{
    const PtxItem *own = function_in(module, symbol);
    PtxItems reached = {0};
    PtxItems functions = {0};
    if (!own)
        return functions;
    PUSH(&functions, own);
    if (with_callees)
        items_reach(module, own, &(Map){0}, &reached);
    EACH (item, module->items)
        EACH (other, reached)
            if (item != own && item == *other && item->kind == ITEM_FUNCTION)
                PUSH(&functions, item);
    return functions;
}

// The paths of the ".file" directives, by their numbers.
static Map file_paths(const PtxModule *module, const char *root)
{
    Map paths = {0};
    for (const char *at = strstr(module->text.data, "\t.file"); at; at = strstr(at + 1, "\t.file")) {
        Bytes rest = {at + strlen("\t.file"), strcspn(at, "\n") - strlen("\t.file")};
        const Bytes number = token_next(&rest);
        const Bytes name = token_next(&rest);
        if (name.size > 2 && *name.data == '"')
            map_put(&paths, str_copy(number.data, number.size),
                    path_join(root, str_replace(str_copy(name.data + 1, name.size - 2), "\\\"", "\"")));
    }
    return paths;
}

// ".loc 1 10 3, function_name $L__info_string1, inlined_at 1 15 5". That names an earlier .loc.
static const SourcePlace *read_place(const char *line, const Map *paths, Map *known)
{
    const StrList words = list_split(line, " \t,");
    const size_t inlined = list_find(words, "inlined_at");
    if (words.count < 4)
        return NULL;
    SourcePlace *place = NEW(SourcePlace);
    *place = (SourcePlace){map_get(paths, words.items[1]), .line = strtoul(words.items[2], NULL, 10)};
    if (inlined + 3 < words.count) {
        const char *const *at = words.items + inlined + 1;
        place->caller = map_get(known, list_join(list_from(at, 3), " "));
        if (!place->caller)
            place->caller = read_place(str_format(".loc %s %s %s", at[0], at[1], at[2]), paths, known);
    }
    const SourcePlace *result = place->path && place->line ? place : place->caller;
    map_put(known, list_join(list_from(words.items + 1, 3), " "), result);
    return result;
}

static void add_lines(const PtxModule *module, const PtxItem *item, const Map *paths, PtxLines *lines)
{
    size_t number = 1;
    for (const char *c = module->text.data; c < item->text.data; c++)
        number += *c == '\n';
    const size_t first = lines->count;
    Map known = {0};
    const SourcePlace *place = NULL;
    for (Bytes rest = item->text; rest.size; number++) {
        const Bytes line = line_next(&rest);
        const Bytes trimmed = line_trim(line);
        if (!line_is_debug(line)) {
            const size_t size = trimmed.size ? (size_t)(trimmed.data - line.data) + trimmed.size : 0;
            PUSH(lines, {number, str_copy(line.data, size), .place = place});
        } else if (bytes_start(trimmed, ".loc")) {
            const bool is_first = !known.count;
            place = read_place(str_copy(trimmed.data, trimmed.size), paths, &known);
            // The first is the function's own line, and follows its head.
            for (size_t i = first; is_first && i < lines->count; i++)
                lines->items[i].place = place;
        }
    }
}

static PtxLines lines_in(const PtxModule *module, const char *symbol, bool with_callees, const Map *paths)
{
    PtxLines lines = {0};
    const PtxItems functions = functions_of(module, symbol, with_callees);
    EACH (item, functions)
        add_lines(module, *item, paths, &lines);
    return lines;
}

// With `ignores_numbers`, those of registers and labels do not count.
static const char *comparable(PtxLines lines, bool ignores_numbers)
{
    Buffer text = {0};
    EACH (line, lines) {
        bool is_in_name = false;
        for (const char *c = line->text; *c; c++) {
            is_in_name = *c == '%' || *c == '$' || (is_in_name && (isalnum((unsigned char)*c) || *c == '_'));
            if (!isspace((unsigned char)*c) && !(ignores_numbers && is_in_name && isdigit((unsigned char)*c)))
                buffer_add_char(&text, *c);
        }
        buffer_add_char(&text, '\n');
    }
    return buffer_text(&text);
}

static bool align(PtxLines old, PtxLines new, bool ignores_numbers, const char **alignment)
{
    const char *before = comparable(old, ignores_numbers);
    const char *after = comparable(new, ignores_numbers);
    if (!str_equal(before, after))
        return difference_align(before, after, alignment);
    *alignment = memset(arena_alloc(new.count + 1), '=', new.count);
    return true;
}

static const PtxModule *compiled_module(const PtxFunction *function)
{
    const Layout *layout = &function->workspace->folder.layout;
    FOLDER_VISIT(visit, layout->root);
    if (!visit.is_inside)
        return NULL;
    Editable editable;
    const bool ok = editable_open(layout, function->editable, false, &editable);
    store_close(&editable.store);
    return ok ? ptx_parse(function->editable, str_or(editable.compiled, "")) : NULL;
}

bool ptx_lines_read(const PtxFunction *function, bool with_callees, PtxLines *lines)
{
    const PtxModule *compiled = compiled_module(function);
    const char *alignment = NULL;
    *lines = lines_in(function->module, function->symbol, with_callees, &(Map){0});
    if (!compiled ||
        !align(lines_in(compiled, function->symbol, with_callees, &(Map){0}), *lines, false, &alignment))
        return false;
    EACH (line, *lines) {
        alignment += strspn(alignment, "-");
        line->is_edited = *alignment++ == '+' && *line->text;
    }
    return true;
}

bool function_assemble(const PtxFunction *function, const char *text, StrList more_flags, Bytes *cubin,
                       const char **digest)
{
    StrList command = list_copy(function->ptxas->command);
    EACH (flag, more_flags)
        list_add_unique(&command, *flag);
    // The other kernels of a whole program have no bearing on this one's code, and may take long.
    if (!function->unit->relocatable && function_in(function->module, function->symbol)->is_kernel)
        ADD(&command, "--entry", function->symbol);
    const Assembled assembled = assemble_text(command, text);
    if (!assembled.cubin.size)
        return fail("ptxas refuses the code of %s:\n%s", unit_label(function->unit),
                    str_trim(assembled.messages));
    *cubin = assembled.cubin;
    *digest = function_digest(*cubin, function->symbol);
    return true;
}

// A description's manifest has it only where there are pins.
static bool find_cicc_call(const PtxFunction *function, CiccCall *call)
{
    const char *arch = unit_arch_of(function->unit, function->editable);
    const CiccCall *found = unit_cicc_call(function->unit, arch);
    Units units = {0};
    if (!found && function->workspace->folder.layout.kind.has_rules &&
        !generate_units(&function->workspace->folder, &units))
        return false;
    EACH (unit, units)
        if (str_equal(unit_identity(unit), unit_identity(function->unit)))
            found = unit_cicc_call(unit, arch);
    if (found)
        *call = *found;
    return found || fail("it is not known how %s is compiled", unit_label(function->unit)) ||
           hint("build it again");
}

static bool run_tool(const PtxFunction *function, StrList argv)
{
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return !result.status ||
           fail("cannot compile %s with -lineinfo:\n%s", unit_label(function->unit), str_trim(result.output));
}

// The copy is kept, behind a line with the key of what it was made from.
static bool compile_copy_in(const char *folder, const PtxFunction *function, const char **text)
{
    const Layout *layout = &function->workspace->folder.layout;
    CiccCall own = {0};
    if (!find_cicc_call(function, &own))
        return false;
    CiccCall call = cicc_call_into(own, folder);
    ADD(&call.command, "-generate-line-info");
    if (!run_tool(function, call.preprocess))
        return false;
    const char *kept =
        layout_in_state(layout, str_concat("sides/lines-", layout_step_id(layout, function->editable)));
    const char *key = str_format("// %s\n", hash_list(LIST(hash_list(own.command), function->unit->module_id,
                                                           files_fingerprint(list_from(own.command.items, 1)),
                                                           hash_file(argv_value(call.preprocess, "-o")))));
    *text = str_after(str_or(file_text(kept), ""), key);
    if (*text)
        return true;
    if (!file_write(path_join(folder, MODULE_ID_NAME), bytes_of(function->unit->module_id)) ||
        !run_tool(function, cicc_call_command(&call)))
        return false;
    *text = str_or(file_text(argv_value(call.command, "-o")), "");
    return file_replace(kept, bytes_of(str_concat(key, *text)));
}

static const PtxModule *compile_copy(const PtxFunction *function)
{
    FOLDER_VISIT(visit, function->workspace->folder.layout.root);
    const char *folder = visit.is_inside ? folder_make_temporary() : NULL;
    const char *text = NULL;
    const bool ok = folder && compile_copy_in(folder, function, &text);
    if (folder)
        folder_remove(folder);
    return ok ? ptx_parse(function->editable, text) : NULL;
}

static const char *instructions_of(const PtxModule *module, const char *symbol)
{
    return list_join(list_split(comparable(lines_in(module, symbol, true, &(Map){0}), false), "\n"), "\n");
}

static bool check_same_code(const PtxFunction *function, const PtxModule *compiled, const PtxModule *copy)
{
    if (str_equal(instructions_of(compiled, function->symbol), instructions_of(copy, function->symbol)))
        return true;
    Bytes cubin;
    const char *own = NULL;
    const char *other = NULL;
    const bool can_compare =
        function->ptxas && function_in(compiled, function->symbol) && function_in(copy, function->symbol);
    if (can_compare &&
        (!function_assemble(function, compiled->text.data, (StrList){0}, &cubin, &own) ||
         !function_assemble(function, copy->text.data, LIST("--generate-line-info"), &cubin, &other)))
        return false;
    return (own && str_equal(own, other)) ||
           fail("with -lineinfo, %s compiles to other code, so those source lines would not be your build's",
                unit_label(function->unit)) ||
           hint("add -lineinfo to the build's own flags");
}

bool ptx_lines_place(const PtxFunction *function, PtxLines lines)
{
    const char *root = function->workspace->folder.layout.root;
    const PtxModule *compiled = compiled_module(function);
    if (!compiled)
        return false;
    const PtxModule *reference = file_paths(compiled, root).count ? compiled : compile_copy(function);
    if (!reference || (reference != compiled && !check_same_code(function, compiled, reference)))
        return false;
    const Map paths = file_paths(reference, root);
    const PtxLines placed = lines_in(reference, function->symbol, true, &paths);
    const char *alignment = NULL;
    if (!align(placed, lines, true, &alignment))
        return false;
    // An edited line gets the place of the one that it replaces or follows.
    size_t next = 0;
    const SourcePlace *place = NULL;
    EACH (line, lines) {
        for (; *alignment == '-' && next < placed.count; alignment++)
            place = placed.items[next++].place;
        if (*alignment++ == '=' && next < placed.count)
            place = placed.items[next++].place;
        line->place = place;
    }
    return true;
}
