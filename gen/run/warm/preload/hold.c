// The library's start, and what happens at the holding point.
#include "run/warm/preload/preload.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRIVER_SEEN "CUNINJA_HOLD_DRIVER"

Hold hold;

typedef struct {
    int *items;
    size_t count;
} Descriptors;

static Descriptors inherited, unread;

void report(const char *text)
{
    if (write(hold.report, text, strlen(text)) < 0)
        _exit(EXIT_DOUBT);
}

static void report_reason(const char *subject, const char *reason)
{
    report(subject);
    report(" ");
    report(reason);
}

void refuse(const char *subject, const char *reason)
{
    if (hold.is_refused || hold.is_past_point)
        return;
    hold.is_refused = true;
    report_reason(subject, reason);
}

void give_up(int status, const char *subject, const char *reason)
{
    if (!hold.is_refused)
        report_reason(subject, reason);
    _exit(status);
}

void *resized(void *old, size_t size)
{
    void *block = realloc(old, size);
    if (!block)
        give_up(EXIT_DOUBT, "it", "is out of memory");
    return block;
}

bool read_whole(int descriptor, Text *text)
{
    struct stat status;
    *text = (Text){0};
    if (fstatat(descriptor, "", &status, AT_EMPTY_PATH) != 0)
        return false;
    text->size = (size_t)status.st_size;
    text->data = resized(NULL, text->size + 1);
    return pread(descriptor, text->data, text->size + 1, 0) == status.st_size;
}

bool write_whole(int descriptor, Text text)
{
    for (size_t done = 0; done < text.size;) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, text.data + done, text.size - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool each_descriptor(void (*visit)(int descriptor))
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != dirfd(folder))
            visit(descriptor);
    }
    return closedir(folder) == 0;
}

static void descriptors_add(Descriptors *all, int descriptor)
{
    all->items = resized(all->items, (all->count + 1) * sizeof *all->items);
    all->items[all->count++] = descriptor;
}

static bool descriptors_have(Descriptors all, int descriptor)
{
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i] == descriptor)
            return true;
    return false;
}

static void note_inherited(int descriptor)
{
    descriptors_add(&inherited, descriptor);
}

// The preprocessor leaves open what __has_include has found.
static void note_if_tools_own(int descriptor)
{
    if (descriptors_have(inherited, descriptor))
        return;
    const bool is_unread =
        (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY && lseek(descriptor, 0, SEEK_CUR) == 0;
    if (hold.role == ROLE_WRITER && is_unread)
        descriptors_add(&unread, descriptor);
    else
        refuse("it", "has a file open");
}

bool is_needed_by_forks(int descriptor)
{
    return descriptors_have(unread, descriptor) || (hold.is_shared && descriptor == FILES_DESCRIPTOR);
}

// Forks run side by side, so each needs a position of its own.
static bool open_anew(int descriptor)
{
    char path[sizeof "/proc/self/fd/" + 3 * sizeof descriptor];
    if (snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor) < 0)
        return false;
    const int own = openat(AT_FDCWD, path, O_RDONLY);
    return own >= 0 && dup2(own, descriptor) == descriptor && close(own) == 0;
}

static void resume(Text messages)
{
    report(REPORT_IN_CONTROL);
    seen_check();
    for (size_t i = 0; i < unread.count; i++)
        if (!open_anew(unread.items[i]))
            give_up(EXIT_STALE, "an open file", "cannot be read again");
    if (!write_whole(STDERR_FILENO, messages))
        give_up(EXIT_DOUBT, "its messages", "cannot be written");
}

static bool has_one_thread(void)
{
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return false;
    size_t count = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (entry->d_name[0] != '.')
            count++;
    return closedir(folder) == 0 && count == 1;
}

void reach_point(void)
{
    const int cause = errno;
    Text messages = {0};
    if (!has_one_thread())
        refuse("it", "runs several threads");
    if (!each_descriptor(note_if_tools_own) || !read_whole(STDERR_FILENO, &messages))
        refuse("its descriptors", "cannot be read");
    if (lseek(STDOUT_FILENO, 0, SEEK_CUR) != 0)
        refuse("it", "writes to its standard output");
    hold.is_past_point = true;
    if (hold.is_shared)
        aliases_find();
    if (hold.wants_huge_pages && !hold.is_refused)
        huge_pages_measure_heap();
    if (!hold.is_refused && server_split())
        resume(messages);
    huge_pages_copy_heap();
    if (hold.is_shared)
        aliases_resolve();
    free(messages.data);
    errno = cause;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return "";
    return value;
}

static int64_t number_setting(const char *name)
{
    return strtoll(setting(name), NULL, 10);
}

// One program may come between the step and cc1plus: the driver. With more, one of them is a wrapper.
static bool passes_library_on(void)
{
    return !getenv(DRIVER_SEEN) && setenv(DRIVER_SEEN, "1", true) == 0;
}

static bool open_files(const char *path)
{
    const int folder = openat(AT_FDCWD, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 && dup2(folder, FILES_DESCRIPTOR) == FILES_DESCRIPTOR && close(folder) == 0;
}

// The driver has to see a source that exists, so only cc1plus gets the alias.
static void rename_source(char **argv)
{
    char *alias = getenv(HOLD_ALIAS);
    for (; alias && *argv; argv++) {
        if (strcmp(*argv, setting(HOLD_SOURCE)) == 0) {
            *argv = alias;
            return;
        }
    }
}

// glibc hands a constructor the arguments of main.
__attribute__((constructor)) static void start(int argc, char **argv)
{
    (void)argc;
    const bool is_preprocessor = *setting(HOLD_EDITED);
    const bool has_driver = is_preprocessor || *setting(HOLD_IMAGE);
    const bool is_bystander = has_driver && strcmp(program_invocation_short_name, "cc1plus") != 0;
    if (is_bystander && passes_library_on())
        return;
    if (unsetenv("LD_PRELOAD") != 0 || is_bystander)
        return;
    hold = (Hold){.socket = setting(HOLD_SOCKET),
                  .token = setting(HOLD_TOKEN),
                  .lease = setting(HOLD_LEASE),
                  .owner = setting(HOLD_OWNER),
                  .terminal = setting(HOLD_TERMINAL),
                  .text = setting(HOLD_TEXT),
                  .keyed = setting(HOLD_KEYED),
                  .edited = setting(HOLD_EDITED),
                  .alias = setting(HOLD_ALIAS),
                  .is_shared = *setting(HOLD_FILES),
                  .crowded = setting(HOLD_CROWDED),
                  .wants_huge_pages = *setting(HOLD_HUGE_PAGES),
                  .idle = number_setting(HOLD_IDLE),
                  .start = number_setting(HOLD_START),
                  .offset = (size_t)number_setting(HOLD_OFFSET),
                  .fixed = (size_t)number_setting(HOLD_FIXED),
                  .report = (int)number_setting(HOLD_REPORT)};
    image_expect(setting(HOLD_IMAGE), setting(HOLD_PATCH), setting(HOLD_PATCH_AT));
    if (hold.is_shared && !open_files(setting(HOLD_FILES)))
        give_up(EXIT_DOUBT, "its files", "cannot be opened");
    if (!*hold.socket || !each_descriptor(note_inherited))
        return;
    rename_source(argv);
    hold.role = ROLE_READER;
    if (is_preprocessor) {
        hold.role = ROLE_WRITER;
        // The driver chose it, so the step does not know it.
        seen_add(program_invocation_name);
    }
}
