#include "run/warm/launch.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "model/probe/accesses.h"
#include "run/memory/peaks.h"
#include "run/warm/protocol.h"
#include "run/warm/servers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n.globl preload_start, preload_end\npreload_start:\n"
        ".incbin \"" PRELOAD_LIBRARY "\"\npreload_end:\n.popsection\n");
extern const char preload_start[], preload_end[];

// These differ from build to build, or between Ninja, Make and the nvcc wrapper, and no compiler reads them.
#define PASSING_VARIABLES                                                                                    \
    "_ OLDPWD SHLVL MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES MAKE_TERMOUT MAKE_TERMERR LD_PRELOAD "          \
    "ASAN_OPTIONS"

enum { ANSWER_MILLISECONDS = 5000, FOREVER = -1 };
// The highest status by which the tools report errors in the source, and not trouble of their own.
enum { SOURCE_ERROR = 2 };

typedef struct {
    int descriptors[SENT_COUNT];
} Channels;

static Outcome lost(const char *reason)
{
    return (Outcome){.status = -1, .reason = reason, .is_stale = true};
}

// Close them even on failure.
static bool channels_open(Channels *channels, const char *files)
{
    int *all = channels->descriptors;
    all[SENT_FOLDER] = open(".", O_PATH | O_CLOEXEC);
    all[SENT_FILES] = open(files, O_PATH | O_CLOEXEC);
    all[SENT_STDOUT] = memfd_create("output", MFD_CLOEXEC);
    all[SENT_STDERR] = memfd_create("messages", MFD_CLOEXEC);
    all[SENT_REPORT] = memfd_create("report", 0);
    for (size_t i = 0; i < SENT_COUNT; i++)
        if (all[i] <= STDERR_FILENO)
            return false;
    return true;
}

static void channels_close(const Channels *channels)
{
    for (size_t i = 0; i < SENT_COUNT; i++)
        if (channels->descriptors[i] >= 0)
            close(channels->descriptors[i]);
}

static bool channel_read(const Channels *channels, SentDescriptor which, Bytes *content)
{
    const int descriptor = channels->descriptors[which];
    return lseek(descriptor, 0, SEEK_SET) == 0 && file_read_descriptor(descriptor, content);
}

static Outcome outcome_of(const Channels *channels, int wait_status)
{
    Outcome outcome = {.status = -1};
    Bytes output;
    Bytes report;
    if (!channel_read(channels, SENT_STDOUT, &output) || !channel_read(channels, SENT_REPORT, &report) ||
        !channel_read(channels, SENT_STDERR, &outcome.messages))
        return lost("its messages cannot be read");
    const char *reason = str_after(report.data, REPORT_IN_CONTROL);
    if (!reason && report.size)
        return lost(report.data);
    if (!reason)
        return lost("it is static or wrapped, or opens its files in another way");
    if (*reason)
        outcome.reason = reason;
    const int status = process_exit_status(wait_status);
    outcome.is_stale = status > SOURCE_ERROR && status != EXIT_DOUBT;
    if (status > SOURCE_ERROR)
        outcome.reason = str_or(outcome.reason, str_format("it ended with status %d", status));
    else if (output.size)
        outcome.reason = "it writes to its standard output";
    else
        outcome.status = status;
    return outcome;
}

// The digits of the standard descriptors that are terminals.
static const char *terminals(void)
{
    Buffer digits = {0};
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (isatty(descriptor))
            buffer_format(&digits, "%d", descriptor);
    return buffer_text(&digits);
}

// In memory, since the loader takes no blanks in a path, and the folders at hand may forbid execution.
static int library_open(void)
{
    const ssize_t size = (ssize_t)((uintptr_t)preload_end - (uintptr_t)preload_start);
    const int library = memfd_create("cuninja-warm", 0);
    if (library < 0 || write(library, preload_start, (size_t)size) == size)
        return library;
    close(library);
    return -1;
}

bool launch_cold(const char *launcher, StrList argv, StrList settings)
{
    StrList command = LIST(launcher);
    list_extend(&command, argv);
    return process_run_spec((ProcessSpec){command, .settings = settings}, OUTPUT_INHERIT).status == 0;
}

