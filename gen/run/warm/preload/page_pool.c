// Free huge pages are soon split up, or handed to a hypervisor, and then take longer to get than they save.
// So each server keeps one fork's pages for the next. When a tool has two forks at once, the servers of a
// build pass pages on: one frees them just as another takes them.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <unistd.h>

// Pipes in the build's folder. A byte says that some server lacks a fork's pages, or has one fork's too many.
static int wanted = -1, spare = -1;

static int open_pipe(int folder, const char *name)
{
    (void)mkfifoat(folder, name, S_IRUSR | S_IWUSR);
    return openat(folder, name, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

void page_pool_open(void)
{
    const int folder = hold.wants_huge_pages ? openat(AT_FDCWD, hold.lease, O_PATH | O_CLOEXEC) : -1;
    if (folder < 0)
        return;
    wanted = open_pipe(folder, "pages-wanted");
    spare = open_pipe(folder, "pages-spare");
    close(folder);
}

int page_pool_descriptor(void)
{
    return huge_pages_are_kept() ? wanted : spare;
}

static bool take_notice(void)
{
    char notice = 0;
    return read(page_pool_descriptor(), &notice, 1) == 1;
}

// Those that have lain unanswered are out of date.
static void forget_notices(void)
{
    while (take_notice())
        continue;
}

static bool is_crowded(void)
{
    struct stat status;
    return fstatat(AT_FDCWD, hold.crowded, &status, 0) == 0;
}

static void keep(void)
{
    if (!is_crowded())
        huge_pages_keep();
    forget_notices();
}

static void drop(void)
{
    huge_pages_drop();
    forget_notices();
}

void page_pool_tend(void)
{
    if (huge_pages_are_kept() && (take_notice() || is_crowded()))
        drop();
    else if (!huge_pages_are_kept() && take_notice())
        keep();
}

void page_pool_take_back(void)
{
    if (huge_pages_are_kept())
        (void)!write(spare, "", 1);
    else
        keep();
}

// The child waits until the kept pages are its alone, since a write to a shared one would split it.
pid_t page_pool_fork(void)
{
    int gate[2];
    if (!huge_pages_are_kept())
        (void)!write(wanted, "", 1);
    if (pipe2(gate, O_CLOEXEC) != 0)
        return -1;
    const pid_t child = fork();
    if (child)
        drop();
    close(gate[1]);
    if (!child) {
        char none = 0;
        (void)!read(gate[0], &none, 1);
        close(wanted);
        close(spare);
    }
    close(gate[0]);
    return child;
}
