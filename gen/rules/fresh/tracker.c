#include "rules/fresh/tracker.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "formats/system_headers.h"
#include "rules/fresh/disk.h"
#include "rules/fresh/evicted.h"
#include "rules/fresh/reads.h"

#include <unistd.h>

Tracker tracker_open(const Layout *layout, const char *record_path)
{
    return (Tracker){layout, record_path, .last = record_read(record_path)};
}

// A second change within one tick of the file system's clock would leave the signature as it is.
void tracker_may_read(Tracker *tracker, const char *path)
{
    enum { MOST_WAITS = 2000, WAIT_MICROSECONDS = 1000 };
    FileInfo info = file_info(path);
    int64_t now = tracker->start;
    for (size_t i = 0; info.changed == now && !layout_holds(tracker->layout, path) && i < MOST_WAITS; i++) {
        usleep(WAIT_MICROSECONDS);
        if (!file_system_time(tracker->path, &now))
            break;
    }
    if (now != tracker->start)
        info = file_info(path);
    map_put(&tracker->before, path, standing_signature_of(path, info));
}

bool tracker_start(Tracker *tracker)
{
    const Record *known = tracker->tries++ ? &tracker->next : &tracker->last;
    tracker->before = (Map){0};
    tracker->found = (TrackedFiles){0};
    if (!file_system_time(tracker->path, &tracker->start))
        return false;
    EACH (seen, known->seen)
        if (seen->kind == SEEN_INPUT || seen->kind == SEEN_HEADER)
            tracker_may_read(tracker, seen->name);
    return true;
}

void tracker_add(Tracker *tracker, SeenKind kind, StrList names)
{
    list_extend(&tracker->found.names[kind], names);
}

void tracker_will_read(Tracker *tracker, StrList paths)
{
    EACH (path, paths)
        tracker_may_read(tracker, *path);
    tracker_add(tracker, SEEN_INPUT, paths);
}

bool tracker_saw_change(const Tracker *tracker, const char *path)
{
    return !str_equal(map_get(&tracker->before, path), standing_signature(path));
}

static void add_folders(Tracker *tracker, StrList folders)
{
    EACH (folder, folders)
        ADD(&tracker->found.names[SEEN_FOLDER], layout_file(tracker->layout, *folder));
}

StrList tracker_will_run(Tracker *tracker, StrList argv, StrList own)
{
    TrackedFiles *found = &tracker->found;
    const ArgumentReads reads = reads_of_arguments(argv);
    StrList named = reads.files;
    EACH (folder, reads.library_folders)
        EACH (library, reads.libraries)
            if (!path_is_installed(*folder) && file_exists(path_join(*folder, *library)))
                ADD(&named, path_join(*folder, *library));
    if (reads.uses_profile) {
        const char *output = found->names[SEEN_OUTPUT].items[0];
        ADD(&named, path_with_extension(output, ".gcda"), "default.profdata", "fbdata.afdo");
    }
    Map taken = {0};
    EACH (path, own)
        map_add(&taken, layout_file(tracker->layout, *path));
    StrList files = {0};
    EACH (path, named) {
        const char *file = layout_file(tracker->layout, *path);
        if (map_add(&taken, file))
            ADD(&files, file);
    }
    tracker_will_read(tracker, files);
    list_extend(&found->guessed, files);
    add_folders(tracker, reads.header_folders);
    add_folders(tracker, reads.library_folders);
    if (reads.libraries.count)
        add_folders(tracker, LIST("/usr/local/lib"));
    tracker_add(tracker, SEEN_PROBE, reads.libraries);
    tracker_add(tracker, SEEN_PROBE, reads.probes);
    found->never_skip |= reads.never_skip;
    found->targets_this_processor |= reads.targets_this_processor;
    return files;
}

static void add_folder_contents(Tracker *tracker, const char *folder)
{
    StrList paths = folder_names(folder);
    EACH (path, paths)
        *path = path_join(folder, *path);
    ADD(&paths, folder);
    tracker_add(tracker, SEEN_INPUT, paths);
}

