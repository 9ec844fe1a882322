#include "adopt/wrapper/link_check.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/history.h"
#include "adopt/wrapper/make_flags.h"
#include "adopt/wrapper/remake.h"
#include "adopt/wrapper/search.h"
#include "adopt/wrapper/versions.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "edits/guard/copies.h"
#include "edits/guard/delivery.h"
#include "edits/guard/in_use.h"
#include "edits/guard/reach.h"
#include "formats/binary/archive.h"
#include "formats/ptx/kernel_name.h"
#include "model/unit/manifest.h"
#include "rules/fresh/disk.h"
#include "rules/fresh/reads.h"

#include <string.h>

// At the top of a recursive Make: a note for each folder that has edited or pinned a template kernel.
#define CHANGED_TEMPLATES "changed-templates"

// A unit, and whether the link takes it.
typedef struct {
    const Unit *unit;
    const char *output; // its real path
    const char *fatbin; // its hash
    StrList versions;   // those of all its fatbins so far
    bool is_taken;
} LinkCandidate;

typedef struct {
    Layout layout;
    VEC(LinkCandidate) candidates;
} Folder;

typedef VEC(Folder) Folders;

// As real paths.
static StrList inputs_of(StrList argv, const char *output)
{
    const ArgumentReads reads = reads_of_arguments(argv);
    StrList paths = list_copy(reads.files);
    EACH (folder, reads.library_folders)
        EACH (name, reads.libraries)
            ADD(&paths, path_join(*folder, *name));
    StrList inputs = {0};
    EACH (path, paths) {
        const bool is_shared = str_matches(path_name(*path), "\\.so(\\.[0-9]+)*$");
        if (!is_shared && file_info(*path).is_regular && !str_equal(path_real(*path), output))
            ADD(&inputs, path_real(*path));
    }
    return list_unique(inputs);
}

static StrList folders_near(StrList inputs)
{
    Found found = {0};
    StrList known = history_folders();
    ADD(&known, wrapper_layout().build);
    EACH (folder, known)
        search_add(*folder, &found);
    Map seen = {0};
    EACH (input, inputs)
        for (const char *folder = path_folder(*input); map_add(&seen, folder); folder = path_folder(folder))
            search_add(path_join(folder, STATE_FOLDER), &found);
    return found.folders;
}

static Folders open_folders(StrList paths)
{
    Folders folders = {0};
    EACH (path, paths) {
        Folder folder = {wrapper_layout_at(*path), {0}};
        FOLDER_VISIT(visit, folder.layout.root);
        if (!visit.is_inside)
            continue;
        const Units units = manifest_read(&folder.layout, NULL);
        EACH (unit, units)
            if (unit->object && unit->call.output)
                PUSH(&folder.candidates,
                     {unit, path_real(unit->call.output), unit_fatbin_hash(unit), versions_all(unit), false});
        PUSH(&folders, folder);
    }
    return folders;
}

static bool has_name_of(const LinkCandidate *candidate, const char *member)
{
    return str_ends(member, str_format("(%s)", path_name(candidate->output)));
}

// Two sources can have the same device code, so a member's name comes first.
static bool take_by_fatbin(Folders folders, const char *fatbin, const char *member)
{
    bool has_taken = false;
    EACH (folder, folders) {
        EACH (candidate, folder->candidates) {
            if (!str_equal(candidate->fatbin, fatbin))
                continue;
            if (!member || has_name_of(candidate, member))
                has_taken = candidate->is_taken = true;
        }
    }
    return has_taken;
}

// An archive may be older than its objects.
static void take_by_former_fatbin(Folders folders, const char *fatbin, const char *member)
{
    EACH (folder, folders)
        EACH (candidate, folder->candidates)
            if (list_has(candidate->versions, fatbin) && has_name_of(candidate, member))
                candidate->is_taken = true;
}

