#include "adopt/wrapper/make_rules.h"

#include "adopt/wrapper/call.h"
#include "adopt/wrapper/history.h"
#include "adopt/wrapper/make_flags.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "base/template.h"
#include "rules/emit/emit.h"
#include "rules/emit/make_syntax.h"
#include "rules/fresh/disk.h"

#include <string.h>

// Not .mk: a Makefile may include all of those that `find` sees.
#define RULES ".rules"
#define MARKER ".seen"
#define UNREAD "unread"

static const char *deps_folder(const Layout *layout)
{
    return layout_in_state(layout, "deps");
}

static const char *stem_for(const Layout *layout, const char *target)
{
    return str_format("%s/%s", deps_folder(layout), hash_name(target));
}

const char *make_rules_head(Layout layout)
{
    return layout_in_state(&layout, "deps.mk");
}

bool make_rules_write_head(const Layout *layout)
{
    const StrList values =
        LIST("program", emit_shell_word(program_self()), "audit", AUDIT_ARGUMENT, "rules", RULES);
    return file_update(make_rules_head(*layout), bytes_of(template_fill(template_wrapper_deps, values)));
}

static const char *rules_path(const char *stem)
{
    return str_concat(stem, RULES);
}

static bool is_plain(const char *path)
{
    return make_expresses(path) && !strpbrk(path, " ,()#:$");
}

bool make_rules_can_search(StrList folders)
{
    EACH (folder, folders)
        if (!is_plain(*folder))
            return false;
    return true;
}

const char *make_rules_pins_in(StrList folders)
{
    Buffer text = {0};
    EACH (folder, folders)
        if (is_plain(*folder))
            buffer_format(&text, " $(wildcard %s/*.ptx)", *folder);
    return buffer_text(&text);
}

// The output depends on one marker, and that on all the rest. As an extra prerequisite, it stays out of `$^`.
// These rules also serve where cuninja is not installed.
static const char *rules_text(const char *stem, const MakeRules *rules)
{
    Buffer watched = {0};
    StrList installed = {0};
    StrList escaped = {0};
    // A file that is gone is left out, and gets no rule: the Makefile may have its own, of the `::` kind.
    EACH (path, rules->files) {
        if (!make_expresses(*path))
            continue;
        if (!is_plain(*path)) {
            // $(wildcard) would lose its escapes.
            ADD(&escaped, make_path(*path));
            buffer_format(&watched, " %s%s", make_path(*path), make_force_if_missing(*path));
        } else if (file_link_target(*path)) {
            // $(wildcard) would find one that leads nowhere.
            buffer_format(&watched, " $(if $(realpath %s),%s,cuninja_force)", *path, *path);
        } else if (path_is_installed(*path)) {
            ADD(&installed, *path);
        } else {
            buffer_format(&watched, " $(or $(wildcard %s),cuninja_force)", *path);
        }
    }
    if (installed.count)
        buffer_format(&watched, " $(wildcard %s)", list_join(installed, " "));
    const char *marker = make_path(str_concat(stem, MARKER));
    Buffer text = {0};
    // A target's own value hides the global one.
    buffer_format(&text, "%s: .EXTRA_PREREQS += %s $(cuninja.extra)\n", make_path(rules->output), marker);
    buffer_format(&text, "%s:%s%s%s ; @touch '$@'\n", marker, buffer_text(&watched),
                  make_rules_pins_in(rules->pin_folders), make_force_if_missing(str_concat(stem, MARKER)));
    if (escaped.count)
        buffer_format(&text, "%s:\n", list_join(escaped, " "));
    return buffer_text(&text);
}

// One that is unset is no change, or `sudo make install` would compile.
static bool has_new_variable(const Record *record, const Map *variables)
{
    EACH (seen, record->seen)
        if (seen->kind == SEEN_VARIABLE && map_get(variables, seen->name) &&
            !str_equal(map_get(variables, seen->name), seen->value))
            return true;
    return false;
}

static void observe_variables(Record *record)
{
    const Map variables = make_environment(FLAG_VARIABLES);
    const StrList names = list_split(FLAG_VARIABLES, " ");
    EACH (name, names)
        PUSH(&record->seen, {SEEN_VARIABLE, *name, str_or(map_get(&variables, *name), "unset")});
}

static bool write_record(const Layout *layout, const char *stem, const MakeRules *rules)
{
    Disk disk = {.layout = layout};
    Record record = {.command = "wrapper"};
    disk_observe(&disk, &record, SEEN_TARGET, rules->output);
    disk_observe(&disk, &record, SEEN_NOTE, rules_path(stem));
    EACH (note, rules->notes)
        disk_observe(&disk, &record, SEEN_NOTE, *note);
    EACH (step, rules->records)
        disk_observe(&disk, &record, SEEN_STEP, *step);
    if (rules->records.count && make_level())
        observe_variables(&record);
    return record_write(str_concat(stem, RECORD_EXTENSION), &record);
}

// Whatever has Make read deps.mk also exports the folder in which that Make runs.
static bool note_if_unread(const Layout *layout, const MakeRules *rules)
{
    const bool is_under_make = make_level();
    const bool is_read = str_equal(environment_get("CUNINJA_WATCHED"), layout->root);
    return !is_under_make || is_read || rules->is_watched_otherwise ||
           file_update(layout_in_state(layout, UNREAD), bytes_of(""));
}

bool make_rules_seem_unread(const Layout *layout)
{
    // The first build has no deps.mk to read.
    const StrList makefiles = LIST("GNUmakefile", "makefile", "Makefile");
    EACH (makefile, makefiles)
        if (str_matches(str_or(file_text(*makefile), ""), "^[^#]*include.*deps\\.mk"))
            return false;
    return file_exists(layout_in_state(layout, UNREAD));
}

