#include "rules/fresh/disk.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "model/toolchain/launcher.h"
#include "rules/fresh/evicted.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_VALUE "-"

typedef struct {
    FileInfo info;
    const char *signature;
} KnownFile;

typedef struct {
    const char *real_path;
    StrList names;
    bool is_exact; // no other name leads to a file
} FolderListing;

// What a search for a header finds at a path.
typedef struct {
    bool is_match, is_dangling;
    int64_t changed; // of a match
    const char *nearest_folder;
} Finding;

// The names by which a record's headers and probes can have been asked for. Made on first use.
typedef struct {
    bool is_made;
    Map by_first_part; // StrLists
} Spellings;

// The name that follows `prefix` in `path`, or "".
static const char *name_after(const char *path, const char *prefix)
{
    const char *rest = str_after(path, prefix);
    return rest ? str_copy(rest, strcspn(rest, "/")) : "";
}

// Projects lie under /usr too, as in /usr/src/app, so only the folders that packages fill count.
static bool is_package_folder(const char *name)
{
    return str_among(name, "include lib lib32 lib64 libexec bin nvvm targets");
}

bool path_is_installed(const char *path)
{
    static const char *const marks[] = {"/targets/x86_64-linux/",
                                        "/targets/sbsa-linux/",
                                        "/targets/aarch64-linux/",
                                        "/lib/gcc/",
                                        "/lib/clang/",
                                        "/sysroot/",
                                        "/cuninja/toolkits/",
                                        "/site-packages/"};
    if (*path != '/')
        return false;
    for (size_t i = 0; i < COUNT(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    if (str_starts(path, "/lib/") || str_starts(path, "/lib64/"))
        return true;
    const char *local = name_after(path, "/usr/local/");
    if (str_equal(local, "cuda") ||
        (str_starts(local, "cuda-") && isdigit((unsigned char)local[strlen("cuda-")])))
        return is_package_folder(name_after(path, str_format("/usr/local/%s/", local)));
    const char *first = name_after(path, "/usr/");
    return is_package_folder(local) || is_package_folder(first) || strstr(first, "-linux-");
}

bool is_precompiled_folder(const char *path)
{
    return str_ends(path, ".gch") && file_info(path).is_folder;
}

bool name_is_scratch(const char *name)
{
    // Vim tries out a folder with a file named 4913.
    return strchr(".#", *name) || str_ends(name, "~") || str_ends(name, "___") || str_equal(name, "4913") ||
           str_among(path_extension(name), ".swp .swx .tmp .bak .orig .kate-swp");
}

StrList names_that_count(const char *folder)
{
    const StrList all = folder_names(folder);
    StrList names = {0};
    EACH (name, all)
        if (!name_is_scratch(*name) && !str_equal(*name, "__pycache__"))
            ADD(&names, *name);
    return names;
}

// The caches outlive the records whose names they are asked for.
static const KnownFile *file_at(Disk *disk, const char *path)
{
    KnownFile *file = map_get(&disk->files, path);
    if (file)
        return file;
    file = NEW(KnownFile);
    file->info = file_info(path);
    file->signature = standing_signature_of(path, file->info);
    map_put(&disk->files, str_duplicate(path), file);
    return file;
}

FileInfo disk_file_info(Disk *disk, const char *path)
{
    return file_at(disk, path)->info;
}

static const FolderListing *listing_of(Disk *disk, const char *folder)
{
    FolderListing *listing = map_get(&disk->listings, folder);
    if (listing)
        return listing;
    listing = NEW(FolderListing);
    listing->real_path = path_real(folder);
    listing->names = folder_names(folder);
    // A project may lie on a file system that ignores case, and a folder may hide its names.
    listing->is_exact = listing->names.count && path_is_installed(folder);
    map_put(&disk->listings, str_duplicate(folder), listing);
    return listing;
}

// The longest name by which the file can have been asked for.
static const char *longest_spelling(const char *path)
{
    static const char mark[] = "/include/";
    if (*path != '/')
        return path;
    const char *spelling = path + 1;
    for (const char *at = strstr(path, mark); at; at = strstr(at + 1, mark))
        spelling = at + strlen(mark);
    return spelling;
}

// The folder itself, or else the first above it that exists. Each has its signature taken before anything in
// it is looked at, so that no record gets a new signature with an old finding.
static const char *nearest_folder(Disk *disk, const char *folder)
{
    const char *nearest = map_get(&disk->nearest_folders, folder);
    if (nearest)
        return nearest;
    const char *above = strchr(folder + 1, '/') ? nearest_folder(disk, path_folder(folder)) : folder;
    nearest = file_exists(folder) ? folder : above;
    (void)file_at(disk, nearest);
    map_put(&disk->nearest_folders, folder, nearest);
    return nearest;
}

static bool may_have(const FolderListing *listing, const char *name)
{
    return !listing->is_exact || sorted_list_has(listing->names, name);
}

// The searches of a folder and of those below it come to the same paths.
static const Finding *finding_at(Disk *disk, const char *path)
{
    Finding *finding = map_get(&disk->findings, path);
    if (finding)
        return finding;
    finding = NEW(Finding);
    const char *folder = path_folder(path);
    finding->nearest_folder = nearest_folder(disk, folder);
    if (str_equal(finding->nearest_folder, folder) && may_have(listing_of(disk, folder), path_name(path))) {
        const FileInfo info = file_info(path);
        finding->changed = info.changed;
        finding->is_match = info.is_regular || is_precompiled_folder(path);
        finding->is_dangling = !finding->is_match && file_link_target(path);
    }
    map_put(&disk->findings, path, finding);
    return finding;
}

int64_t disk_match_changed(const Disk *disk, const char *match)
{
    const Finding *finding = map_get(&disk->findings, match);
    return finding->changed;
}

static void look_for(Disk *disk, const char *folder, const char *spelling, StrList *matches)
{
    const char *path = path_join(folder, spelling);
    const Finding *finding = finding_at(disk, path);
    if (finding->is_match)
        PUSH(matches, path);
    if (finding->is_dangling)
        PUSH(&disk->dangling, path);
    if (strchr(spelling, '/'))
        PUSH(&disk->subfolders, finding->nearest_folder);
}

static void add_spelling(Spellings *spellings, const char *spelling)
{
    const Bytes first = {spelling, strcspn(spelling, "/")};
    StrList *list = map_get_bytes(&spellings->by_first_part, first);
    if (!list) {
        list = NEW(StrList);
        map_put(&spellings->by_first_part, str_copy(first.data, first.size), list);
    }
    PUSH(list, spelling);
}

static void make_spellings(Spellings *spellings, const Record *record)
{
    spellings->is_made = true;
    EACH (seen, record->seen) {
        if (seen->kind != SEEN_HEADER && seen->kind != SEEN_PROBE)
            continue;
        const char *spelling = longest_spelling(seen->name);
        add_spelling(spellings, spelling);
        for (const char *slash = strchr(spelling, '/'); slash; slash = strchr(slash + 1, '/'))
            add_spelling(spellings, slash + 1);
    }
}

// Changes when the folder gains or loses a file that some ending of a header's path would name. So other new
// files cost nothing.
static const char *search_result(Disk *disk, const Record *record, Spellings *spellings, const char *folder)
{
    if (!spellings->is_made)
        make_spellings(spellings, record);
    StrList matches = {0};
    const FolderListing *listing = listing_of(disk, folder);
    EACH (name, listing->names) {
        const StrList *wanted = map_get(&spellings->by_first_part, *name);
        if (wanted)
            EACH (spelling, *wanted)
                look_for(disk, folder, *spelling, &matches);
    }
    list_extend(&disk->matches, matches);
    ADD(&matches, listing->real_path);
    return hash_name(hash_list(matches));
}

static bool has_signature(SeenKind kind)
{
    return kind == SEEN_INPUT || kind == SEEN_HEADER || kind == SEEN_OUTPUT || kind == SEEN_FOLDER;
}

const char *disk_value_now(const Layout *layout, SeenKind kind, const char *name)
{
    if (has_signature(kind))
        return standing_signature(name);
    switch (kind) {
    case SEEN_PLACE:
        return hash_list(LIST(layout->root, layout->build));
    case SEEN_VARIABLE:
        return hash_name(str_or(environment_get(name), ""));
    case SEEN_WRAPPER:
        return launcher_identity(name);
    case SEEN_LISTING:
        return hash_list(names_that_count(name));
    case SEEN_EDITABLE:
        return file_exists(name) ? "present" : NO_VALUE;
    case SEEN_SIDE_FILE:
    case SEEN_NOTE: {
        // Any step that lists one may write it again.
        const FileInfo info = file_info(name);
        return info.exists ? str_format("%" PRIu64, info.size) : NO_VALUE;
    }
    default:
        return NO_VALUE;
    }
}

static const char *present_value(Disk *disk, SeenKind kind, const char *name)
{
    return has_signature(kind) ? file_at(disk, name)->signature : disk_value_now(disk->layout, kind, name);
}

static void observe(Disk *disk, Record *record, Spellings *spellings, SeenKind kind, const char *name)
{
    const char *value = present_value(disk, kind, name);
    if (kind == SEEN_FOLDER)
        value = str_format("%s:%s", value, search_result(disk, record, spellings, name));
    PUSH(&record->seen, {kind, name, value});
}

void disk_observe(Disk *disk, Record *record, SeenKind kind, const char *name)
{
    observe(disk, record, &(Spellings){0}, kind, name);
}

void disk_observe_folders(Disk *disk, Record *record, StrList folders)
{
    Spellings spellings = {0};
    Map observed = {0};
    // The list grows as the searches come across subfolders.
    disk->subfolders = list_copy(folders);
    for (size_t i = 0; i < disk->subfolders.count; i++)
        if (map_add(&observed, disk->subfolders.items[i]))
            observe(disk, record, &spellings, SEEN_FOLDER, disk->subfolders.items[i]);
}

static bool bears_out(Disk *disk, const Record *record, Spellings *spellings, const Seen *seen)
{
    if (seen->kind == SEEN_VARIABLE && disk->ignores_variables && !str_equal(seen->name, DRAFT_LOG_VARIABLE))
        return true;
    if (seen->kind == SEEN_STEP) {
        const Record step = record_read(seen->name);
        return disk_bears_out(disk, &step);
    }
    const char *value = present_value(disk, seen->kind, seen->name);
    if (seen->kind != SEEN_FOLDER)
        return str_equal(value, seen->value);
    const Bytes signature = {seen->value, strcspn(seen->value, ":")};
    return bytes_are(signature, value) ||
           str_ends(seen->value, search_result(disk, record, spellings, seen->name));
}

bool disk_bears_out(Disk *disk, const Record *record)
{
    Spellings spellings = {0};
    EACH (seen, record->seen)
        if (!bears_out(disk, record, &spellings, seen))
            return false;
    return record->command;
}

bool disk_bears_out_kind(Disk *disk, const Record *record, SeenKind kind)
{
    Spellings spellings = {0};
    EACH (seen, record->seen)
        if (seen->kind == kind && !bears_out(disk, record, &spellings, seen))
            return false;
    return record->command;
}
