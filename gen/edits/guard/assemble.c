#include "edits/guard/assemble.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/changes/change.h"
#include "edits/changes/extract.h"
#include "formats/ptx/token.h"
#include "model/toolchain/names.h"

#include <stdlib.h>
#include <string.h>

// The texts come without debug information.
#define DEBUG_FLAGS "-g --device-debug -lineinfo --generate-line-info"

Commands ptxas_commands(const Unit *unit, const char *path)
{
    Commands commands = {0};
    EACH (call, unit->ptxas) {
        if (!str_equal(call->ptx, path))
            continue;
        PUSH(&commands, {0});
        EACH (word, call->command)
            if (!str_among(*word, DEBUG_FLAGS))
                ADD(&LAST(commands), *word);
    }
    if (!commands.count && unit->spare_ptxas) {
        const char *arch = str_concat("-arch=sm_", arch_number(unit_arch_of(unit, path)));
        PUSH(&commands, LIST(unit->spare_ptxas, arch, "-c"));
    }
    return commands;
}

Assembled assemble_text(StrList command, const char *text)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return (Assembled){.messages = error_text()};
    const char *input = path_join(folder, "k.ptx");
    const char *output = path_join(folder, "k.cubin");
    StrList argv = list_copy(command);
    ADD(&argv, input, "-o", output);
    Assembled assembled = {.messages = ""};
    if (file_write(input, bytes_of(with_ascii_comments(text)))) {
        const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
        assembled.messages = str_replace(result.output, str_concat(input, ", "), "");
        if (!result.status)
            (void)file_read(output, &assembled.cubin);
    }
    folder_remove(folder);
    return assembled;
}

static bool names_any(const PtxModule *module, const PtxItem *item, Changes changes)
{
    const PtxItems named = items_named_by(module, item);
    EACH (other, named)
        if (changes_find(changes, (*other)->key))
            return true;
    return false;
}

// The changed items, and those that use them. `compiled` still has the items that were removed.
static const char *affected_part(const PtxModule *module, const PtxModule *compiled, Changes changes)
{
    Changes shared = {0};
    EACH (change, changes)
        if (!change_is_kernel(change))
            changes_add(&shared, change);
    PtxItems roots = {0};
    EACH (item, module->items) {
        const PtxItem *old = ptx_find(compiled, item->key);
        if (changes_find(changes, item->key) || (shared.count && old && names_any(compiled, old, shared)))
            PUSH(&roots, item);
    }
    return ptx_extract(module, roots, true);
}

static bool blame_line(const char *path, const char *text, const char *messages)
{
    const char *mention = strstr(messages, "line ");
    if (!mention)
        return false;
    Bytes rest = bytes_of(text);
    for (size_t line = strtoul(mention + strlen("line "), NULL, 10); line > 1; line--)
        line_next(&rest);
    return fail_place((Place){path, bytes_of(text), (size_t)(rest.data - text) + strspn(rest.data, " \t")});
}

bool check_assembles(const Editable *editable, const Merged *merged, Changes changes)
{
    const PtxModule *compiled = merged->compiled;
    const char *path = editable->store.path;
    const PtxModule *result = ptx_parse(path, merged_text(merged, changes));
    if (!result)
        return false;
    const char *part = affected_part(result, compiled, changes);
    const Commands commands = ptxas_commands(&editable->unit, path);
    EACH (command, commands) {
        const Assembled assembled = assemble_text(*command, part);
        // ptxas refuses some sound PTX, such as OptiX's, so the compiler's own must pass for the check to
        // count.
        if (assembled.cubin.size ||
            !assemble_text(*command, affected_part(compiled, compiled, changes)).cubin.size)
            continue;
        return fail("nothing was pinned in %s, since ptxas refuses the result:\n%s", editable_label(editable),
                    str_trim(assembled.messages)) ||
               hint("mend the PTX, and try again") || blame_line(path, result->text.data, assembled.messages);
    }
    return true;
}
