// The output of a "ptx" target looks editable, but is only a copy of the editable file.
#include "base/exchange.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/layout.h"
#include "base/path.h"
#include "base/shell.h"
#include "edits/guard/guard.h"
#include "edits/guard/store.h"
#include "formats/ptx/module.h"
#include "formats/ptx/scan.h"

// The hashes of what the build may have left there. They outlast a failed step, as its record does not.
static const char *hashes_path(const Layout *layout, const char *output)
{
    return str_format("%s/edits/%s.written", layout->state, layout_step_id(layout, output));
}

// As a full disk or a crash leaves it: no PTX at all, or cut off in the middle of an item.
static bool is_damaged(const char *output, const char *text, Bytes content)
{
    if (!ptx_has_version(text))
        return true;
    return bytes_start(content, text) && (!str_ends(text, "\n") || !ptx_parse(output, text));
}

static bool refuse_edit(const Layout *layout, const char *output, const char *editable)
{
    const char *from = path_join(layout->root, output);
    return fail("%s was changed by hand, but it is an output: the file to edit is %s", output, editable) ||
           hint("make it that file:  %s", shell_join(LIST("mv", from, path_join(layout->root, editable)))) ||
           hint("or drop the change (a copy is kept):  %s", shell_join(LIST("rm", from)));
}

static bool note_written(const Layout *layout, const char *output, StrList hashes)
{
    return file_update_lines(hashes_path(layout, output), hashes);
}

static bool check_replaceable(const Layout *layout, const char *output, const char *editable, Bytes found,
                              Bytes content, StrList written)
{
    if (!found.size || list_has(written, hash_bytes(found)))
        return true;
    if (!store_save_copy(&(EditStore){.layout = layout, .path = output}, found.data))
        return false;
    return !written.count || is_damaged(output, found.data, content) || refuse_edit(layout, output, editable);
}

bool ptx_output_write(const Layout *layout, const char *output, const char *editable, Bytes content,
                      const char *recorded)
{
    const char *hash = hash_bytes(content);
    Bytes found;
    if (!file_read(output, &found))
        found = bytes_of("");
    if (bytes_equal(found, content))
        return note_written(layout, output, LIST(hash));
    StrList written = file_lines(hashes_path(layout, output));
    ADD(&written, recorded);
    if (!check_replaceable(layout, output, editable, found, content, written) ||
        !note_written(layout, output, LIST(hash, hash_bytes(found))) ||
        !file_write(layout_temporary(output), content))
        return false;
    const ExchangeResult result = file_exchange_if_holds(layout_temporary(output), output, found);
    if (result == EXCHANGE_OVERTAKEN)
        return refuse_edit(layout, output, editable);
    return result == EXCHANGE_DONE && note_written(layout, output, LIST(hash));
}