Outcome launch_new(StrList argv, StrList settings)
{
    Channels channels;
    const bool has_channels = channels_open(&channels, ".");
    const int library = library_open();
    StrList environment = list_copy(settings);
    ADD(&environment, str_format("LD_PRELOAD=/proc/self/fd/%d", library),
        str_format(HOLD_REPORT "=%d", channels.descriptors[SENT_REPORT]),
        str_concat(HOLD_TERMINAL "=", terminals()));
    const ProcessSpec spec = {argv, .settings = environment, channels.descriptors[SENT_STDOUT],
                              channels.descriptors[SENT_STDERR]};
    Outcome outcome = lost("it cannot be started");
    pid_t pid = 0;
    int status = 0;
    if (has_channels && library >= 0 && process_spawn(&spec, &pid) && process_wait(pid, &status))
        outcome = outcome_of(&channels, status);
    if (library >= 0)
        close(library);
    channels_close(&channels);
    return outcome;
}

static bool send_request(int connection, const char *token, const Channels *channels)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof channels->descriptors)] = {0};
    struct iovec data = {str_copy(token, strlen(token)), strlen(token)};
    const struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof channels->descriptors);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), channels->descriptors, sizeof channels->descriptors);
    return sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
}

static bool receive(int connection, void *data, size_t size, int milliseconds)
{
    struct pollfd wanted = {.fd = connection, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, milliseconds)) > 0 &&
           recv(connection, data, size, 0) == (ssize_t)size;
}

Outcome launch_fork(const char *socket_path, const char *token, const char *files)
{
    const int connection = server_connect(socket_path);
    if (connection < 0)
        return lost("its server has ended");
    Channels channels;
    Outcome outcome = lost("its server does not answer");
    char taken = 0;
    ForkEnd end = {0};
    if (channels_open(&channels, files) && send_request(connection, token, &channels) &&
        receive(connection, &taken, sizeof taken, ANSWER_MILLISECONDS) &&
        receive(connection, &end, sizeof end, FOREVER))
        outcome = outcome_of(&channels, (int)end.wait_status);
    peak_note((uint64_t)end.peak_memory);
    close(connection);
    channels_close(&channels);
    return outcome;
}

static const char *environment_hash(void)
{
    StrList settings = {0};
    for (char **setting = environ; *setting; setting++) {
        const char *name = str_copy(*setting, strcspn(*setting, "="));
        if (!str_starts(name, "CUNINJA_") && !str_among(name, PASSING_VARIABLES))
            ADD(&settings, *setting);
    }
    list_sort(&settings);
    return hash_list(settings);
}

const char *launch_key(StrList argv)
{
    const char *program = str_or(program_on_path(argv.items[0]), "");
    const mode_t mask = umask(0);
    umask(mask);
    return hash_list(LIST(hash_list(argv), file_signature(program), file_signature("/proc/self/exe"),
                          path_cwd(), environment_hash(), terminals(), str_format("%o", (unsigned)mask)));
}

static bool is_binary(const char *path)
{
    static const char magic[] = "\177ELF";
    char start[sizeof magic] = {0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_read = read(descriptor, start, sizeof start - 1) > 0;
    close(descriptor);
    return is_read && str_equal(start, magic);
}

const char *launch_obstacle(StrList argv, const char *launcher)
{
    const char *program = program_on_path(argv.items[0]);
    if (launcher)
        return "it goes through the launcher";
    const StrList preloaded = environment_list("LD_PRELOAD", ": ");
    EACH (library, preloaded)
        if (!str_equal(path_name(*library), ACCESS_HOOKS_NAME))
            return "LD_PRELOAD is set";
    if (!program || !is_binary(program))
        return str_format("%s is a script", argv.items[0]);
    const char *name = path_name(path_real(program));
    if (strstr(name, "clang") || !str_matches(name, "^cicc$|^cudafe\\+\\+$|[cg]\\+\\+|gcc"))
        return str_format("%s cannot be held", name);
    return NULL;
}