StrList tracker_may_find(Tracker *tracker, StrList names, const char *folder)
{
    StrList files = {0};
    if (!names.count)
        return files;
    add_folders(tracker, LIST(folder));
    const StrList folders = list_unique(tracker->found.names[SEEN_FOLDER]);
    EACH (name, names) {
        EACH (searched, folders) {
            const char *path = str_format("%s/%s", *searched, *name);
            if (**name == '/')
                path = *name;
            if (file_info(path).is_regular)
                list_add_unique(&files, layout_file(tracker->layout, path));
            else if (is_precompiled_folder(path))
                add_folder_contents(tracker, layout_file(tracker->layout, path));
        }
    }
    tracker_add(tracker, SEEN_PROBE, names);
    tracker_add(tracker, SEEN_INPUT, files);
    return files;
}

void tracker_add_headers(Tracker *tracker, StrList headers)
{
    tracker_add(tracker, SEEN_HEADER, headers);
    EACH (header, headers)
        if (layout_holds(tracker->layout, *header))
            ADD(&tracker->found.names[SEEN_FOLDER], path_folder(*header));
    StrList folders = system_include_folders();
    const StrList variables = LIST("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH");
    EACH (variable, variables)
        list_extend(&folders, environment_list(*variable, ":"));
    add_folders(tracker, folders);
    const SourceReads reads = reads_of_sources(headers);
    tracker_add(tracker, SEEN_PROBE, reads.probes);
    folders = list_copy(tracker->found.names[SEEN_FOLDER]);
    EACH (header, headers)
        if (!path_is_installed(*header))
            ADD(&folders, path_folder(*header));
    tracker_add(tracker, SEEN_INPUT, header_links(tracker->layout, headers, folders, reads.includes));
}

const char *tracker_key(const Tracker *tracker, StrList parts, StrList files)
{
    parts = list_copy(parts);
    ADD(&parts, tracker->layout->root);
    EACH (name, tracker->found.names[SEEN_VARIABLE])
        ADD(&parts, str_or(environment_get(*name), ""));
    EACH (file, files)
        ADD(&parts, hash_file(*file));
    if (tracker->found.targets_this_processor)
        ADD(&parts, processor_description());
    return hash_list(parts);
}

static const char *outputs_hash(const Tracker *tracker)
{
    StrList hashes = {0};
    EACH (output, tracker->found.names[SEEN_OUTPUT])
        ADD(&hashes, standing_hash(*output));
    return hash_list(hashes);
}

bool tracker_can_skip(Tracker *tracker, const char *key)
{
    const Record *last = &tracker->last;
    TrackedFiles *found = &tracker->found;
    Disk disk = {.layout = tracker->layout};
    found->key = key;
    if (found->never_skip || !str_equal(last->key, key) ||
        !disk_bears_out_kind(&disk, last, SEEN_SIDE_FILE) ||
        !list_equal(record_names(last, SEEN_OUTPUT), found->names[SEEN_OUTPUT]))
        return false;
    found->skipped =
        disk_bears_out_kind(&disk, last, SEEN_OUTPUT) || str_equal(last->content, outputs_hash(tracker));
    return found->skipped;
}

bool tracker_searches_hold(const Tracker *tracker)
{
    return disk_bears_out_kind(&(Disk){.layout = tracker->layout}, &tracker->last, SEEN_FOLDER);
}

// Repointing a link changes no date but that of the folder which holds it.
static void add_folders_of_links(Tracker *tracker, const char *path, Map *seen)
{
    for (; !str_among(path, ". /") && map_add(seen, path); path = path_folder(path)) {
        const char *target = file_link_target(path);
        if (!target)
            continue;
        ADD(&tracker->found.names[SEEN_FOLDER], path_folder(path));
        const char *next = layout_file(tracker->layout, path_join(path_real(path_folder(path)), target));
        if (path_is_installed(next))
            continue;
        if (file_info(next).is_regular)
            ADD(&tracker->found.names[SEEN_FOLDER], path_folder(next));
        add_folders_of_links(tracker, next, seen);
    }
}

static bool changed_during_try(const Tracker *tracker, Disk *disk, const Seen *seen)
{
    const char *before = map_get(&tracker->before, seen->name);
    if (before)
        return !str_equal(before, seen->value);
    const FileInfo info = disk_file_info(disk, seen->name);
    return info.changed >= tracker->start || (seen->kind == SEEN_HEADER && !info.exists);
}

