// Writes a launch in the format of capture_format.h.
#include "inspect/verify/preload/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SPARE_DISK = 64 << 20, GPU_NAME_SIZE = 256 };

// A part of the index.
typedef struct {
    FILE *stream;
    char *data;
    size_t size;
} IndexPart;

typedef struct {
    const SeenLaunch *launch;
    CuFunction function;
    int file;
    uint64_t end;
    CaptureLaunch head;
    LaunchMemory reach;
    IndexPart sizes, parameters, strings;
} Saver;

__attribute__((format(printf, 2, 3))) static bool miss(const Saver *saver, const char *pattern, ...)
{
    char *reason = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    const int size = vasprintf(&reason, pattern, arguments);
    va_end(arguments);
    log_line("missed %s %s", saver->launch->kernel->symbol, size < 0 ? "out of memory" : reason);
    if (size >= 0)
        free(reason);
    return false;
}

static bool succeeds(const Saver *saver, const char *action, CuResult result)
{
    return !result || miss(saver, "cannot %s: %s", action, driver_error(&driver, result));
}

static bool write_at(int file, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(file, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

static bool put(const Saver *saver, const void *data, size_t size, uint64_t offset)
{
    return write_at(saver->file, data, size, offset) ||
           miss(saver, "cannot write to %s: %s", plan.folder, strerror(errno));
}

// The caller frees `path`.
static int create_file(const char *extension, char **path)
{
    if (asprintf(path, "%s/XXXXXX%s", plan.folder, extension) >= 0)
        return mkostemps(*path, (int)strlen(extension), O_CLOEXEC);
    *path = NULL;
    return -1;
}

CuFunction function_of(CuFunction handle)
{
    CuModule module = NULL;
    CuFunction function = NULL;
    if (!driver.cuFuncGetModule(&module, handle))
        return handle;
    return driver.cuKernelGetFunction(&function, handle) ? NULL : function;
}

static void add_string(Saver *saver, const char *text)
{
    fwrite(text, 1, strlen(text) + 1, saver->strings.stream);
}

static bool describe(Saver *saver)
{
    CaptureLaunch *head = &saver->head;
    char name[GPU_NAME_SIZE] = "";
    int device = 0;
    int major = 0;
    int minor = 0;
    int value = 0;
    if (!succeeds(saver, "find its GPU", driver.cuCtxGetDevice(&device)))
        return false;
    driver.cuDeviceGetName(name, sizeof name - 1, device);
    driver.cuDeviceGetUuid(head->uuid, device);
    driver.cuDeviceGetAttribute(&major, CU_DEVICE_MAJOR, device);
    driver.cuDeviceGetAttribute(&minor, CU_DEVICE_MINOR, device);
    driver.cuCtxGetLimit(&head->stack_size, CU_LIMIT_STACK);
    head->arch = (uint32_t)(major * 10 + minor);
    head->shape = saver->launch->shape;
    head->number = saver->launch->number;
    head->carveout = -1;
    driver.cuFuncGetAttribute(&head->carveout, CU_FUNCTION_CARVEOUT, saver->function);
    head->has_large_clusters =
        !driver.cuFuncGetAttribute(&value, CU_FUNCTION_LARGE_CLUSTERS, saver->function) && value;
    // cudaFuncSetAttribute can give the cluster's size in place of the launch.
    for (int i = 0; i < 3 && !saver->launch->shape.cluster[0]; i++)
        if (!driver.cuFuncGetAttribute(&value, CU_FUNCTION_CLUSTER_WIDTH + i, saver->function))
            head->shape.cluster[i] = (uint32_t)value;
    add_string(saver, saver->launch->kernel->symbol);
    add_string(saver, name);
    return true;
}

static bool add_variables(Saver *saver)
{
    const PlannedKernel *kernel = saver->launch->kernel;
    CuModule module = NULL;
    if (!succeeds(saver, "find its module", driver.cuFuncGetModule(&module, saver->function)))
        return false;
    for (size_t i = 0; i < kernel->variable_count; i++) {
        CuAddress address = 0;
        size_t size = 0;
        // Only the other side may have it.
        if (driver.cuModuleGetGlobal(&address, &size, module, kernel->variables[i]) || !size)
            continue;
        reach_add_variable(&saver->reach, address, size);
        add_string(saver, kernel->variables[i]);
    }
    return true;
}

static const char *packed_parameters(void **extra)
{
    for (; extra && extra[0]; extra += 2)
        if ((uintptr_t)extra[0] == CU_EXTRA_BUFFER)
            return extra[1];
    return NULL;
}

static bool add_parameters(Saver *saver)
{
    const SeenLaunch *launch = saver->launch;
    const char *packed = packed_parameters(launch->extra);
    size_t offset = 0;
    size_t size = 0;
    for (uint32_t i = 0; !driver.cuFuncGetParamInfo(saver->function, i, &offset, &size); i++) {
        if (!launch->parameters && !packed)
            return miss(saver, "its launch has no arguments");
        const char *bytes = launch->parameters ? launch->parameters[i] : packed + offset;
        fwrite(&(uint32_t){(uint32_t)size}, sizeof(uint32_t), 1, saver->sizes.stream);
        fwrite(bytes, 1, size, saver->parameters.stream);
        reach_scan(&saver->reach, (CapturePointer){.holder_kind = HELD_BY_PARAMETER, .holder = i}, bytes,
                   size);
        saver->head.parameter_count++;
    }
    return true;
}

uint64_t arguments_hash(const SeenLaunch *launch)
{
    enum { WIDEST_ACCESS = 16 };
    const char *packed = packed_parameters(launch->extra);
    CuFunction function = launch->parameters || packed ? function_of(launch->function) : NULL;
    uint64_t hash = 0;
    size_t offset = 0;
    size_t size = 0;
    for (uint32_t i = 0; function && !driver.cuFuncGetParamInfo(function, i, &offset, &size); i++) {
        const char *bytes = launch->parameters ? launch->parameters[i] : packed + offset;
        for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
            uint64_t word = 0;
            Range range;
            memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
            if (word > UINT32_MAX && allocation_at(word, &range))
                word = UINT64_MAX - word % WIDEST_ACCESS;
            hash = XXH3_64bits_withSeed(&word, sizeof word, hash);
        }
    }
    return hash;
}

static bool check_room(const Saver *saver, size_t first_region)
{
    uint64_t needed = SPARE_DISK;
    struct statvfs disk;
    for (size_t i = first_region; i < saver->reach.region_count; i++)
        needed += saver->reach.regions[i].size;
    if (fstatvfs(saver->file, &disk) != 0 || needed <= disk.f_bavail * disk.f_frsize)
        return true;
    return miss(saver, "the disk cannot hold its memory: that needs %.0f MB more, and %s has %.0f MB free",
                (double)needed / 1e6, plan.folder, (double)(disk.f_bavail * disk.f_frsize) / 1e6);
}

static bool is_zero(const char *bytes, size_t size)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool add_region(Saver *saver, uint32_t index, char *chunk)
{
    const CaptureRegion region = saver->reach.regions[index];
    CuStream stream = saver->reach.stream;
    const uint64_t start = (saver->end + CAPTURE_ALIGNMENT - 1) / CAPTURE_ALIGNMENT * CAPTURE_ALIGNMENT;
    uint64_t checksum = 0;
    for (uint64_t at = 0; at < region.size; at += CAPTURE_CHUNK) {
        const size_t size = region.size - at < CAPTURE_CHUNK ? region.size - at : CAPTURE_CHUNK;
        if (!succeeds(saver, "read its memory",
                      driver.cuMemcpyAsync((uintptr_t)chunk, region.address + at, size, stream)) ||
            !succeeds(saver, "read its memory", driver.cuStreamSynchronize(stream)))
            return false;
        checksum = XXH3_64bits_withSeed(chunk, size, checksum);
        if (is_zero(chunk, size))
            continue;
        reach_scan(&saver->reach,
                   (CapturePointer){.holder_kind = HELD_BY_REGION, .holder = index, .holder_offset = at},
                   chunk, size);
        if (!put(saver, chunk, size, start + at))
            return false;
    }
    saver->reach.regions[index].offset = start;
    saver->reach.regions[index].checksum = checksum;
    saver->end = start + region.size;
    return true;
}

static bool add_regions(Saver *saver)
{
    char *chunk = allocate(CAPTURE_CHUNK, 1);
    bool ok = true;
    for (size_t i = 0, checked = 0; ok && i < saver->reach.region_count; i++) {
        if (i == checked) {
            ok = check_room(saver, i);
            checked = saver->reach.region_count;
        }
        ok = ok && add_region(saver, (uint32_t)i, chunk);
    }
    free(chunk);
    return ok;
}

static bool section_open(IndexPart *section)
{
    section->stream = open_memstream(&section->data, &section->size);
    return section->stream;
}

static void section_free(IndexPart *section)
{
    if (section->stream)
        fclose(section->stream);
    free(section->data);
}

static bool section_copy(IndexPart *from, const IndexPart *to)
{
    return fflush(from->stream) == 0 && fwrite(from->data, 1, from->size, to->stream) == from->size;
}

static bool add_index(Saver *saver, IndexPart *index)
{
    const LaunchMemory *reach = &saver->reach;
    saver->head.variable_count = (uint32_t)reach->variable_count;
    saver->head.region_count = (uint32_t)reach->region_count;
    saver->head.pointer_count = (uint32_t)reach->pointer_count;
    fwrite(&saver->head, sizeof saver->head, 1, index->stream);
    for (size_t i = 0; i < reach->region_count; i++)
        fwrite(&reach->regions[i], sizeof *reach->regions, 1, index->stream);
    for (size_t i = 0; i < reach->pointer_count; i++)
        fwrite(&reach->pointers[i], sizeof *reach->pointers, 1, index->stream);
    if (!section_copy(&saver->sizes, index) || !section_copy(&saver->parameters, index) ||
        !section_copy(&saver->strings, index) || fflush(index->stream) != 0)
        return miss(saver, "out of memory");
    const CaptureHeader header = {CAPTURE_MAGIC, CAPTURE_VERSION, saver->end, index->size,
                                  XXH3_64bits(index->data, index->size)};
    return put(saver, index->data, index->size, saver->end) && put(saver, &header, sizeof header, 0);
}

static bool write_launch(Saver *saver)
{
    IndexPart index = {0};
    bool ok = (section_open(&index) && section_open(&saver->sizes) && section_open(&saver->parameters) &&
               section_open(&saver->strings)) ||
              miss(saver, "out of memory");
    allocations_refresh();
    ok = ok && describe(saver) && add_variables(saver) && add_parameters(saver) && add_regions(saver) &&
         add_index(saver, &index);
    section_free(&index);
    section_free(&saver->sizes);
    section_free(&saver->parameters);
    section_free(&saver->strings);
    reach_free(&saver->reach);
    return ok;
}

void launch_save(const SeenLaunch *launch, CuStream stream)
{
    Saver *saver = allocate(1, sizeof *saver);
    char *path = NULL;
    saver->launch = launch;
    saver->reach.stream = stream;
    saver->end = sizeof(CaptureHeader);
    saver->function = function_of(launch->function);
    saver->file = create_file(".capture", &path);
    if (saver->file < 0) {
        miss(saver, "cannot write to %s: %s", plan.folder, strerror(errno));
    } else if ((saver->function || miss(saver, "the driver cannot load it")) &&
               succeeds(saver, "finish the work before it", wait_before(launch->kernel, stream)) &&
               write_launch(saver)) {
        plan.bytes_saved += saver->end;
        log_line("saved %s %d %s", launch->kernel->symbol, (int)getpid(), basename(path));
    } else {
        unlink(path);
    }
    if (saver->file >= 0)
        close(saver->file);
    free(path);
    free(saver);
}

void module_save(const char *cubin, size_t size)
{
    bool is_wanted = false;
    for (size_t i = 0; i < plan.kernel_count && !is_wanted; i++)
        is_wanted = memmem(cubin, size, plan.kernels[i].symbol, strlen(plan.kernels[i].symbol) + 1);
    char *path = NULL;
    const int file = is_wanted ? create_file(".cubin", &path) : -1;
    if (file >= 0 && write_at(file, cubin, size, 0))
        log_line("module %d %s", (int)getpid(), basename(path));
    if (file >= 0)
        close(file);
    free(path);
}
