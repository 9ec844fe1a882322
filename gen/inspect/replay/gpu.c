#include "inspect/replay/gpu.h"

#include "base/diag.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// A stray access within the margin is seen as such, where one beyond it only crashes.
enum { GPU_PAGE = 2 << 20, MARGIN = 64 << 10, RESERVATION_UNIT = 32 << 20, NAME_SIZE = 256 };

Driver cuda;
static AddressRanges reserved;

bool gpu_check(const char *action, CuResult result)
{
    return !result || fail("cannot %s: %s", action, driver_error(&cuda, result));
}

static bool refuse_without_gpu(const char *reason)
{
    return fail("there is no GPU to run the kernels on: %s", reason) ||
           hint("check `nvidia-smi` and CUDA_VISIBLE_DEVICES; `cuninja sass --diff` and `cuninja report` "
                "need no GPU");
}

static bool load_driver(void)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return refuse_without_gpu("NVIDIA's driver is not installed");
    const char *missing = driver_bind(&cuda, library);
    if (missing)
        return fail("the driver is older than CUDA 12.4: it has no %s", missing);
    const CuResult result = cuda.cuInit(0);
    int count = 0;
    if (result)
        return refuse_without_gpu(driver_error(&cuda, result));
    return (!cuda.cuDeviceGetCount(&count) && count) || refuse_without_gpu("the driver shows none");
}

static unsigned arch_of(int device)
{
    int major = 0;
    int minor = 0;
    cuda.cuDeviceGetAttribute(&major, CU_DEVICE_MAJOR, device);
    cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_MINOR, device);
    return (unsigned)(major * 10 + minor);
}

static int probe(void *arch)
{
    if (!load_driver())
        return EXIT_FAILURE;
    *(unsigned *)arch = arch_of(0);
    return EXIT_SUCCESS;
}

bool gpu_probe(unsigned *arch)
{
    unsigned *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_system("cannot ask the driver");
    pid_t child = 0;
    const int status = process_fork(probe, shared, &child) ? process_finish(child, "the CUDA driver") : -1;
    *arch = *shared;
    munmap(shared, sizeof *shared);
    return status == EXIT_FAILURE ? fail_quietly() : !status;
}

static int by_start(const void *a, const void *b)
{
    const CuAddress first = ((const AddressRange *)a)->start;
    const CuAddress second = ((const AddressRange *)b)->start;
    return (first > second) - (first < second);
}

static AddressRanges widened(AddressRanges ranges, uint64_t unit)
{
    AddressRanges joined = {0};
    if (ranges.count)
        qsort(ranges.items, ranges.count, sizeof *ranges.items, by_start);
    EACH (range, ranges) {
        const AddressRange whole = {range->start / unit * unit, (range->end + unit - 1) / unit * unit};
        if (!joined.count || whole.start > LAST(joined).end)
            PUSH(&joined, whole);
        else if (whole.end > LAST(joined).end)
            LAST(joined).end = whole.end;
    }
    return joined;
}

AddressRanges capture_pages(const Capture *capture)
{
    AddressRanges ranges = {0};
    for (size_t i = capture->variables.count; i < capture->regions.count; i++) {
        const CaptureRegion *region = &capture->regions.items[i];
        PUSH(&ranges, {region->address, region->address + region->size + MARGIN});
    }
    return widened(ranges, GPU_PAGE);
}

bool gpu_start(AddressRanges wanted)
{
    if (!load_driver())
        return false;
    // Before there is a context, which would take some of them.
    const AddressRanges ranges = widened(wanted, RESERVATION_UNIT);
    EACH (range, ranges) {
        const size_t size = range->end - range->start;
        CuAddress given = 0;
        if (cuda.cuMemAddressReserve(&given, size, GPU_PAGE, range->start, 0))
            continue;
        if (given == range->start)
            PUSH(&reserved, *range);
        else
            cuda.cuMemAddressFree(given, size);
    }
    return true;
}

static const char *name_of(int device)
{
    char name[NAME_SIZE] = "";
    cuda.cuDeviceGetName(name, sizeof name - 1, device);
    return str_copy(name, strlen(name));
}

bool gpu_choose(const Capture *capture, int *device)
{
    int count = 0;
    *device = -1;
    cuda.cuDeviceGetCount(&count);
    for (int i = 0; i < count; i++) {
        uint8_t uuid[sizeof capture->launch.uuid] = {0};
        cuda.cuDeviceGetUuid(uuid, i);
        if (str_equal(name_of(i), capture->gpu) && arch_of(i) == capture->launch.arch &&
            (*device < 0 || memcmp(uuid, capture->launch.uuid, sizeof uuid) == 0))
            *device = i;
    }
    if (*device < 0)
        return fail("the capture is stale: it is from another GPU, %s, and this is %s; `cuninja capture` "
                    "makes a new one",
                    capture->gpu, name_of(0));
    CuContext context = NULL;
    return gpu_check("start the GPU", cuda.cuDevicePrimaryCtxRetain(&context, *device)) &&
           gpu_check("start the GPU", cuda.cuCtxSetCurrent(context));
}

static bool is_reserved(AddressRange range)
{
    EACH (own, reserved)
        if (own->start <= range.start && range.end <= own->end)
            return true;
    return false;
}

bool gpu_map(AddressRange range, int device, CuAddress *address)
{
    const size_t size = range.end - range.start;
    const CuAllocationProperties kind = {
        .type = CU_ALLOCATION_PINNED, .location = CU_LOCATION_DEVICE, .device = device};
    const CuAccess access = {CU_LOCATION_DEVICE, device, CU_ACCESS_READ_WRITE};
    const char *action = str_format("get %s on the GPU", size_text(size));
    uint64_t memory = 0;
    *address = range.start;
    if (!is_reserved(range) && !gpu_check(action, cuda.cuMemAddressReserve(address, size, GPU_PAGE, 0, 0)))
        return false;
    if (!gpu_check(action, cuda.cuMemCreate(&memory, size, &kind, 0)))
        return false;
    const bool ok =
        gpu_check(action, cuda.cuMemMap(*address, size, 0, memory, 0)) &&
        gpu_check(str_concat("use memory to ", action), cuda.cuMemSetAccess(*address, size, &access, 1));
    // The mapping keeps it.
    cuda.cuMemRelease(memory);
    return ok;
}

void gpu_unmap(AddressRange range, CuAddress address)
{
    cuda.cuMemUnmap(address, range.end - range.start);
    if (!is_reserved(range))
        cuda.cuMemAddressFree(address, range.end - range.start);
}

bool gpu_copy(CuAddress to, CuAddress from, size_t size)
{
    return gpu_check("copy memory", cuda.cuMemcpyAsync(to, from, size, NULL));
}

bool gpu_copy_and_wait(CuAddress to, CuAddress from, size_t size)
{
    return gpu_copy(to, from, size) && gpu_check("copy memory", cuda.cuStreamSynchronize(NULL));
}
