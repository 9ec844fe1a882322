// cicc and cudafe++ read the preprocessed file through streams that show no byte after the holding point
// until they have forked. So each fork is the process that a cold run on its text would have been.
#include "run/warm/preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

// For all streams: a second one fetches the lines that messages quote.
static int input = -1;
// What precedes that file, for a tool that serves several sources.
static const char *head;
static size_t head_size;

static void map_head(void)
{
    const int descriptor = openat(AT_FDCWD, FILES_PATH HEAD_FILE, O_RDONLY | O_CLOEXEC);
    head_size = hold.offset;
    head = mmap(NULL, head_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (head == MAP_FAILED || close(descriptor) != 0)
        give_up(EXIT_DOUBT, "the shared text", "cannot be read");
}

static ssize_t read_at(char *buffer, size_t size, size_t position)
{
    if (position >= head_size)
        return pread(input, buffer, size, (off_t)(position - head_size));
    size = MIN(size, head_size - position);
    memcpy(buffer, head + position, size);
    return (ssize_t)size;
}

static void open_input(void)
{
    input = openat(AT_FDCWD, hold.text, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        give_up(EXIT_DOUBT, hold.text, "cannot be opened");
}

void reader_hold_now(void)
{
    if (hold.is_past_point)
        return;
    if (input < 0)
        give_up(EXIT_DOUBT, "it", "reads the module id first");
    close(input);
    input = -1;
    reach_point();
    open_input();
}

static ssize_t read_stream(void *cookie, char *buffer, size_t size)
{
    size_t *position = cookie;
    if (*position >= hold.offset)
        reader_hold_now();
    if (!hold.is_past_point && size > hold.offset - *position)
        size = hold.offset - *position;
    const ssize_t count = read_at(buffer, size, *position);
    if (count > 0)
        *position += (size_t)count;
    return count;
}

static int seek_stream(void *cookie, off64_t *offset, int whence)
{
    size_t *position = cookie;
    if (whence == SEEK_END)
        give_up(EXIT_DOUBT, "it", "asks for the size of its input");
    if (whence == SEEK_CUR)
        *offset += (off64_t)*position;
    if (*offset < 0) {
        errno = EINVAL;
        return -1;
    }
    *position = (size_t)*offset;
    return 0;
}

static int close_stream(void *cookie)
{
    free(cookie);
    return 0;
}

FILE *reader_open(void)
{
    if (input < 0) {
        report(REPORT_IN_CONTROL);
        open_input();
        if (hold.is_shared)
            map_head();
    }
    size_t *position = resized(NULL, sizeof *position);
    *position = 0;
    FILE *stream =
        fopencookie(position, "r", (cookie_io_functions_t){read_stream, NULL, seek_stream, close_stream});
    if (!stream)
        give_up(EXIT_DOUBT, hold.text, "cannot be opened");
    // Such a stream would be locked for each getc.
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}
