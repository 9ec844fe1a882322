#include "adopt/wrapper/versions.h"

#include "base/file.h"
#include "base/hash.h"
#include "edits/guard/delivery.h"
#include "rules/fresh/evicted.h"
#include "rules/fresh/record.h"

#include <string.h>

// A line for each version, the present one last: its hash, a blank, and the hash of its edits and pins.
#define VERSIONS "versions"

static const char *first_word(const char *line)
{
    return str_copy(line, strcspn(line, " "));
}

// By the steps' records, since the editable files may have changed again.
static const char *edits_read(const Layout *layout, const Unit *unit)
{
    StrList digests = {0};
    EACH (output, unit->call.made) {
        const Record record = record_read(layout_record(layout, *output));
        const StrList notes = record_names(&record, SEEN_EDITS);
        EACH (note, notes)
            list_add_unique(&digests, first_word(*note));
    }
    list_sort(&digests);
    return hash_list(digests);
}

bool version_note(const Layout *layout, const Unit *unit)
{
    const char *version = unit->object ? unit_fatbin_hash(unit) : standing_hash(unit->output);
    if (!version)
        return true;
    const char *path = delivery_file(unit, VERSIONS);
    const StrList lines = file_lines(path);
    StrList kept = {0};
    EACH (line, lines)
        if (!str_equal(first_word(*line), version))
            ADD(&kept, *line);
    ADD(&kept, str_format("%s %s", version, edits_read(layout, unit)));
    return file_update_lines(path, kept);
}

StrList versions_all(const Unit *unit)
{
    const StrList lines = file_lines(delivery_file(unit, VERSIONS));
    EACH (line, lines)
        *line = first_word(*line);
    return lines;
}

StrList versions_with_other_edits(const Unit *unit)
{
    const StrList lines = file_lines(delivery_file(unit, VERSIONS));
    StrList versions = {0};
    EACH (line, lines)
        if (!str_equal(strchr(*line, ' '), strchr(LAST(lines), ' ')))
            ADD(&versions, first_word(*line));
    return versions;
}