// For an archive, or an object that the build has renamed.
static void take_by_content(Folders folders, const char *path)
{
    ArenaMark *mark = arena_mark();
    LinkInput input = {0};
    // The linker has the right words for a file that cannot be read.
    (void)link_input_read(path, &input);
    EACH (member, input.members) {
        const StrList fatbins = fatbin_hashes(member->content);
        EACH (fatbin, fatbins)
            if (!take_by_fatbin(folders, *fatbin, member->label) && !take_by_fatbin(folders, *fatbin, NULL))
                take_by_former_fatbin(folders, *fatbin, member->label);
    }
    arena_release(mark);
}

static void take_inputs(Folders folders, StrList inputs, const char *output)
{
    Map named = {0};
    Map known = {0};
    EACH (input, inputs)
        map_add(&named, *input);
    EACH (folder, folders) {
        EACH (candidate, folder->candidates) {
            const bool is_own =
                candidate->unit->call.is_linked_at_once && str_equal(candidate->output, output);
            candidate->is_taken = is_own || map_get(&named, candidate->output);
            map_add(&known, candidate->output);
        }
    }
    EACH (input, inputs)
        if (!map_get(&known, *input) && !path_is_installed(*input))
            take_by_content(folders, *input);
}

// The next build may be one whose link nobody sees, and then a compile must stop it. Returns false.
static bool compile_again(LinkedFiles files)
{
    EACH (file, files)
        if (file->changed.count && !file->unit->call.is_linked_at_once)
            remake_file(&(Remake){0}, path_join(file->layout->root, file->unit->call.output));
    return false;
}

bool link_check(StrList argv, const char *output, bool is_final)
{
    output = path_real(output);
    const StrList inputs = inputs_of(argv, output);
    const Folders folders = open_folders(folders_near(inputs));
    if (!folders.count)
        return true;
    take_inputs(folders, inputs, output);
    LinkedFiles files = {0};
    EACH (folder, folders) {
        Link link = {.output = output};
        Units units = {0};
        EACH (candidate, folder->candidates) {
            if (!candidate->is_taken)
                continue;
            PUSH(&units, *candidate->unit);
            ADD(&link.targets, candidate->unit->target);
        }
        FOLDER_VISIT(visit, folder->layout.root);
        if (!visit.is_inside)
            return false;
        linked_files_add(&files, &folder->layout, units);
        // The objects may lie in a tree that is another user's.
        if (is_final)
            (void)history_note_link(&folder->layout, link);
    }
    return copies_agree(files, files, NULL) || compile_again(files);
}

// A compiler passes a long command line in a response file.
static const char *linkers_output(StrList argv)
{
    StrList words = {0};
    EACH (word, argv) {
        const char *text = **word == '@' ? file_text(*word + 1) : NULL;
        if (!text || !shell_split(str_replace(text, "\n", " "), NULL, &words))
            ADD(&words, *word);
    }
    const char *output = "a.out";
    for (size_t i = 1; i < words.count; i++)
        if (str_among(words.items[i - 1], "-o --output"))
            output = words.items[i];
    return output;
}

bool link_check_and_run(StrList argv)
{
    // It is the path by which the linker was started, and no name to look up.
    if (!strchr(argv.items[0], '/'))
        argv.items[0] = str_concat("./", argv.items[0]);
    return link_check(argv, linkers_output(argv), true) && process_replace(argv);
}

// What is known of one side of a clash.
typedef struct {
    const char *source;
    StrList links;
    bool is_up_to_date; // or it has yet to be compiled again, and will make the check then
} LinkSide;

static LinkSide side_of(const LinkedFile *file)
{
    const Unit *unit = file->unit;
    FOLDER_VISIT(visit, file->layout->root);
    if (!visit.is_inside)
        return (LinkSide){0};
    return (LinkSide){path_real(unit->source), history_links_of(file->layout, unit->target),
                      file_exists(unit->call.output) && !reach_missing_part(file->layout, unit).what};
}

