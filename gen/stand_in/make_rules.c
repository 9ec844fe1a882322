#include "stand_in/make_rules.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "base/template.h"
#include "emit/emit.h"
#include "emit/make_syntax.h"
#include "fresh/disk.h"

#include <string.h>

#define RULES ".mk"
#define MARKER ".seen"

bool make_rules_write_head(const Layout *layout)
{
    const StrList values = LIST("program", emit_shell_word(program_self()), "audit", AUDIT_ARGUMENT);
    return file_update(layout_in_state(layout, "deps.mk"),
                       bytes_of(template_fill(template_stand_in_deps, values)));
}

// The output depends on one marker, and that on all the rest. As an extra prerequisite, it stays out of `$^`.
// These rules also serve where cuninja is not installed.
static const char *rules_text(const char *stem, const MakeRules *rules)
{
    StrList watched = {0};
    Buffer more = {0};
    EACH (path, rules->files) {
        if (!make_expresses(*path))
            continue;
        ADD(&watched, make_path(*path));
        if (!path_is_installed(*path))
            buffer_add(&more, make_force_if_missing(*path));
    }
    EACH (folder, rules->pin_folders)
        if (make_expresses(*folder) && !strpbrk(*folder, " ,()#:$"))
            buffer_format(&more, " $(wildcard %s/*.ptx)", *folder);
    const char *list = list_join(watched, " ");
    const char *marker = make_path(str_concat(stem, MARKER));
    Buffer text = {0};
    buffer_format(&text, "%s: .EXTRA_PREREQS += %s\n", make_path(rules->output), marker);
    buffer_format(&text, "%s: %s%s%s ; @touch '$@'\n", marker, list, buffer_text(&more),
                  make_force_if_missing(str_concat(stem, MARKER)));
    if (watched.count)
        buffer_format(&text, "%s:\n", list);
    return buffer_text(&text);
}

static bool write_record(const Layout *layout, const char *stem, const MakeRules *rules)
{
    Disk disk = {.layout = layout};
    Record record = {.command = "stand-in"};
    disk_observe(&disk, &record, SEEN_TARGET, rules->output);
    disk_observe(&disk, &record, SEEN_NOTE, str_concat(stem, RULES));
    EACH (note, rules->notes)
        disk_observe(&disk, &record, SEEN_NOTE, *note);
    EACH (step, rules->records)
        disk_observe(&disk, &record, SEEN_STEP, *step);
    return record_write(str_concat(stem, RECORD_EXTENSION), &record);
}

bool make_rules_write(const Layout *layout, const MakeRules *rules)
{
    if (!make_expresses(rules->output)) {
        warn("Make cannot express the path \"%s\", so deps.mk does not watch its PTX files and headers",
             rules->output);
        return true;
    }
    const char *name = hash_name(layout_source_name(layout, layout_path(layout, rules->output)));
    const char *stem = layout_in_state(layout, str_concat("deps/", name));
    return file_update(str_concat(stem, RULES), bytes_of(rules_text(stem, rules))) &&
           write_record(layout, stem, rules) && file_replace(str_concat(stem, MARKER), bytes_of(""));
}

// The record is emptied, so that an output which plain nvcc makes next is remade once, and not for ever.
static bool audit_output(Disk *disk, const char *stem)
{
    const char *path = str_concat(stem, RECORD_EXTENSION);
    const Record record = record_read(path);
    if (disk_bears_out(disk, &record))
        return true;
    if (!file_remove(str_concat(stem, MARKER)))
        return false;
    const StrList outputs = record_names(&record, SEEN_TARGET);
    if (!outputs.count)
        return record_write(path, &(Record){.command = "stand-in"});
    const MakeRules bare = {.output = outputs.items[0]};
    const bool rules_are_intact = disk_bears_out_kind(disk, &record, SEEN_NOTE);
    if (!rules_are_intact && !file_replace(str_concat(stem, RULES), bytes_of(rules_text(stem, &bare))))
        return false;
    return write_record(disk->layout, stem, &bare);
}

bool make_rules_audit(const Layout *layout)
{
    // Make 4.3 hands its exported variables to recipes only.
    Disk disk = {layout, .ignores_variables = true};
    const char *folder = layout_in_state(layout, "deps");
    const StrList names = folder_names(folder);
    Map seen = {0};
    EACH (name, names) {
        const char *stem = str_format("%s/%s", folder, path_stem(*name));
        if (**name != '.' && map_add(&seen, stem) && !audit_output(&disk, stem))
            return false;
    }
    return true;
}
