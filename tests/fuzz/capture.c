// The input is the index of a capture, and then PTX, with a form feed between. It is also tried as a whole
// file.
#include "fuzz.h"

#include "inspect/verify/buffers.h"

#include <string.h>
#include <xxhash.h>

enum { MEMORY_SIZE = 4096 };

// No fuzzer would find the checksum.
static Bytes file_around(Bytes index)
{
    const CaptureHeader header = {CAPTURE_MAGIC, CAPTURE_VERSION, MEMORY_SIZE, index.size,
                                  XXH3_64bits(index.data, index.size)};
    char *file = arena_alloc(MEMORY_SIZE + index.size);
    memcpy(file, &header, sizeof header);
    memcpy(file + MEMORY_SIZE, index.data, index.size);
    return (Bytes){file, MEMORY_SIZE + index.size};
}

static KernelStores stores_in(const char *ptx)
{
    const PtxModule *module = ptx_parse("k.ptx", ptx);
    PtxItems items = {0};
    for (size_t i = 0; module && i < module->items.count; i++)
        if (module->items.items[i].name)
            PUSH(&items, &module->items.items[i]);
    return kernel_stores(items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Bytes input = fuzz_begin(data, size);
    const char *feed = memrchr(input.data, '\f', input.size);
    const KernelStores stores = stores_in(feed ? feed + 1 : "");
    Capture capture;
    if (!capture_parse("c", input, &capture) &&
        !capture_parse("c", file_around((Bytes){input.data, feed ? (size_t)(feed - input.data) : size}),
                       &capture))
        return 0;
    (void)capture_check_memory("c", &capture);
    fuzz_require(*shape_text(&capture.launch.shape));
    // Each byte is in one buffer.
    const BufferViews views = buffers_of(&capture, &stores, (NamedTypes){0});
    uint64_t covered = 0;
    EACH (view, views) {
        fuzz_require(view->end <= capture_region_bytes(&capture, view->region).size);
        fuzz_require(view->begin % element_size(view->type) == 0);
        covered += view->end - view->begin;
    }
    fuzz_require(covered == capture_memory_size(&capture));
    return 0;
}
