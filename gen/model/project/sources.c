#include "model/project/sources.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "model/project/limits.h"
#include "model/project/settings.h"

#include <string.h>

typedef struct {
    const char *path;
    bool by_glob;
} Match;

typedef VEC(Match) Matches;

typedef struct {
    Source source;
    bool by_glob_only;
} ListedSource;

typedef struct {
    Scope *scope;
    const Project *project;
    const Target *target;
    Map excluded; // files and folders
    StrList excluded_globs;
    StrList patterns; // all of both
    Map by_name;
    VEC(ListedSource *) candidates;
} Collector;

Language source_language(const char *path)
{
    const char *extension = path_extension(path);
    if (str_among(extension, ".cpp .cc .cxx .c++ .C"))
        return LANGUAGE_CXX;
    if (str_equal(extension, ".cu"))
        return LANGUAGE_CUDA;
    if (str_equal(extension, ".c"))
        return LANGUAGE_C;
    if (str_equal(extension, ".ptx"))
        return LANGUAGE_PTX;
    return LANGUAGE_UNSET;
}

static Language assembly_language(const char *path)
{
    if (str_among(path_extension(path), ".S .sx"))
        return LANGUAGE_ASSEMBLY_WITH_CPP;
    return str_equal(path_extension(path), ".s") ? LANGUAGE_ASSEMBLY : LANGUAGE_UNSET;
}

bool source_is_header(const char *path)
{
    return str_among(path_extension(path), ".h .hh .hpp .hxx .h++ .H .cuh .inl .inc .ipp .tpp .tcc");
}

static bool is_excluded(const Collector *collector, const char *path)
{
    if (!collector->excluded.count)
        return false;
    EACH (pattern, collector->excluded_globs)
        if (glob_matches(*pattern, path))
            return true;
    for (; !map_get(&collector->excluded, path); path = path_folder(path))
        if (!strchr(path, '/') || str_equal(path, "/"))
            return false;
    return true;
}

static void exclude(Collector *collector, StrList written)
{
    EACH (item, written) {
        const char *pattern = part_path(collector->scope->part, *item);
        ADD(&collector->patterns, pattern);
        if (map_add(&collector->excluded, pattern) && glob_has_wildcard(pattern))
            ADD(&collector->excluded_globs, pattern);
    }
}

static bool read_excluded(Collector *collector, const Target *target)
{
    StrList written = {0};
    EACH (block, target->blocks)
        if (!expand_list(collector->scope, json_get(*block, "exclude"), &written))
            return false;
    exclude(collector, written);
    return true;
}

static StrList find_files(const Collector *collector, const char *pattern)
{
    Scope *scope = collector->scope;
    const bool starts_in_build = layout_holds(scope->layout, pattern);
    StrList paths = {0};
    if (!starts_in_build)
        paths = glob_search(&scope->globber, pattern);
    // A command's outputs match whether or not it has run yet; in the build folder, only a glob that starts
    // there sees them.
    const StrList outputs = glob_candidates(collector->project->command_outputs, pattern);
    EACH (output, outputs) {
        const bool is_own = map_get(&collector->project->producers, *output) == collector->target;
        if (!is_own && layout_holds(scope->layout, *output) == starts_in_build &&
            glob_matches(pattern, *output))
            ADD(&paths, *output);
    }
    list_sort(&paths);
    return list_unique(paths);
}

static bool refuse_missing(const Collector *collector, const cJSON *value, const char *path)
{
    const Document *document = collector->scope->document;
    if (file_info(path).is_folder)
        return fail_at(document, value, "%s is a folder", path) ||
               hint("\"%s/**/*.cu\" names the files in it", path);
    fail_at(document, value, "there is no file %s", path);
    const char *nearest = list_nearest(folder_names(path_folder(path)), path_name(path));
    if (nearest)
        return hint("did you mean \"%s\"?", path_join(path_folder(path), nearest));
    return hint(
        "paths start at the description's folder; a generated file must be among a command's \"outputs\"");
}

