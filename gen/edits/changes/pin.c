#include "edits/changes/pin.h"

#include "base/arena.h"
#include "base/hash.h"
#include "edits/changes/pin_sections.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <string.h>

static void add_heading(Buffer *text, const char *kind, const char *value)
{
    if (value)
        buffer_format(text, PIN_MARK "%s %s\n", kind, value);
}

static void add_base(Buffer *text, const Pin *pin)
{
    Map seen = {0};
    buffer_add(text, "\n" PIN_MARK "base\n");
    EACH (change, pin->changes) {
        const PtxItem *old = change_old_item(change);
        if (!old)
            continue;
        const PtxItems data = generated_data(change->old, old);
        EACH (variable, data)
            if (map_add(&seen, (*variable)->name))
                buffer_format(text, "%.*s\n", (int)(*variable)->text.size, (*variable)->text.data);
        add_without_debug_lines(text, old->text);
        buffer_add_char(text, '\n');
    }
}

const char *pin_text(const Pin *pin)
{
    Buffer text = {0};
    add_heading(&text, "pin", "3");
    EACH (comment, pin->comments)
        buffer_format(&text, "%s\n", *comment);
    add_heading(&text, "about", changes_find(pin->changes, pin->key)->title);
    pin_notes_write(&text, &pin->notes);
    add_heading(&text, "for", pin->key);
    add_heading(&text, "toolkit", pin->toolkit);
    EACH (flags, pin->flags)
        add_heading(&text, "flags", *flags);
    add_heading(&text, "input", pin->input);
    add_heading(&text, "target", pin->target);
    add_heading(&text, "variant", pin->variant);
    EACH (dependency, pin->dependencies)
        add_heading(&text, "rests-on", str_format("%s %s", dependency->digest, dependency->key));
    EACH (change, pin->changes) {
        buffer_add_char(&text, '\n');
        add_heading(&text, change->item ? "change" : "remove", change->key);
        buffer_add(&text, item_for_reading(change->module, change->item, change->comment));
    }
    add_base(&text, pin);
    buffer_add(&text, "\n" PIN_MARK "end\n");
    return with_module_id(buffer_text(&text), NEUTRAL_MODULE_ID);
}

// Reads a section "change" or "remove".
static bool pin_read_change(const PinSection *section, const char *key, Change *change)
{
    *change = (Change){.key = key, .module = ptx_parse(section->place.file, section->body)};
    if (!change->module)
        return fail("the braces of this change do not pair up") || pin_refuse(section->place);
    Buffer comment = {0};
    size_t count = 0;
    EACH (item, change->module->items) {
        Bytes lead = item->lead;
        for (Bytes token = token_next_any(&lead); token.size; token = token_next_any(&lead))
            buffer_format(&comment, "%.*s\n", (int)token.size, token.data);
        const bool is_bystander =
            item->is_generated || (item->kind == ITEM_END && !str_equal(key, item->key));
        if (!is_bystander) {
            count++;
            change->item = item;
        }
    }
    change->comment = buffer_text(&comment);
    if (str_equal(section->kind, "remove")) {
        change->title = demangle(key_symbol(key));
        return count == 0 || fail("the PTX under this line must be empty") || pin_refuse(section->place);
    }
    const bool matches =
        count == 1 && (change->item->kind == ITEM_OTHER || str_starts(key, change->item->key));
    if (!matches)
        return fail("the PTX under this line must be the %s, and no more", key) || pin_refuse(section->place);
    change->title = ptx_item_title(change->item);
    return true;
}

static void add_comments(Bytes text, Pin *pin)
{
    for (Bytes token = token_next_any(&text); token.size; token = token_next_any(&text))
        if (token_is_comment(token))
            ADD(&pin->comments, str_trim(str_copy(token.data, token.size)));
}

