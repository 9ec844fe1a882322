#include "ptx/pin_sections.h"

#include <string.h>

// Only for what is left of such a pin once the rest has become format 2.
const char *pin_text_format_1(const Pin *pin)
{
    Buffer text = {0};
    buffer_format(&text,
                  PIN_MARK "pin 1\n" PIN_MARK "toolkit %s\n" PIN_MARK "options %s\n" PIN_MARK "module %s\n",
                  pin->toolkit, pin->options, pin->module_id);
    EACH (change, pin->changes)
        buffer_format(&text, "\n" PIN_MARK "about %s\n" PIN_MARK "%s %s %s\n%s", change->title,
                      change->item ? "change" : "remove", change->fingerprint, change->key,
                      item_for_reading(change->module, change->item, change->comment));
    buffer_add(&text, "\n" PIN_MARK "end\n");
    return buffer_text(&text);
}

// Each change's line is "FINGERPRINT KEY".
static bool read_change(const PinSection *section, Pin *pin)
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

bool pin_read_format_1(PinSections sections, Pin *pin)
{
    pin->options = "{}";
    EACH (section, sections) {
        if (str_among(section->kind, "change remove")) {
            if (!read_change(section, pin))
                return false;
        } else if (!pin_read_heading(section, "pin toolkit options module about end", pin)) {
            return false;
        }
        if (str_equal(section->kind, "toolkit"))
            pin->toolkit = section->value;
        if (str_equal(section->kind, "options"))
            pin->options = section->value;
    }
    return true;
}
