#include "run/folder/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define RED "\033[31m"

typedef struct {
    int reader, writer;
    int destination;
} Channel;

static bool tells_of_failure(Bytes line)
{
    return bytes_start(line, "FAILED: ") || bytes_start(line, RED "FAILED: ");
}

// The two forms in head.ninja.
static bool is_own_command(Bytes line)
{
    return bytes_start(line, "exec ") &&
           (bytes_contain(line, " step -B . -C ") || bytes_contain(line, " gen -B . --regenerate"));
}

Bytes command_filter(CommandFilter *filter, Bytes piece)
{
    Buffer shown = {0};
    while (piece.size) {
        const Bytes part = line_next(&piece);
        buffer_add_bytes(&filter->line, part.data, part.size);
        if (!filter->follows_failure)
            buffer_add_bytes(&shown, part.data, part.size);
        if (part.data[part.size - 1] != '\n')
            break;
        const Bytes line = buffer_bytes(&filter->line);
        if (filter->follows_failure && !is_own_command(line))
            buffer_add_bytes(&shown, line.data, line.size);
        filter->follows_failure = tells_of_failure(line);
        filter->line.size = 0;
    }
    return buffer_bytes(&shown);
}

// Ninja fits each progress line to the width. Does nothing without a terminal.
static void copy_window_size(int from, int to)
{
    struct winsize size;
    if (ioctl(from, TIOCGWINSZ, &size) == 0)
        ioctl(to, TIOCSWINSZ, &size);
}

// It is nobody's controlling terminal, so Ctrl-C and Ctrl-Z still come from the real one.
static bool open_terminal(Channel *channel)
{
    channel->reader = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (channel->reader < 0)
        return false;
    const char *name = unlockpt(channel->reader) == 0 ? ptsname(channel->reader) : NULL;
    channel->writer = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    struct termios modes;
    if (channel->writer < 0 || tcgetattr(channel->writer, &modes) != 0) {
        close(channel->reader);
        return false;
    }
    cfmakeraw(&modes);
    tcsetattr(channel->writer, TCSANOW, &modes);
    copy_window_size(channel->destination, channel->writer);
    return true;
}

static bool open_channel(Channel *channel)
{
    if (isatty(channel->destination))
        return open_terminal(channel);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *channel = (Channel){ends[0], ends[1], channel->destination};
    return true;
}

// Like Ninja, goes on with the build if its words cannot be written.
static void pass_on(int destination, Bytes text)
{
    while (text.size) {
        const ssize_t written = write(destination, text.data, text.size);
        if (written < 0 && errno != EINTR)
            return;
        if (written > 0)
            text = (Bytes){text.data + written, text.size - (size_t)written};
    }
}

// Lasts as long as Ninja, which still has something to say after a signal.
static int relay(void *context)
{
    const Channel channel = *(const Channel *)context;
    enum { PIECE_SIZE = 65536 };
    static char piece[PIECE_SIZE];
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    close(channel.writer);
    CommandFilter filter = {0};
    for (ssize_t size = 0; (size = read(channel.reader, piece, sizeof piece)) > 0;) {
        pass_on(channel.destination, command_filter(&filter, (Bytes){piece, (size_t)size}));
        copy_window_size(channel.destination, channel.reader);
    }
    if (filter.follows_failure)
        pass_on(channel.destination, buffer_bytes(&filter.line));
    return 0;
}

static bool are_one_file(int first, int second)
{
    struct stat a;
    struct stat b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static ProcessResult run_captured(StrList ninja, OutputMode mode)
{
    ProcessResult result = process_run(ninja, NULL, mode);
    const Bytes shown = command_filter(&(CommandFilter){0}, bytes_of(result.output));
    result.output = str_copy(shown.data, shown.size);
    return result;
}

ProcessResult relay_run(StrList ninja, OutputMode mode)
{
    if (mode == OUTPUT_CAPTURE_STDOUT || mode == OUTPUT_CAPTURE_BOTH)
        return run_captured(ninja, mode);
    const int destination = mode == OUTPUT_TO_STDERR ? STDERR_FILENO : STDOUT_FILENO;
    const bool has_streams = fcntl(STDOUT_FILENO, F_GETFD) >= 0 && fcntl(STDERR_FILENO, F_GETFD) >= 0;
    Channel channel = {.destination = destination};
    // A long line is no reason to refuse a build.
    if (!has_streams || !open_channel(&channel))
        return process_run(ninja, NULL, mode);
    ProcessSpec spec = {ninja, .output = channel.writer};
    // Where Ninja's errors and its output meet, they must keep their order.
    if (are_one_file(destination, STDERR_FILENO))
        spec.errors = channel.writer;
    pid_t relayer = 0;
    pid_t builder = 0;
    const bool has_relay = process_fork(relay, &channel, &relayer);
    close(channel.reader);
    const bool has_started = has_relay && process_spawn(&spec, &builder);
    close(channel.writer);
    ProcessResult result = {has_started ? process_finish(builder, ninja.items[0]) : 1, ""};
    int status = 0;
    if (has_relay && !process_wait(relayer, &status))
        result.status = 1;
    return result;
}