static bool remove_entry(const char *stem)
{
    return file_remove(rules_path(stem)) && file_remove(str_concat(stem, MARKER)) &&
           file_remove(str_concat(stem, RECORD_EXTENSION));
}

// Should the source come back, with any date, an output that is still there must be made again.
bool make_rules_remove(const Layout *layout, const char *target)
{
    const char *stem = stem_for(layout, target);
    const Record record = record_read(str_concat(stem, RECORD_EXTENSION));
    const StrList outputs = record_names(&record, SEEN_TARGET);
    if (!outputs.count || !file_exists(outputs.items[0]))
        return remove_entry(stem);
    const MakeRules bare = {.output = outputs.items[0]};
    return file_remove(str_concat(stem, MARKER)) &&
           file_update(rules_path(stem), bytes_of(rules_text(stem, &bare))) &&
           write_record(layout, stem, &bare);
}

bool make_rules_write(const Layout *layout, const MakeRules *rules)
{
    // The caller watches the recipe's target in its place.
    if (!make_expresses(rules->output))
        return true;
    const char *stem = stem_for(layout, layout_source_name(layout, layout_path(layout, rules->output)));
    MakeRules named = *rules;
    if (rules->target)
        named.output = rules->target;
    return note_if_unread(layout, rules) &&
           file_update(rules_path(stem), bytes_of(rules_text(stem, &named))) &&
           write_record(layout, stem, &named) && file_replace(str_concat(stem, MARKER), bytes_of(""));
}

// Only the audit judges these, and the marker is old: the recipe may write its target before it compiles.
bool make_rules_write_indirect(const Layout *layout, const IndirectRules *rules)
{
    enum { LONG_AGO = 1 };
    if (!make_expresses(rules->target))
        return history_command() ||
               fail("deps.mk cannot name the target \"%s\", so Make would not see its PTX edits",
                    rules->target) ||
               hint("rename it, or run Make under `cuninja exec`");
    const char *stem = stem_for(layout, str_concat("indirect\n", rules->key));
    const char *marker = str_concat(stem, MARKER);
    if (!file_update(rules_path(stem), bytes_of(rules_text(stem, &(MakeRules){.output = rules->target}))))
        return false;
    Disk disk = {.layout = layout};
    Record record = {.command = "wrapper"};
    disk_observe(&disk, &record, SEEN_TARGET, rules->target);
    disk_observe(&disk, &record, SEEN_NOTE, rules_path(stem));
    disk_observe(&disk, &record, SEEN_EDITABLE, rules->source);
    EACH (path, rules->files)
        disk_observe(&disk, &record, SEEN_INPUT, *path);
    return record_write(str_concat(stem, RECORD_EXTENSION), &record) && file_replace(marker, bytes_of("")) &&
           file_set_date(marker, LONG_AGO);
}

static bool is_spent(const Record *record)
{
    // An indirect entry ends with its source, or a trial compile would have its recipe run again and again.
    const StrList sources = record_names(record, SEEN_EDITABLE);
    if (sources.count)
        return !file_exists(sources.items[0]);
    const StrList outputs = record_names(record, SEEN_TARGET);
    const bool is_bare = outputs.count && !record_names(record, SEEN_STEP).count;
    return is_bare && !file_exists(outputs.items[0]);
}

// The record is emptied, so that an output which plain nvcc makes next is remade once, and not for ever.
static bool audit_output(Disk *disk, const Map *variables, const char *stem, bool *has_changes)
{
    const char *path = str_concat(stem, RECORD_EXTENSION);
    const Record record = record_read(path);
    const StrList outputs = record_names(&record, SEEN_TARGET);
    if (is_spent(&record))
        return remove_entry(stem);
    if (disk_bears_out(disk, &record) && !has_new_variable(&record, variables))
        return true;
    *has_changes = true;
    if (!file_remove(str_concat(stem, MARKER)))
        return false;
    if (!outputs.count)
        return record_write(path, &(Record){.command = "wrapper"});
    const MakeRules bare = {.output = outputs.items[0]};
    const bool rules_are_intact = disk_bears_out_kind(disk, &record, SEEN_NOTE);
    if (!rules_are_intact && !file_replace(rules_path(stem), bytes_of(rules_text(stem, &bare))))
        return false;
    return write_record(disk->layout, stem, &bare);
}

bool make_rules_remake_all(const Layout *layout)
{
    const StrList names = folder_names(deps_folder(layout));
    EACH (name, names)
        if (str_ends(*name, MARKER) && !file_remove(path_join(deps_folder(layout), *name)))
            return false;
    return true;
}

bool make_rules_take_over(const Layout *layout)
{
    const StrList names = folder_names(deps_folder(layout));
    EACH (name, names) {
        const char *path = path_join(deps_folder(layout), *name);
        if (str_ends(path, ".mk") && !file_rename(path, path_with_extension(path, RULES)))
            return false;
    }
    return make_rules_remake_all(layout);
}

bool make_rules_audit(const Layout *layout, bool *has_changes)
{
    // Make 4.3 hands its exported variables to recipes only.
    Disk disk = {layout, .ignores_variables = true};
    const char *folder = deps_folder(layout);
    const StrList names = folder_names(folder);
    const Map variables = make_environment(FLAG_VARIABLES);
    Map seen = {0};
    EACH (name, names) {
        const char *stem = str_format("%s/%s", folder, path_stem(*name));
        if (**name != '.' && map_add(&seen, stem) && !audit_output(&disk, &variables, stem, has_changes))
            return false;
    }
    const char *unread = layout_in_state(layout, UNREAD);
    return !file_exists(unread) || file_remove(unread);
}
