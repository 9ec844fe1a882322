#include "model/probe/probe.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/shell.h"
#include "model/probe/accesses.h"

#include <string.h>

#define MEMORY_NAME "answer.json"
#define ACCESSES_NAME "accesses"

const char *probe_file(const Probe *probe, const char *name)
{
    return path_join(probe->folder, name);
}

const char *probe_log(const Probe *probe)
{
    return probe_file(probe, "log");
}

// The names that a search for a package or a library can match. Home folders get listed too, and other files
// come and go there all the time.
static StrList searchable_names(const char *folder)
{
    const StrList all = folder_names(folder);
    StrList names = {0};
    EACH (name, all) {
        const bool may_match = str_starts(*name, "lib") || str_among(path_extension(*name), ".cmake .pc") ||
                               file_info(path_join(folder, *name)).is_folder;
        if (may_match && **name != '.')
            ADD(&names, *name);
    }
    return names;
}

static const char *signature_of(const Probe *probe, const cJSON *memory)
{
    StrList parts = LIST(probe->question, probe->folder, CUNINJA_VERSION);
    const StrList files = json_strings(memory, "files");
    const StrList listed = json_strings(memory, "listed");
    EACH (file, files)
        ADD(&parts, file_signature(*file));
    EACH (folder, listed)
        ADD(&parts, hash_list(searchable_names(*folder)));
    return hash_list(parts);
}

static void watch(const Probe *probe, const cJSON *memory)
{
    StrList paths = json_strings(memory, "listed");
    const StrList files = json_strings(memory, "files");
    EACH (file, files) {
        // The folder too, since a package manager gives a new file an old date.
        ADD(&paths, path_folder(*file));
        if (file_exists(*file))
            ADD(&paths, *file);
    }
    paths = list_unique(paths);
    EACH (path, paths)
        glob_watch(*path, probe->watched);
}

const cJSON *probe_recall(const Probe *probe)
{
    const cJSON *memory = json_load(probe_file(probe, MEMORY_NAME));
    if (!str_equal(json_string(memory, "signature"), signature_of(probe, memory)))
        return NULL;
    watch(probe, memory);
    return json_get(memory, "answer");
}

bool probe_begin(Probe *probe)
{
    folder_remove(probe->folder);
    probe->settings = LIST(str_concat("TMPDIR=", str_or(probe->scratch, probe->folder)));
    probe->start = file_clock_tick();
    return accesses_prepare(probe_file(probe, ACCESSES_NAME), LOG_ALL, &probe->settings);
}

ProcessResult probe_run(const Probe *probe, StrList argv)
{
    StrList command = LIST("env");
    list_extend(&command, probe->settings);
    list_extend(&command, argv);
    const ProcessResult result = process_run(command, NULL, OUTPUT_CAPTURE_BOTH);
    const char *log = str_or(file_text(probe_log(probe)), "");
    file_write(probe_log(probe), bytes_of(str_format("%s$ %s\n%s", log, shell_join(argv), result.output)));
    return result;
}

// Without the probe's own files, and those that are no files on a disk.
static StrList lasting_paths(const Probe *probe, StrList paths)
{
    StrList lasting = {0};
    EACH (given, paths) {
        const char *path = path_join("/", *given);
        // A ".." may follow a link.
        if (strstr(*given, "/../"))
            path = path_join(path_real(path_folder(*given)), path_name(*given));
        const bool is_kernels =
            path_below(path, "/proc") || path_below(path, "/sys") || path_below(path, "/dev");
        const bool is_own =
            path_below(path, probe->folder) || (probe->scratch && path_below(path, probe->scratch));
        if (!is_kernels && !is_own && !str_has_control(path))
            ADD(&lasting, path);
    }
    return list_unique(lasting);
}

static StrList files_that_decide(const Probe *probe, const Accesses *accesses)
{
    StrList paths = list_copy(accesses->run);
    list_extend(&paths, accesses->read);
    list_extend(&paths, accesses->missed);
    paths = lasting_paths(probe, paths);
    StrList files = {0};
    EACH (each, paths) {
        const char *path = *each;
        // One missing folder stands for all that was looked for in it.
        while (!file_exists(path_folder(path)))
            path = path_folder(path);
        if (!file_info(path).is_folder && !accesses_wrote(accesses, path))
            ADD(&files, path);
    }
    return list_unique(files);
}

bool probe_finish(const Probe *probe, const cJSON *answer)
{
    const Accesses accesses = accesses_read(probe_file(probe, ACCESSES_NAME));
    const StrList files = files_that_decide(probe, &accesses);
    cJSON *memory = cJSON_CreateObject();
    json_set_strings(memory, "files", files);
    json_set_strings(memory, "listed", lasting_paths(probe, accesses.listed));
    json_set_string(memory, "signature", signature_of(probe, memory));
    json_set(memory, "answer", cJSON_Duplicate(answer, true));
    watch(probe, memory);
    // What has changed since the start may have been read before that.
    EACH (file, files)
        if (file_info(*file).changed >= probe->start)
            json_set_string(memory, "signature", NULL);
    return file_remove(probe_file(probe, ACCESSES_NAME)) &&
           file_replace(probe_file(probe, MEMORY_NAME), bytes_of(json_text(memory)));
}