static bool match(const Collector *collector, const cJSON *value, Matches *matches)
{
    StrList patterns = {0};
    if (!expand_items(collector->scope, value, &patterns))
        return false;
    EACH (written, patterns) {
        const char *pattern = part_path(collector->scope->part, *written);
        const bool produced = map_get(&collector->project->producers, pattern);
        const bool by_glob = !produced && glob_is_pattern(pattern);
        const bool must_exist = !by_glob && !produced;
        StrList paths = {0};
        if (by_glob)
            paths = find_files(collector, pattern);
        else if (**written)
            paths = LIST(pattern);
        EACH (path, paths) {
            if (is_excluded(collector, *path))
                continue;
            if (must_exist && !file_info(*path).is_regular)
                return refuse_missing(collector, value, *path);
            // A glob takes assembly only if it asks for that, since compilers leave such files lying around.
            const bool is_asked_for = assembly_language(*path) && !str_ends(pattern, "*");
            PUSH(matches, {*path, by_glob && !is_asked_for});
        }
    }
    return true;
}

static bool match_list(const Collector *collector, const cJSON *list, StrList *paths)
{
    Matches matches = {0};
    EACH_MEMBER (item, list)
        if (!match(collector, item, &matches))
            return false;
    EACH (found, matches)
        ADD(paths, found->path);
    *paths = list_unique(*paths);
    return true;
}

static bool add_inputs(const Collector *collector, const cJSON *block, Settings *settings)
{
    Settings own = {.origins[INPUTS] = json_get(block, "inputs")};
    if (!match_list(collector, own.origins[INPUTS], &own.lists[INPUTS]))
        return false;
    settings_apply(settings, &own);
    return true;
}

bool sources_read_inputs(Scope *scope, const Project *project, const Target *target, const cJSON *block,
                         Settings *settings)
{
    if (!json_get(block, "inputs"))
        return true;
    Collector collector = {.scope = scope, .project = project};
    if (target && !read_excluded(&collector, target))
        return false;
    return add_inputs(&collector, block, settings);
}

bool sources_for_each(Scope *scope, const Project *project, const cJSON *origin, StrList *files)
{
    Collector collector = {.scope = scope, .project = project};
    StrList excluded = {0};
    EACH_MEMBER (item, json_get(origin, "exclude")) {
        // Such an exclusion is about each target's sources, not about this list.
        const bool names_match = strstr(item->valuestring, "${file}") || strstr(item->valuestring, "${stem}");
        if (!names_match && !expand_items(scope, item, &excluded))
            return false;
    }
    exclude(&collector, excluded);
    return match_list(&collector, json_get(origin, "foreach"), files);
}

static bool read_variant(Scope *scope, const cJSON *value, const char **variant)
{
    if (!value)
        return true;
    return expand_string(scope, value, variant) &&
           ((**variant && str_equal(str_identifier(*variant), str_replace(*variant, "-", "_"))) ||
            fail_at(scope->document, value, "\"%s\" cannot name a variant", *variant) ||
            hint("use letters, digits, _ and -"));
}

static bool add_entry(Collector *collector, const cJSON *entry)
{
    const bool has_settings = cJSON_IsObject(entry);
    const cJSON *path = entry;
    if (has_settings)
        path = json_get(entry, "path");
    Matches matches = {0};
    Settings own = {0};
    const char *variant = NULL;
    const bool ok = match(collector, path, &matches) &&
                    read_variant(collector->scope, json_get(entry, "variant"), &variant) &&
                    settings_read(collector->scope, entry, &own) && add_inputs(collector, entry, &own);
    if (!ok)
        return false;
    const Settings *below = NULL;
    Settings *combined = NULL;
    EACH (found, matches) {
        const char *name = found->path;
        if (variant)
            name = str_format("%s\n%s", found->path, variant);
        ListedSource *candidate = map_get(&collector->by_name, name);
        if (!candidate) {
            candidate = NEW(ListedSource);
            *candidate = (ListedSource){
                {found->path, variant, LANGUAGE_UNSET, &collector->target->settings, path}, true};
            map_put(&collector->by_name, name, candidate);
            PUSH(&collector->candidates, candidate);
        }
        if (!found->by_glob || own.language)
            candidate->by_glob_only = false;
        if (!has_settings)
            continue;
        if (candidate->source.settings != below) {
            below = candidate->source.settings;
            combined = memcpy(NEW(Settings), below, sizeof *below);
            settings_apply(combined, &own);
        }
        candidate->source.settings = combined;
    }
    return true;
}

