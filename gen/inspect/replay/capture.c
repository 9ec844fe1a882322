#include "inspect/replay/capture.h"

#include "base/diag.h"
#include "formats/binary/elf.h"
#include "inspect/gpu/figures.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const uint64_t HIGHEST_ADDRESS = 1ULL << 57;

static bool refuse_damage(const char *path, const char *what)
{
    return fail("the capture %s is damaged: %s", path, what) || hint("`cuninja capture` makes a new one");
}

static bool take(Bytes *rest, void *to, size_t size)
{
    const bool ok = binary_copy(*rest, 0, to, size);
    *rest = binary_slice(*rest, size, rest->size - size);
    return ok;
}

static const char *take_string(Bytes *rest)
{
    const char *text = binary_string(*rest, 0);
    const size_t size = strlen(text);
    *rest = binary_slice(*rest, size + 1, rest->size - size - 1);
    return str_copy(text, size);
}

static bool read_regions(Bytes *rest, uint64_t data_end, Capture *capture)
{
    uint64_t end = sizeof(CaptureHeader);
    for (size_t i = 0; i < capture->launch.region_count; i++) {
        CaptureRegion region;
        if (!take(rest, &region, sizeof region) || !region.size || region.offset < end ||
            region.offset > data_end || region.size > data_end - region.offset ||
            region.address > HIGHEST_ADDRESS)
            return false;
        end = region.offset + region.size;
        PUSH(&capture->regions, region);
    }
    return capture->launch.variable_count <= capture->regions.count;
}

static bool read_pointers(Bytes *rest, Capture *capture)
{
    const CaptureLaunch *launch = &capture->launch;
    for (size_t i = 0; i < launch->pointer_count; i++) {
        CapturePointer pointer;
        if (!take(rest, &pointer, sizeof pointer) || pointer.holder_kind > HELD_BY_REGION ||
            pointer.region >= launch->region_count ||
            pointer.offset > capture->regions.items[pointer.region].size)
            return false;
        const bool is_parameter = pointer.holder_kind == HELD_BY_PARAMETER;
        if (pointer.holder >= (is_parameter ? launch->parameter_count : launch->region_count))
            return false;
        PUSH(&capture->pointers, pointer);
    }
    return true;
}

static bool read_parameters(Bytes *rest, Capture *capture)
{
    for (size_t i = 0; i < capture->launch.parameter_count; i++) {
        uint32_t size = 0;
        if (!take(rest, &size, sizeof size))
            return false;
        PUSH(&capture->parameters, {NULL, size});
    }
    EACH (parameter, capture->parameters) {
        if (parameter->size > rest->size)
            return false;
        parameter->data = str_copy(parameter->size ? rest->data : "", parameter->size);
        *rest = binary_slice(*rest, parameter->size, rest->size - parameter->size);
    }
    return true;
}

static bool read_names(Bytes *rest, Capture *capture)
{
    capture->symbol = take_string(rest);
    capture->gpu = take_string(rest);
    for (size_t i = 0; i < capture->launch.variable_count; i++)
        ADD(&capture->variables, take_string(rest));
    return *capture->symbol && !list_has(capture->variables, "") && !rest->size;
}

bool capture_parse(const char *path, Bytes file, Capture *capture)
{
    *capture = (Capture){.file = file};
    CaptureHeader header;
    if (!binary_copy(file, 0, &header, sizeof header) ||
        memcmp(header.magic, CAPTURE_MAGIC, sizeof header.magic) != 0)
        return refuse_damage(path, "it does not start as one");
    if (header.version != CAPTURE_VERSION)
        return fail("the capture %s has format %" PRIu64 ", which this cuninja cannot read", path,
                    header.version) ||
               hint("`cuninja capture` makes a new one");
    Bytes index = binary_slice(file, header.index_offset, header.index_size);
    if (!index.size || header.index_offset + header.index_size != file.size)
        return refuse_damage(path, "its size has changed");
    if (XXH3_64bits(index.data, index.size) != header.index_checksum)
        return refuse_damage(path, "its index has changed");
    capture->id = str_format("%016" PRIx64, header.index_checksum);
    if (!take(&index, &capture->launch, sizeof capture->launch) ||
        !read_regions(&index, header.index_offset, capture) || !read_pointers(&index, capture) ||
        !read_parameters(&index, capture) || !read_names(&index, capture))
        return refuse_damage(path, "its index makes no sense");
    return true;
}

bool capture_open(const char *path, Capture *capture)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0)
        return fail_system("cannot read %s", path);
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    const char *data =
        size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0) : "";
    const bool ok = data != MAP_FAILED || fail_system("cannot read %s", path);
    close(file);
    return ok && capture_parse(path, (Bytes){data, size}, capture);
}

void capture_close(Capture *capture)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only to drop the const
    munmap((void *)(uintptr_t)capture->file.data, capture->file.size);
    capture->file = (Bytes){0};
}

Bytes capture_region_bytes(const Capture *capture, size_t region)
{
    return binary_slice(capture->file, capture->regions.items[region].offset,
                        capture->regions.items[region].size);
}

bool capture_check_memory(const char *path, const Capture *capture)
{
    for (size_t i = 0; i < capture->regions.count; i++) {
        const Bytes bytes = capture_region_bytes(capture, i);
        uint64_t checksum = 0;
        for (size_t at = 0; at < bytes.size; at += CAPTURE_CHUNK)
            checksum = XXH3_64bits_withSeed(
                bytes.data + at, bytes.size - at < CAPTURE_CHUNK ? bytes.size - at : CAPTURE_CHUNK, checksum);
        if (checksum != capture->regions.items[i].checksum)
            return refuse_damage(path, "its memory has changed");
    }
    return true;
}

uint64_t capture_memory_size(const Capture *capture)
{
    uint64_t size = 0;
    EACH (region, capture->regions)
        size += region->size;
    return size;
}

static const char *sizes_text(const uint32_t sizes[3])
{
    return dim3_text((Dim3){sizes[0], sizes[1], sizes[2]});
}

const char *shape_text(const LaunchShape *shape)
{
    Buffer text = {0};
    buffer_format(&text, "%s/%s", sizes_text(shape->grid), sizes_text(shape->block));
    if ((uint64_t)shape->cluster[0] * shape->cluster[1] * shape->cluster[2] > 1)
        buffer_format(&text, ", cluster %s", sizes_text(shape->cluster));
    if (shape->shared)
        buffer_format(&text, ", %" PRIu32 " B shared", shape->shared);
    return buffer_text(&text);
}

const char *size_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < COUNT(units); unit++)
        size /= 1000;
    return str_format("%.3g %s", size, units[unit]);
}
