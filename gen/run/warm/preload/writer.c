// cc1plus reads each file whole, and then takes it line by line from that buffer. It is held as it writes the
// line marker that leads into the edited file, or back into it. Until then the buffer has only the lines
// before the point, and room to spare. Each fork fills in the rest, padded with blanks. No file or line is
// added, so markers, the include level and the depfile are those of a cold run.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROOM_TO_GROW = 64 * 1024 };

// Stands for the rest, and fails the run of a preprocessor that reads ahead or works on a copy.
static const char TRAP[] = "#error\n";

static struct {
    Text text;
    struct stat status; // as it is on disk
    // As the preprocessor knows it.
    char *buffer;
    size_t size;
    struct timespec modified;
    int descriptor;
    bool is_read;
} edited = {.descriptor = -1};

static Text output;
static size_t output_capacity;

static void load_edited(void)
{
    const int descriptor = openat(AT_FDCWD, hold.edited, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstatat(descriptor, "", &edited.status, AT_EMPTY_PATH) != 0 ||
        !read_whole(descriptor, &edited.text) || edited.text.size < hold.fixed)
        give_up(EXIT_STALE, hold.edited, "has changed");
    close(descriptor);
}

// The file's first `count` bytes, and blanks on a line of their own.
static void fill(char *buffer, size_t from, size_t count)
{
    memcpy(buffer + from, edited.text.data + from, count - from);
    memset(buffer + count, ' ', edited.size - count);
    if (count && edited.text.data[count - 1] != '\n')
        buffer[count] = '\n';
}

// Whether it could matter that more follows: after a backslash, or in the line number that older versions
// give after an #include. Those do not share.
static bool has_open_end(Text text)
{
    while (text.size && strchr(" \t\r\n\f\v", text.data[text.size - 1]))
        text.size--;
    if (!text.size)
        return false;
    const char *end = text.data + text.size;
    const char *line = memrchr(text.data, '\n', text.size);
    if (!line)
        line = text.data;
    const size_t size = (size_t)(end - line);
    return end[-1] == '\\' || memmem(line, size, "?\?/", 3) ||
           (!hold.is_shared && memmem(line, size, "include", 7));
}

static void fill_in_rest(void)
{
    const Text held = edited.text;
    load_edited();
    const Text text = edited.text;
    if (memcmp(held.data, text.data, hold.fixed) != 0)
        give_up(EXIT_STALE, hold.edited, "has changed before the holding point");
    free(held.data);
    if (text.size >= edited.size)
        give_up(EXIT_STALE, hold.edited, "has outgrown its room");
    const bool may_have_byte_order_mark = !hold.fixed && text.size && text.data[0] == '\xef';
    if (may_have_byte_order_mark || has_open_end(text))
        give_up(EXIT_DOUBT, hold.edited, "starts or ends in a way that rules out padding");
    fill(edited.buffer, hold.fixed, text.size);
}

void writer_opened(const char *path, int descriptor)
{
    if (descriptor == edited.descriptor)
        edited.descriptor = -1;
    if (descriptor >= 0 && !edited.size && strcmp(path, hold.edited) == 0) {
        load_edited();
        edited.size = edited.text.size + (hold.is_shared ? SHARED_SOURCE_ROOM : ROOM_TO_GROW);
        edited.modified = edited.status.st_mtim;
        edited.descriptor = descriptor;
    }
}

// "#pragma once" knows a file by its size, date and content. So the edited file must look the same under each
// of its names, and a copy of it cannot be served.
void writer_adjust_status(int descriptor, struct stat *status)
{
    const bool looks_alike = edited.size && S_ISREG(status->st_mode) &&
                             status->st_size == edited.status.st_size &&
                             status->st_mtime == edited.status.st_mtime;
    if (!looks_alike && descriptor != edited.descriptor)
        return;
    if (!looks_alike || status->st_ino != edited.status.st_ino || status->st_dev != edited.status.st_dev)
        give_up(EXIT_DOUBT, hold.edited, "has the size and date of another file");
    edited.descriptor = descriptor;
    edited.is_read = false;
    status->st_size = (off_t)edited.size;
    status->st_mtim = edited.modified;
}

bool writer_read(int descriptor, char *buffer, size_t size, ssize_t *result)
{
    if (descriptor != edited.descriptor)
        return false;
    *result = 0;
    if (edited.is_read) {
        edited.descriptor = -1;
        return true;
    }
    if (size != edited.size || (edited.buffer && !hold.is_past_point))
        give_up(EXIT_DOUBT, hold.edited, "is read more than once");
    if (hold.is_past_point) {
        fill(buffer, 0, edited.text.size);
    } else {
        fill(buffer, 0, hold.fixed);
        memcpy(buffer + hold.fixed, TRAP, sizeof TRAP - 1);
        edited.buffer = buffer;
    }
    edited.is_read = true;
    *result = (ssize_t)size;
    return true;
}

static bool has_written(const char *line)
{
    const size_t size = strlen(line);
    return output.size >= size && memcmp(output.data + output.size - size, line, size) == 0;
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
    (void)cookie;
    if (output.size + size > output_capacity) {
        output_capacity = 2 * (output.size + size);
        output.data = resized(output.data, output_capacity);
    }
    memcpy(output.data + output.size, data, size);
    output.size += size;
    if (hold.is_shared && !hold.is_past_point)
        hold.offset = has_written(HOLDING_LINE) ? output.size : SIZE_MAX;
    if (!hold.is_past_point && output.size >= hold.offset) {
        // After an error the trap may have sprung, and the buffer be freed.
        if (output.size > hold.offset || !edited.buffer || lseek(STDERR_FILENO, 0, SEEK_CUR) != 0)
            give_up(EXIT_DOUBT, "it", "prints messages, or does not come to the holding point");
        reach_point();
        fill_in_rest();
    }
    return (ssize_t)size;
}

static int close_stream(void *cookie)
{
    (void)cookie;
    const int descriptor = openat(AT_FDCWD, hold.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0 || !write_whole(descriptor, output) || close(descriptor) != 0)
        give_up(EXIT_DOUBT, hold.text, "cannot be written");
    return 0;
}

FILE *writer_open(void)
{
    report(REPORT_IN_CONTROL);
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){NULL, write_stream, NULL, close_stream});
    if (!stream || setvbuf(stream, NULL, _IOLBF, BUFSIZ) != 0)
        give_up(EXIT_DOUBT, hold.text, "cannot be opened");
    return stream;
}