static bool may_meet(const LinkedFile *first, const LinkedFile *second)
{
    const LinkSide a = side_of(first);
    const LinkSide b = side_of(second);
    bool is_apart = a.links.count && b.links.count;
    EACH (link, a.links)
        if (list_has(b.links, *link))
            is_apart = false;
    // Outputs of one source are for other configurations.
    return !is_apart && !str_equal(a.source, b.source) && a.is_up_to_date && b.is_up_to_date;
}

// The linker itself refuses two kernels of one name, unless they come from a template.
static LinkedFiles objects_with_templates(const Layout *layout, Units units)
{
    Units objects = {0};
    EACH (unit, units)
        if (unit->object && unit->call.output && !unit->call.is_linked_at_once)
            PUSH(&objects, *unit);
    LinkedFiles files = {0};
    linked_files_add(&files, layout, objects);
    EACH (file, files) {
        StrList templates = {0};
        EACH (key, file->changed)
            if (is_template_kernel(key_symbol(*key)))
                ADD(&templates, *key);
        file->changed = templates;
    }
    return files;
}

static bool has_changes(LinkedFiles files)
{
    EACH (file, files)
        if (file->changed.count)
            return true;
    return false;
}

static const char *top_of_make(const Layout *layout)
{
    const StrList tops = search_tops(layout->root);
    const char *top = layout->root;
    EACH (folder, tops)
        if (make_level() > 1 && !file_exists(path_join(top, "CMakeCache.txt")) &&
            search_has_makefile(*folder))
            top = *folder;
    return top;
}

// Call in the top folder. A build need not be able to write there.
static void announce_at_top(const Layout *layout)
{
    Layout top = wrapper_layout();
    if (str_equal(top.build, layout->build) || !wrapper_prepare_folder(&top))
        return;
    const char *way = path_relative(layout->build, top.root);
    (void)file_update(layout_in_state(&top, path_join(CHANGED_TEMPLATES, hash_name(way))), bytes_of(way));
}

// The same.
static void add_announced(Found *found)
{
    const Layout top = wrapper_layout();
    const char *notes = layout_in_state(&top, CHANGED_TEMPLATES);
    const StrList names = folder_names(notes);
    EACH (name, names)
        search_add(str_or(file_text(path_join(notes, *name)), top.build), found);
    if (in_use_files(&top).count)
        search_add(top.build, found);
}

// A recursive Make, such as CMake's, has a folder of the wrapper's wherever it compiles. A compile that has
// changed a template searches them all, and leaves a note at the top for those that come later.
static StrList other_folders_of_make(const Layout *layout, bool has_changed_template)
{
    if (!make_level())
        return (StrList){0};
    FOLDER_VISIT(visit, top_of_make(layout));
    if (!visit.is_inside)
        return (StrList){0};
    Found found = {0};
    if (has_changed_template) {
        announce_at_top(layout);
        search_below(".", &found);
    }
    add_announced(&found);
    StrList others = {0};
    EACH (folder, found.folders)
        if (!str_equal(*folder, layout->build))
            ADD(&others, *folder);
    return others;
}

bool link_check_ahead(const Layout *layout, Units compiled)
{
    if (history_command() || !compiled.count)
        return true;
    const bool has_edits = in_use_files(layout).count;
    const LinkedFiles own = objects_with_templates(layout, compiled);
    const StrList folders = other_folders_of_make(layout, has_changes(own));
    if (!has_edits && !folders.count)
        return true;
    LinkedFiles all = objects_with_templates(layout, manifest_read(layout, NULL));
    EACH (folder, folders) {
        Layout *other = NEW(Layout);
        *other = wrapper_layout_at(*folder);
        FOLDER_VISIT(visit, other->root);
        const Units units = visit.is_inside ? manifest_read(other, NULL) : (Units){0};
        const LinkedFiles files = objects_with_templates(other, units);
        EACH (file, files)
            PUSH(&all, *file);
    }
    return (copies_agree(own, all, may_meet) && copies_agree(all, own, may_meet)) ||
           hint("if no program links both, build under `cuninja exec`, which sees the links");
}
