// A precompiled header is an image of the compiler's memory. One that serves several sources has a stand-in
// for the module id, and each compiler's private copy gets its own.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *path, *patch, *offsets;
} image = {"", "", ""};

void image_expect(const char *path, const char *patch, const char *offsets)
{
    image.path = path;
    image.patch = patch;
    image.offsets = offsets;
}

static bool is_image(int descriptor)
{
    struct stat mapped;
    struct stat expected;
    return *image.path && fstatat(descriptor, "", &mapped, AT_EMPTY_PATH) == 0 &&
           fstatat(AT_FDCWD, image.path, &expected, 0) == 0 && mapped.st_dev == expected.st_dev &&
           mapped.st_ino == expected.st_ino;
}

void image_mapped(char *address, size_t size, int descriptor, off_t offset)
{
    if (!is_image(descriptor))
        return;
    const size_t patch_size = strlen(image.patch);
    char *end = NULL;
    for (const char *next = image.offsets;; next = end) {
        const off_t at = strtoll(next, &end, 10) - offset;
        if (end == next)
            break;
        // The rest of the file only lists names, to check that the header fits.
        if (at >= 0 && (size_t)at + patch_size <= size)
            memcpy(address + at, image.patch, patch_size);
    }
    report(REPORT_IN_CONTROL);
}
