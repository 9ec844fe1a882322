#include "adopt/import/source_scan.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/files.h"
#include "model/project/sources.h"

#include <string.h>

#define MAIN_FUNCTION "^[ \t]*(int|auto)?[ \t]*main[ \t]*\\("
#define DEVICE_PROTOTYPE "^[^/=(]*(extern[ \t]+__(device|constant)__|__device__[^{=]*\\)[ \t]*;)"
// cuda.h is often included for nothing, and a program with libcuda starts only where there is a driver.
#define DRIVER_CALL                                                                                          \
    "(^|[^A-Za-z0-9_])cu(Init|Ctx|Device|Func|GetError|Launch|Library|Link|Mem|Module|Stream|TensorMap)[A-"  \
    "Za-z0-9_]* *\\("

#define PYTHON_MODULE "PYBIND11_MODULE *\\(|PyInit_[A-Za-z_]|^ *# *include *[<\"]torch/"
#define TEST_FRAMEWORK "^ *# *include *[<\"](gtest|gmock|catch2|benchmark)/"

static const struct {
    const char *lib, *headers;
} toolkit_libraries[] = {
    {"cublas", "cublas.h cublas_v2.h cublasXt.h"},
    {"cublasLt", "cublasLt.h"},
    {"cudnn", "cudnn.h"},
    {"cufft", "cufft.h cufftXt.h"},
    {"cufftw", "cufftw.h"},
    {"cufile", "cufile.h"},
    {"cupti", "cupti.h"},
    {"curand", "curand.h"},
    {"cusolver", "cusolverDn.h cusolverSp.h cusolverRf.h"},
    {"cusolverMg", "cusolverMg.h"},
    {"cusparse", "cusparse.h cusparse_v2.h"},
    {"cutensor", "cutensor.h"},
    {"nccl", "nccl.h"},
    {"nvidia-ml", "nvml.h"},
    {"nvJitLink", "nvJitLink.h"},
    {"nvjpeg", "nvjpeg.h"},
    {"nvrtc", "nvrtc.h"},
};

typedef struct {
    SourceScan *scan;
    GlobIndex files;
    StrList queue; // the sources, and each header that they reach
    Map queued;
} IncludeScanner;

static void enqueue(IncludeScanner *reader, const char *path)
{
    if (map_add(&reader->queued, path))
        ADD(&reader->queue, path);
}

// Of several, the one nearest to the file that asks. NULL if there is none.
static const char *folder_with(IncludeScanner *reader, const char *name, const char *includer)
{
    const char *best = NULL;
    size_t shortest = 0;
    const StrList candidates = glob_candidates(&reader->files, str_concat("*", name));
    EACH (path, candidates) {
        if (!str_equal(*path, name) && !str_ends(*path, str_concat("/", name)))
            continue;
        const char *folder = path_join(".", str_copy(*path, strlen(*path) - strlen(name)));
        const size_t way =
            list_split(path_relative(path_real(folder), path_real(path_folder(includer))), "/").count;
        if (!best || way < shortest) {
            best = folder;
            shortest = way;
        }
    }
    return best;
}

static void follow(IncludeScanner *reader, const char *includer, const char *name, bool is_quoted)
{
    SourceScan *scan = reader->scan;
    for (size_t i = 0; i < COUNT(toolkit_libraries); i++) {
        if (str_among(name, toolkit_libraries[i].headers)) {
            list_add_unique(&scan->libs, toolkit_libraries[i].lib);
            return;
        }
    }
    StrList folders = is_quoted ? LIST(path_folder(includer)) : (StrList){0};
    list_extend(&folders, scan->includes);
    EACH (folder, folders) {
        if (file_info(path_join(*folder, name)).is_regular) {
            enqueue(reader, path_join(*folder, name));
            return;
        }
    }
    // A project's own time.h is not what <time.h> means.
    const bool is_systems = !*path_extension(name) || file_exists(path_join("/usr/include", name));
    const char *folder = is_quoted || !is_systems ? folder_with(reader, name, includer) : NULL;
    if (!folder)
        return;
    ADD(&scan->includes, folder);
    enqueue(reader, path_join(folder, name));
}