// For any other section, under which only comments may stand.
static bool pin_read_heading(const PinSection *section, const char *known_kinds, Pin *pin)
{
    Bytes rest = bytes_of(section->body);
    add_comments(rest, pin);
    return (str_among(section->kind, known_kinds) && !token_next(&rest).size) ||
           fail("this line, or the text under it, belongs to no change") || pin_refuse(section->place);
}

static bool read_heading(PinSection *section, Pin *pin)
{
    const char *value = section->value;
    const size_t first_word = strcspn(value, " ");
    if (str_equal(section->kind, "for"))
        pin->key = value;
    else if (str_equal(section->kind, "toolkit"))
        pin->toolkit = value;
    else if (str_equal(section->kind, "flags"))
        ADD(&pin->flags, value);
    else if (str_equal(section->kind, "input"))
        pin->input = value;
    else if (str_equal(section->kind, "target"))
        pin->target = value;
    else if (str_equal(section->kind, "variant"))
        pin->variant = value;
    else if (str_equal(section->kind, "rests-on"))
        PUSH(&pin->dependencies, {str_trim(value + first_word), str_copy(value, first_word)});
    return pin_notes_read(section, &pin->notes) &&
           pin_read_heading(
               section, "pin about for toolkit flags input target variant rests-on end " PIN_NOTE_KINDS, pin);
}

static bool read_sections(PinSections sections, Place start, Pin *pin)
{
    const PtxModule *base = NULL;
    EACH (section, sections) {
        if (str_among(section->kind, "change remove")) {
            Change change;
            if (!pin_read_change(section, section->value, &change))
                return false;
            change.pin = pin;
            changes_add(&pin->changes, &change);
        } else if (str_equal(section->kind, "base")) {
            base = ptx_parse(pin->path, section->body);
            if (!base)
                return fail("the braces of this base do not pair up") || pin_refuse(section->place);
            EACH (item, base->items)
                add_comments(item->lead, pin);
        } else if (!read_heading(section, pin)) {
            return false;
        }
    }
    if (!base || !pin->flags.count || !pin->key || !changes_find(pin->changes, pin->key))
        return fail("this pin lacks its base, its flags, or the change that its \"" PIN_MARK
                    "for\" line names") ||
               pin_refuse(start);
    EACH (change, pin->changes)
        change->old = base;
    return true;
}

// `start` is its first line.
static bool split(const char *text, const char *start, const Pin *pin, PinSections *sections)
{
    for (const char *line = start; line;) {
        const char *word = line + strlen(PIN_MARK);
        const char *body = word + strcspn(word, "\n");
        const char *kind = str_copy(word, strcspn(word, " \n"));
        const char *value = str_trim(str_copy(word + strlen(kind), (size_t)(body - word) - strlen(kind)));
        const char *next = strstr(body, "\n" PIN_MARK);
        if (next)
            body = str_copy(body, (size_t)(next - body));
        const Place place = {pin->path, bytes_of(text), (size_t)(line - text)};
        if ((str_equal(kind, "end") && next) || (str_equal(kind, "pin") && line != start))
            return fail("this line, or the text under it, belongs to no change") || pin_refuse(place);
        PUSH(sections,
             {kind, with_module_id(value, pin->module_id), with_module_id(body, pin->module_id), place});
        line = next ? next + 1 : NULL;
    }
    return str_equal(LAST(*sections).kind, "end") ||
           fail("this pin is cut short: it lacks its \"" PIN_MARK "end\" line") ||
           pin_refuse((Place){pin->path, bytes_of(text), strlen(text)});
}

// Only comments, such as a licence, may come before it.
static const char *first_line(const char *text, Pin *pin)
{
    Bytes rest = bytes_of(text);
    for (Bytes token = token_next_any(&rest); token.size && token_is_comment(token);
         token = token_next_any(&rest)) {
        if (bytes_start(token, PIN_MARK "pin "))
            return token.data;
        add_comments(token, pin);
    }
    return NULL;
}

