#include "inspect/report/status.h"

#include "formats/ptx/kernel_name.h"

static void set_text(cJSON *object, const char *key, const char *text)
{
    json_set(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *gain_json(const Pin *pin)
{
    if (!pin_has_gain(pin))
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "speedup", pin->notes.gain.speedup);
    json_set_string(object, "gpu", pin->notes.gain.gpu);
    json_set_string(object, "toolkit", pin->notes.gain.toolkit);
    return object;
}

static void add_notes(cJSON *entry, const Pin *pin)
{
    const PinNotes *notes = &pin->notes;
    set_text(entry, "why", notes->why.count ? list_join(notes->why, "\n") : NULL);
    cJSON_AddNumberToObject(entry, "rtol", notes->tolerance.rtol);
    cJSON_AddNumberToObject(entry, "atol", notes->tolerance.atol);
    json_set(entry, "gain", gain_json(pin));
}

void status_add_json(const Status *status, cJSON *list)
{
    EACH (row, status->rows) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "state", row->state);
        json_set_string(entry, "subject", row->subject);
        json_set_string(entry, "remark", row->remark);
        json_set_strings(entry, "fixes", row->fixes);
        set_text(entry, "source", row->source);
        set_text(entry, "target", row->target);
        set_text(entry, "variant", row->variant);
        set_text(entry, "arch", row->arch);
        set_text(entry, "kernel", row->change ? row->change->title : NULL);
        set_text(entry, "symbol", row->change ? key_symbol(row->change->key) : NULL);
        set_text(entry, "path", row->path);
        if (row->change && row->change->pin)
            add_notes(entry, row->change->pin);
    }
}