static void read_includes(IncludeScanner *reader, const char *path, const char *text)
{
    for (Bytes rest = bytes_of(text); rest.size;) {
        const Bytes line = line_trim(line_next(&rest));
        if (!bytes_start(line, "#"))
            continue;
        const char *argument = str_after(str_trim(str_copy(line.data + 1, line.size - 1)), "include");
        argument = str_trim(str_or(argument, ""));
        if (*argument == '"' || *argument == '<')
            follow(reader, path, str_copy(argument + 1, strcspn(argument + 1, "\">")), *argument == '"');
    }
}

static bool is_foreign_folder(const char *folder)
{
    return folder_is_not_sources(folder) || str_among(path_name(folder), "node_modules site-packages") ||
           file_exists(path_join(folder, "pyvenv.cfg")) || file_exists(path_join(folder, "conda-meta"));
}

// NULL for a source that belongs in the description.
static const char *reason_to_leave_out(const char *path)
{
    for (const char *folder = path_folder(path); !str_equal(folder, "."); folder = path_folder(folder))
        if (file_exists(path_join(folder, "cuninja.json")))
            return str_format(
                "%s: it has a description of its own, so name it as a subproject in \"projects\"", folder);
    const char *platform = source_other_platform(path);
    if (platform)
        return str_format("%s: it is for %s", path, platform);
    const char *text = str_or(file_text(path), "");
    if (str_matches(text, PYTHON_MODULE))
        return str_format("%s: it needs a target of the type \"python\"", path);
    if (str_matches(text, TEST_FRAMEWORK))
        return str_format("%s: it needs a program with its framework in \"pkg_config\" or \"libs\"", path);
    return NULL;
}

const char *import_command_here(void)
{
    if (file_exists("CMakeLists.txt"))
        return "cmake -B build-cmake && cuninja import -- cmake --build build-cmake --clean-first";
    if (file_exists("meson.build"))
        return "meson setup build-meson && cuninja import -- meson compile -C build-meson";
    if (file_exists("Makefile") || file_exists("makefile") || file_exists("GNUmakefile"))
        return "cuninja import -- make -B";
    return NULL;
}

bool source_seems_test(const char *path)
{
    return str_matches(path, "(^|/)(tests?/|test_)|_test\\.[a-z]+$");
}

SourceScan scan_sources(void)
{
    SourceScan scan = {0};
    Globber globber = {.skip = is_foreign_folder, .watched = &(StrList){0}};
    IncludeScanner reader = {&scan, .files.names = glob_search(&globber, "**")};
    if (file_info("include").is_folder)
        ADD(&scan.includes, "include");
    size_t cuda_sources = 0;
    EACH (path, reader.files.names) {
        const Language language = source_language(*path);
        if (!language || language == LANGUAGE_PTX)
            continue;
        const char *reason = reason_to_leave_out(*path);
        if (reason) {
            list_add_unique(&scan.left_out, reason);
            continue;
        }
        if (language == LANGUAGE_CUDA)
            cuda_sources++;
        enqueue(&reader, *path);
    }
    const size_t source_count = reader.queue.count;
    for (size_t i = 0; i < reader.queue.count; i++) {
        const char *path = reader.queue.items[i];
        const char *text = str_or(file_text(path), "");
        if (i < source_count)
            ADD(str_matches(text, MAIN_FUNCTION) ? &scan.programs : &scan.others, path);
        const bool may_be_cuda = i >= source_count || source_language(path) == LANGUAGE_CUDA;
        if (cuda_sources > 1 && may_be_cuda && str_matches(text, DEVICE_PROTOTYPE))
            scan.needs_rdc = true;
        if (str_matches(text, DRIVER_CALL))
            list_add_unique(&scan.libs, "cuda");
        read_includes(&reader, path, text);
    }
    return scan;
}
