// The depfiles that -MD and -MMD ask for: what nvcc would write, and the PTX files and pins.
#include "adopt/wrapper/call.h"

#include "adopt/wrapper/make_flags.h"
#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/make_target.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "formats/depfile.h"
#include "formats/host_flags.h"
#include "formats/system_headers.h"
#include "model/unit/pin_places.h"
#include "rules/fresh/disk.h"
#include "rules/fresh/record.h"

#include <string.h>

typedef struct {
    const char *path;    // as records have it, but "" for the working folder
    const char *written; // as the call has it, ready for a header's name
    bool is_system;
} SearchFolder;

typedef VEC(SearchFolder) SearchFolders;

static void add_folder(const Layout *layout, const char *written, bool is_system, SearchFolders *folders)
{
    if (*written && !str_ends(written, "/"))
        written = str_concat(written, "/");
    const char *path = path_folder(layout_file(layout, str_concat(written, "header")));
    if (str_equal(path, "."))
        path = "";
    // To the preprocessor, a folder that is both is a system folder, and has that spelling.
    EACH (folder, *folders)
        if (is_system && !folder->is_system && folder != folders->items && str_equal(folder->path, path))
            *folder = (SearchFolder){path, written, is_system};
    PUSH(folders, {path, written, is_system});
}

static StrList host_arguments(const CompiledSource *source)
{
    const PlanStep *host = plan_host_step(&source->unit.gen.recipe->plan);
    return host ? host->argv : (StrList){0};
}

// The source's own comes first.
static SearchFolders search_folders(const Layout *layout, const CompiledSource *source)
{
    SearchFolders folders = {0};
    add_folder(layout, str_copy(source->source, (size_t)(path_name(source->source) - source->source)), false,
               &folders);
    const HostFlags flags = host_flags_parse(host_arguments(source));
    EACH (flag, flags)
        if (host_role_is_header_folder(flag->role))
            add_folder(layout, flag->value,
                       flag->role == HOST_SYSTEM_INCLUDE || flag->role == HOST_LATE_INCLUDE, &folders);
    const StrList user = environment_list("CPATH", ":");
    const StrList system = environment_list("CPLUS_INCLUDE_PATH", ":");
    EACH (written, user)
        add_folder(layout, *written, false, &folders);
    EACH (written, system)
        add_folder(layout, *written, true, &folders);
    return folders;
}

// NULL if the header is not in the folder.
static const char *name_in(const SearchFolder *folder, const char *header)
{
    if (*folder->path)
        return path_below(header, folder->path);
    if (*header == '/' || str_starts(header, "../"))
        return NULL;
    return header;
}

// Records do not say which search found a header, so the deepest folder that holds it is taken. NULL if none
// does.
static const SearchFolder *folder_of(SearchFolders folders, const char *header)
{
    const SearchFolder *deepest = NULL;
    EACH (folder, folders)
        if (name_in(folder, header) && (!deepest || strlen(folder->path) > strlen(deepest->path)))
            deepest = folder;
    return deepest;
}

static bool is_found_as_system(const SearchFolder *folder, const char *header)
{
    if (!folder)
        return is_system_header(header);
    // -I/usr/include changes nothing, but -I/usr/include/eigen3 names a folder of the user's.
    return folder->is_system || (is_system_header(header) && !is_system_header(folder->path));
}

// The host compile's are left out, as by nvcc: it reads only what the toolkit has made.
static StrList headers_of(const Compiled *compiled, const CompiledSource *source)
{
    StrList headers = {0};
    for (size_t i = source->first_edge; i < source->end_edge; i++) {
        const Edge *edge = &compiled->graph.edges.items[i];
        if (edge->rule->step.kind != STEP_FRONTEND && edge->rule->step.kind != STEP_COMPILE)
            continue;
        const Record record = record_read(layout_record(compiled->graph.layout, edge->outputs.items[0]));
        list_extend(&headers, record_names(&record, SEEN_HEADER));
    }
    return list_unique(headers);
}

// As -include spells it, or NULL if it is not named there.
static const char *forced_spelling(const Layout *layout, StrList forced_headers, const char *header)
{
    EACH (written, forced_headers)
        if (str_equal(layout_file(layout, *written), header))
            return *written;
    return NULL;
}

// Make tells files apart by their spelling, so a generated header must keep that of the call.
static void add_read_files(const WrapperCall *call, const Compiled *compiled, const CompiledSource *source,
                           StrList *files)
{
    const bool user_only = nvcc_args_find(call->invocation.args, NVCC_USER_DEPS);
    const SearchFolders folders = search_folders(&call->layout, source);
    const StrList headers = headers_of(compiled, source);
    const StrList forced_headers = reads_of_arguments(host_arguments(source)).forced_headers;
    const char *source_in_records = layout_file(&call->layout, source->source);
    ADD(files, source->source);
    EACH (header, headers) {
        const SearchFolder *folder = folder_of(folders, *header);
        const char *forced = forced_spelling(&call->layout, forced_headers, *header);
        if (str_equal(*header, source_in_records) ||
            (user_only && !forced && is_found_as_system(folder, *header)))
            continue;
        if (forced)
            ADD(files, forced);
        else if (folder)
            ADD(files, str_concat(folder->written, name_in(folder, *header)));
        else
            ADD(files, *header);
    }
}

// NULL if the source gets none.
static const char *depfile_path(const Invocation *invocation, const CompiledSource *source)
{
    const NvccArg *named = nvcc_args_find(invocation->args, NVCC_DEPFILE);
    const NvccArg *output = nvcc_args_find(invocation->args, NVCC_OUTPUT);
    const NvccArg *folder = nvcc_args_find(invocation->args, NVCC_OUTPUT_FOLDER);
    if (!invocation_asks_for_depfile(invocation) || source->unit.gen.recipe->request.from_ptx)
        return NULL;
    if (named)
        return named->value;
    if (output)
        return path_with_extension(output->value, ".d");
    const char *name = str_concat(path_stem(source->source), ".d");
    return folder ? path_join(folder->value, name) : name;
}