static bool accept(const Collector *collector, const ListedSource *candidate, Target *target)
{
    const Document *document = collector->scope->document;
    Source source = candidate->source;
    const Language by_extension = source_language(source.path);
    if (source_is_header(source.path) || (!by_extension && candidate->by_glob_only))
        return true;
    source.language = by_extension;
    if (source.settings->language && by_extension != LANGUAGE_PTX)
        source.language = source.settings->language;
    if (assembly_language(source.path))
        source.language = assembly_language(source.path);
    if (!source.language)
        return fail_at(document, source.origin, "the extension of %s tells no language", source.path) ||
               hint("set \"language\" for it; objects and libraries go into \"libs\"");
    if (str_has_control(source.path))
        return fail_at(document, source.origin,
                       "a build rule cannot carry the control character in the name %s",
                       json_text(cJSON_CreateString(source.path))) ||
               hint("rename the file, or exclude it");
    PUSH(&target->sources, source);
    return true;
}

static bool check_count(const Scope *scope, const Project *project, const Target *target)
{
    const cJSON *origin = json_get(target->origin, "sources");
    if (!origin)
        origin = target->origin;
    if (project->source_count > MOST_SOURCES)
        return fail_at(scope->document, origin, "there are more sources than the limit of %d", MOST_SOURCES);
    if (!target_is_linked(target) && target->sources.count != 1)
        return fail_at(scope->document, origin, "target \"%s\" is made from one source, but has %zu",
                       target->name, target->sources.count) ||
               hint("\"foreach\" makes one target for each file");
    // A library may consist of public settings or of other libraries alone.
    const bool has_code = target->sources.count || target->deps.count || target->embeddings.count ||
                          target->settings.lists[LIBS].count;
    const bool is_interface = target_is_absorbed(target) && json_get(target->origin, "public");
    if (!has_code && !is_interface)
        return fail_at(scope->document, origin, "target \"%s\" has no source to compile", target->name) ||
               hint("paths and globs start at the description's folder");
    return true;
}

// Only what the command and its "when" blocks name: the rest is meant for compiles and links.
static bool collect_command_inputs(const Collector *collector, Target *target)
{
    Settings named = {0};
    bool is_own = false;
    EACH (block, target->blocks) {
        if (*block == target->origin)
            is_own = true;
        if (is_own && !add_inputs(collector, *block, &named))
            return false;
    }
    target->inputs = named.lists[INPUTS];
    return true;
}

// A match keeps its path from the last folder before the first wildcard.
static const char *name_to_install(const Collector *collector, StrList patterns, const Match *found)
{
    EACH (written, patterns) {
        const char *folder = part_path(collector->scope->part, *written);
        if (!found->by_glob || !glob_matches(folder, found->path))
            continue;
        while (glob_has_wildcard(folder))
            folder = path_folder(folder);
        return path_relative(path_join(path_cwd(), found->path), path_join(path_cwd(), folder));
    }
    return path_name(found->path);
}

static bool add_files_entry(const Collector *collector, const cJSON *entry, Target *target)
{
    if (cJSON_IsObject(entry))
        return fail_at(collector->scope->document, entry, "the files of target \"%s\" take no settings",
                       target->name) ||
               hint("write only the path or the glob");
    Matches matches = {0};
    StrList patterns = {0};
    if (!match(collector, entry, &matches) || !expand_items(collector->scope, entry, &patterns))
        return false;
    EACH (found, matches) {
        ADD(&target->inputs, found->path);
        ADD(&target->install_names, name_to_install(collector, patterns, found));
    }
    return true;
}

static bool collect_files(const Collector *collector, Target *target)
{
    EACH (block, target->blocks)
        EACH_MEMBER (entry, json_get(*block, "sources"))
            if (!add_files_entry(collector, entry, target))
                return false;
    return target->inputs.count ||
           fail_at(collector->scope->document, target->origin, "target \"%s\" has no file", target->name) ||
           hint("name them in \"sources\"; paths and globs start at the description's folder");
}

bool sources_collect(Scope *scope, Project *project, Target *target)
{
    Collector collector = {.scope = scope, .project = project, .target = target};
    if (!read_excluded(&collector, target))
        return false;
    target->excluded = collector.patterns;
    if (target->type == TARGET_FILES)
        return collect_files(&collector, target);
    if (!target_is_compiled(target))
        return collect_command_inputs(&collector, target);
    EACH (block, target->blocks)
        EACH_MEMBER (entry, json_get(*block, "sources"))
            if (!add_entry(&collector, entry))
                return false;
    EACH (candidate, collector.candidates)
        if (!accept(&collector, *candidate, target))
            return false;
    project->source_count += target->sources.count;
    return check_count(scope, project, target);
}