static const char *observe_files(Tracker *tracker, Disk *disk, SeenKind kind, Map *observed)
{
    const char *changed = NULL;
    EACH (path, tracker->found.names[kind]) {
        if (!map_add(observed, *path))
            continue;
        disk_observe(disk, &tracker->next, kind, *path);
        if (!changed_during_try(tracker, disk, &LAST(tracker->next.seen)))
            continue;
        // What changes in each try, and was only guessed at, is the tool's own output.
        if (tracker->tries > 1 && list_has(tracker->found.guessed, *path))
            tracker->next.seen.count--;
        else
            changed = *path;
    }
    return changed;
}

// Those that lead nowhere yet, and those that a probe has found: no depfile lists them.
static StrList links_to_follow(const Disk *disk, StrList probes)
{
    Map names = {0};
    EACH (probe, probes)
        map_add(&names, path_name(*probe));
    StrList links = list_copy(disk->dangling);
    EACH (match, disk->matches)
        if (map_get(&names, path_name(*match)) && file_link_target(*match))
            ADD(&links, *match);
    return list_unique(links);
}

static void observe_folders(Tracker *tracker, Disk *disk)
{
    Map seen = {0};
    const size_t file_count = tracker->next.seen.count;
    for (size_t i = 0; i < file_count; i++) {
        const char *path = tracker->next.seen.items[i].name;
        if (path_is_installed(path) || layout_holds(tracker->layout, path))
            continue;
        // A file that is renamed into place can have any date, but its folder gets a new one.
        ADD(&tracker->found.names[SEEN_FOLDER], path_folder(path));
        add_folders_of_links(tracker, path, &seen);
    }
    const StrList probes = list_unique(tracker->found.names[SEEN_PROBE]);
    EACH (probe, probes)
        disk_observe(disk, &tracker->next, SEEN_PROBE, *probe);
    StrList *folders = &tracker->found.names[SEEN_FOLDER];
    list_extend(folders,
                folders_climbed_to(tracker->layout, probes, *folders, tracker->found.names[SEEN_HEADER]));
    disk_observe_folders(disk, &tracker->next, *folders);
    const StrList links = links_to_follow(disk, probes);
    EACH (link, links) {
        const char *target = path_join(path_real(path_folder(*link)), file_link_target(*link));
        disk_observe(disk, &tracker->next, SEEN_INPUT, *link);
        disk_observe(disk, &tracker->next, SEEN_FOLDER, layout_file(tracker->layout, path_folder(target)));
    }
}

const char *tracker_finish(Tracker *tracker)
{
    Disk disk = {.layout = tracker->layout};
    Map observed = {0};
    tracker->next = (Record){0};
    const char *header = observe_files(tracker, &disk, SEEN_HEADER, &observed);
    const char *input = observe_files(tracker, &disk, SEEN_INPUT, &observed);
    if (!header)
        tracker_add(tracker, SEEN_PROBE, probes_of_installed(tracker->layout, &tracker->next));
    observe_folders(tracker, &disk);
    if (header || input)
        return str_or(header, input);
    // A file that would win a search may have come just after it.
    EACH (match, disk.matches)
        if (tracker->tries == 1 && disk_match_changed(&disk, *match) >= tracker->start &&
            !map_get(&observed, *match))
            return *match;
    return NULL;
}

bool tracker_save(Tracker *tracker, const char *command)
{
    static const SeenKind kinds[] = {SEEN_VARIABLE, SEEN_OUTPUT, SEEN_EDITABLE, SEEN_SIDE_FILE,
                                     SEEN_NOTE,     SEEN_EDITS,  SEEN_LISTING};
    const TrackedFiles *found = &tracker->found;
    Record *record = &tracker->next;
    Disk disk = {.layout = tracker->layout};
    disk_observe(&disk, record, SEEN_PLACE, ".");
    for (size_t i = 0; i < COUNT(kinds); i++)
        EACH (name, found->names[kinds[i]])
            disk_observe(&disk, record, kinds[i], *name);
    record->command = command;
    record->key = found->key;
    if (found->key)
        record->content = found->skipped ? tracker->last.content : outputs_hash(tracker);
    return record_write(tracker->path, record);
}