// nvcc names an object whatever it makes, and puts -odir before any name, even an absolute one.
static const char *depfile_target(NvccArgs args, const CompiledSource *source)
{
    const NvccArg *named = nvcc_args_find(args, NVCC_DEP_TARGET);
    const NvccArg *output = nvcc_args_find(args, NVCC_OUTPUT);
    const NvccArg *folder = nvcc_args_find(args, NVCC_OUTPUT_FOLDER);
    const char *target = depfile_word(str_concat(path_stem(source->source), ".o"));
    if (named)
        target = named->value;
    else if (output)
        target = depfile_word(output->value);
    if (folder)
        return str_format("%s/%s", depfile_word(folder->value), target);
    return target;
}

typedef enum { READER_UNKNOWN, READER_MAKE, READER_OTHER } DepfileReader;

// CMake reads the depfile on behalf of its Make.
static DepfileReader depfile_reader(void)
{
    if (str_starts(process_name(build_driver()), "ninja"))
        return READER_OTHER;
    if (!make_level())
        return READER_UNKNOWN;
    return file_exists("CMakeFiles") || strstr(path_cwd(), "/CMakeFiles/") ? READER_OTHER : READER_MAKE;
}

// Only Make can wait for a folder to appear. For other readers, the project's first pin needs a ptx/ to
// arrive in.
static void make_room_for_pins(const Layout *layout, const Unit *unit)
{
    enum { LONG_AGO = 946684800 }; // the year 2000
    const char *folder = pin_home(&(PinSearch){.layout = layout}, unit->source);
    while (!str_equal(path_name(folder), PINS_FOLDER))
        folder = path_folder(folder);
    // No pin will come to a tree that cannot be written to. With today's date, Ninja 1.12 would run all
    // compiles again that have begun by now.
    if (unit->use_pins && unit->ptx.count && !path_is_installed(folder) && !file_exists(folder))
        (void)(folder_make(folder) && file_set_date(folder, LONG_AGO));
}

// A new pin changes one of these. A folder of sources changes too often to be named.
static StrList folders_awaiting_pins(const Unit *unit)
{
    StrList folders = {0};
    EACH (pins, unit->gen.pin_folders) {
        const char *folder = *pins;
        while (!file_exists(folder) && !str_equal(path_name(folder), PINS_FOLDER))
            folder = path_folder(folder);
        if (unit->use_pins && file_info(folder).is_folder)
            ADD(&folders, folder);
    }
    return folders;
}

// For all the sources that share the depfile of `first`.
static const char *shared_depfile(const WrapperCall *call, const Compiled *compiled,
                                  const CompiledSource *first)
{
    const Invocation *invocation = &call->invocation;
    StrList files = {0};
    StrList device_files = {0};
    StrList pin_folders = {0};
    // deps.mk looks for new pins by itself.
    const DepfileReader reader = make_target() ? READER_UNKNOWN : depfile_reader();
    EACH (source, compiled->sources) {
        if (!str_equal(depfile_path(invocation, source), depfile_path(invocation, first)))
            continue;
        add_read_files(call, compiled, source, &files);
        list_extend(&device_files, wrapper_device_files(&source->unit));
        if (reader == READER_MAKE && make_rules_can_search(source->unit.gen.pin_folders))
            list_extend(&pin_folders, source->unit.gen.pin_folders);
        else if (reader != READER_UNKNOWN)
            make_room_for_pins(&call->layout, &source->unit);
        list_extend(&device_files, folders_awaiting_pins(&source->unit));
    }
    files = list_unique(files);
    // Ours always get a rule of their own: nobody expects Make to miss a file under .cuninja.
    size_t first_with_rule = files.count;
    if (nvcc_args_find(invocation->args, NVCC_DEP_PHONY))
        first_with_rule = 1;
    EACH (path, device_files)
        ADD(&files, path_join(call->layout.root, *path));
    // nvcc puts a space before the colon.
    const char *target = str_concat(depfile_target(invocation->args, first), " ");
    const char *text = depfile_text((Depfile){target, files}, first_with_rule);
    if (pin_folders.count)
        return str_format("%s\n%s:%s\n", text, target, make_rules_pins_in(pin_folders));
    return text;
}

bool wrapper_nvcc_overwrites_depfile(const WrapperCall *call, const Compiled *compiled)
{
    const Invocation *invocation = &call->invocation;
    const bool is_shared =
        nvcc_args_find(invocation->args, NVCC_DEPFILE) || nvcc_args_find(invocation->args, NVCC_OUTPUT);
    return compiled->sources.count && invocation_asks_for_depfile(invocation) && is_shared &&
           invocation_has_host_source(invocation);
}

bool wrapper_write_depfiles(const WrapperCall *call, const Compiled *compiled, bool keep_nvccs)
{
    Map written = {0};
    EACH (source, compiled->sources) {
        const char *path = depfile_path(&call->invocation, source);
        if (!path || !map_add(&written, path))
            continue;
        const char *text = shared_depfile(call, compiled, source);
        // As in -MF /dev/stdout.
        if (file_exists(path) && !file_info(path).is_regular) {
            if (!keep_nvccs && !file_write(path, bytes_of(text)))
                return false;
            continue;
        }
        if (keep_nvccs)
            text = str_format("%s\n%s", text, str_or(file_text(path), ""));
        if (!file_replace(path, bytes_of(text)))
            return false;
    }
    return true;
}