// In format 1, each change's line is "FINGERPRINT KEY".
static bool read_format_1_change(const PinSection *section, Pin *pin)
{
    const size_t size = strcspn(section->value, " ");
    Change change;
    if (!pin_read_change(section, str_trim(section->value + size), &change))
        return false;
    change.fingerprint = str_copy(section->value, size);
    change.pin = pin;
    changes_add(&pin->changes, &change);
    return true;
}

// Gives one Pin for the whole file, without a key.
static bool read_format_1(PinSections sections, Pin *pin)
{
    pin->options = "{}";
    pin->shares_file = true;
    EACH (section, sections) {
        if (str_among(section->kind, "change remove")) {
            if (!read_format_1_change(section, pin))
                return false;
        } else if (!pin_read_heading(section, "pin toolkit options module about end", pin)) {
            return false;
        }
        if (str_equal(section->kind, "toolkit"))
            pin->toolkit = section->value;
        if (str_equal(section->kind, "options"))
            pin->options = section->value;
        if (str_equal(section->kind, "module"))
            pin->written_id = module_id_in(section->place.text.data + section->place.offset);
    }
    return true;
}

static bool read_pin(const char *text, Pin *pin)
{
    const Place start = {pin->path, bytes_of(text), 0};
    const char *conflict = conflict_marker(start.text);
    if (conflict)
        return fail("this pin holds a merge conflict") ||
               pin_refuse((Place){pin->path, start.text, (size_t)(conflict - text)});
    const char *line = first_line(text, pin);
    if (!line)
        return fail("this is no pin: it does not start with \"" PIN_MARK "pin\"") || pin_refuse(start);
    const char *format = line + strlen(PIN_MARK "pin ");
    const char *number = str_trim(str_copy(format, strcspn(format, "\n")));
    if (!str_among(number, "1 2 3"))
        return fail("this pin's format is newer than this cuninja, which reads formats 1 to 3") ||
               hint("upgrade cuninja") || fail_place((Place){pin->path, start.text, (size_t)(format - text)});
    PinSections sections = {0};
    if (!split(text, line, pin, &sections))
        return false;
    if (str_equal(number, "1"))
        return read_format_1(sections, pin);
    // Format 3 only adds lines to format 2.
    return read_sections(sections, start, pin);
}

const Pin *pin_parse(const char *path, const char *text, const char *module_id)
{
    Pin *pin = NEW(Pin);
    *pin = (Pin){path, .toolkit = "unknown", .module_id = module_id};
    return read_pin(text_from_any_editor(text), pin) ? pin : NULL;
}

Changes pin_subjects(const Pin *pin)
{
    if (!pin->key)
        return pin->changes;
    Changes subjects = {0};
    changes_add(&subjects, changes_find(pin->changes, pin->key));
    return subjects;
}

bool pin_is_for_all_targets(const Pin *pin)
{
    return !pin->target && !pin->shares_file;
}

const char *pin_base_digest(const Pin *pin)
{
    const Change *subject = changes_find(pin->changes, pin->key);
    StrList parts = LIST(pin->key, item_digest(subject->old, change_old_item(subject)));
    EACH (dependency, pin->dependencies)
        ADD(&parts, dependency->digest);
    return hash_name(with_module_id(list_join(parts, " "), NEUTRAL_MODULE_ID));
}

const char *pin_code_digest(const Pin *pin)
{
    enum { DIGITS = 12 };
    StrList parts = LIST(pin_base_digest(pin));
    EACH (change, pin->changes)
        ADD(&parts, item_digest(change->module, change->item));
    return str_copy(hash_list(parts), DIGITS);
}

bool pin_has_gain(const Pin *pin)
{
    return pin->notes.gain.speedup > 0 && str_equal(pin->notes.gain.code, pin_code_digest(pin));
}

bool pin_is_for(const Pin *pin, const Unit *unit)
{
    return !pin->target ||
           (str_equal(pin->target, unit_pin_target(unit)) && str_equal(pin->variant, unit->variant));
}
