// Every compile reads much the same thousand installed headers, so what they probe for is looked up once.
#include "rules/fresh/reads.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "rules/fresh/disk.h"

#include <string.h>

// A line has the hash of a header's path and signature, and then each probe after a quote, which none holds.
#define QUOTE "\""
// This precedes the operand of an #include that climbs.
#define INCLUDE ">"

static Map read_known(Bytes text)
{
    Map known = {0};
    while (text.size) {
        const Bytes line = line_next(&text);
        const size_t size = strcspn(line.data, QUOTE "\n");
        // The last line may have been cut short.
        if (line.data[line.size - 1] == '\n')
            map_put(&known, str_copy(line.data, size), str_copy(line.data + size, line.size - size - 1));
    }
    return known;
}

static const char *quoted_probes(const char *header)
{
    StrList probes = LIST("");
    ArenaMark *mark = arena_mark();
    const char *text = file_text(header);
    arena_keep(mark);
    StrList includes = {0};
    (void)find_probes(str_or(text, ""), &probes);
    find_includes(str_or(text, ""), &includes);
    arena_release(mark);
    EACH (name, includes)
        if (name_climbs(*name))
            ADD(&probes, str_concat(INCLUDE, *name));
    return text ? list_join(probes, QUOTE) : NULL;
}

StrList probes_of_installed(const Layout *layout, const Record *record)
{
    const char *path = layout_in_state(layout, "steps/probes");
    const char *old = str_or(file_text(path), "");
    const Map known = read_known(bytes_of(old));
    Buffer added = {0};
    StrList probes = {0};
    EACH (seen, record->seen) {
        if (seen->kind != SEEN_HEADER || !path_is_installed(seen->name))
            continue;
        const char *key = hash_name(str_concat(seen->name, seen->value));
        const char *quoted = map_get(&known, key);
        if (!quoted && (quoted = quoted_probes(seen->name)))
            buffer_format(&added, "%s%s\n", key, quoted);
        const StrList names = list_split(str_or(quoted, ""), QUOTE);
        EACH (name, names) {
            const char *included = str_after(*name, INCLUDE);
            if (!included || climbs_past_includer(seen->name, included))
                ADD(&probes, str_or(included, *name));
        }
    }
    // If another step's lines are lost, those headers are read again.
    if (added.size)
        (void)file_replace(path, bytes_of(str_concat(added.data, old)));
    return probes;
}
