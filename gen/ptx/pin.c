#include "ptx/pin.h"

#include "binary/demangle.h"
#include "ptx/token.h"

#include <string.h>

#define MARK "// cuninja-"
#define FORMAT "1"

const char *pin_text(const Pin *pin)
{
    Buffer text = {0};
    buffer_format(&text, MARK "pin " FORMAT "\n" MARK "toolkit %s\n" MARK "options %s\n" MARK "module %s\n",
                  pin->toolkit, pin->options, pin->module_id);
    EACH (change, pin->changes)
        buffer_format(&text, "\n" MARK "about %s\n" MARK "%s %s %s\n%s", change->title,
                      change->item ? "change" : "remove", change->base, change->key,
                      item_for_reading(change->module, change->item, change->comment));
    buffer_add(&text, "\n" MARK "end\n");
    return buffer_text(&text);
}

static bool refuse(const char *path, const char *text, const char *at)
{
    hint("mend it, get it back from version control, or remove it with `cuninja ptx unpin`");
    return fail_place((Place){path, bytes_of(text), (size_t)(at - text)});
}

// `heading` is "FINGERPRINT KEY".
static bool read_change(const char *path, const char *heading, const char *body, bool removed, Change *change)
{
    const size_t size = strcspn(heading, " ");
    *change = (Change){
        .base = str_copy(heading, size), .key = str_trim(heading + size), .module = ptx_parse(path, body)};
    if (!change->module)
        return fail("the braces of this change do not pair up");
    Buffer comment = {0};
    size_t count = 0;
    EACH (item, change->module->items) {
        Bytes lead = item->lead;
        for (Bytes token = token_next_any(&lead); token.size; token = token_next_any(&lead))
            buffer_format(&comment, "%.*s\n", (int)token.size, token.data);
        const bool is_bystander =
            item->is_generated || (item->kind == ITEM_END && !str_equal(change->key, item->key));
        if (!is_bystander) {
            count++;
            change->item = item;
        }
    }
    change->comment = buffer_text(&comment);
    if (removed) {
        const char *name = strrchr(change->key, ' ');
        change->title = demangle(name ? name + 1 : change->key);
        return count == 0 || fail("the PTX under this line must be empty");
    }
    const bool matches =
        count == 1 && (change->item->kind == ITEM_OTHER || str_starts(change->key, change->item->key));
    if (!matches)
        return fail("the PTX under this line must be the %s, and no more", change->key);
    change->title = ptx_item_title(change->item);
    return true;
}

bool pin_parse(const char *path, const char *text, const char *module_id, Pin *pin)
{
    text = text_from_any_editor(text);
    *pin = (Pin){"unknown", "{}", module_id, {0}};
    const char *format = str_after(text, MARK "pin ");
    if (!format)
        return fail("this is no pin: it does not start with \"" MARK "pin\"") || refuse(path, text, text);
    if (!str_equal(str_trim(str_copy(format, strcspn(format, "\n"))), FORMAT))
        return fail("this pin's format is newer than this cuninja, which reads format " FORMAT) ||
               hint("upgrade cuninja") || fail_place((Place){path, bytes_of(text), (size_t)(format - text)});
    const char *conflict = strstr(text, "\n<<<<<<< ");
    if (conflict)
        return fail("this pin holds a merge conflict") || refuse(path, text, conflict + 1);
    const char *pinned_id = "";
    for (const char *line = strstr(text, "\n" MARK), *next = NULL; line; line = next) {
        const char *word = line + strlen("\n" MARK);
        const char *body = word + strcspn(word, "\n");
        const char *kind = str_copy(word, strcspn(word, " \n"));
        const char *value =
            str_replace(str_trim(str_copy(word + strlen(kind), (size_t)(body - word) - strlen(kind))),
                        pinned_id, module_id);
        next = strstr(body, "\n" MARK);
        if (next)
            body = str_copy(body, (size_t)(next - body));
        body = str_replace(body, pinned_id, module_id);
        if (str_among(kind, "change remove")) {
            Change change;
            if (!read_change(path, value, body, str_equal(kind, "remove"), &change))
                return refuse(path, text, line + 1);
            PUSH(&pin->changes, change);
            continue;
        }
        Bytes rest = bytes_of(body);
        if (!str_among(kind, "toolkit options module about end") || token_next(&rest).size ||
            (next && str_equal(kind, "end")))
            return fail("this line, or the text under it, belongs to no change") ||
                   refuse(path, text, line + 1);
        if (str_equal(kind, "end"))
            return true;
        if (str_equal(kind, "toolkit"))
            pin->toolkit = value;
        else if (str_equal(kind, "options"))
            pin->options = value;
        else if (str_equal(kind, "module"))
            pinned_id = value;
    }
    return fail("this pin is cut short: it lacks its \"" MARK "end\" line") ||
           refuse(path, text, text + strlen(text));
}
