#include "run/share/shared_build.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/private_folder.h"
#include "base/program.h"
#include "run/warm/servers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    ProcessBody *body;
    void *context;
    int kept;
} Detached;

static pid_t process_of(const char *identity)
{
    return (pid_t)strtol(identity, NULL, 10);
}

static bool has_ended(const char *identity)
{
    return !str_equal(process_identity(process_of(identity)), identity);
}

// Not beside the sockets: their folder is often a small one in memory.
static const char *builds_folder(void)
{
    const char *parent = str_or(environment_get("TMPDIR"), P_tmpdir);
    if (*parent != '/')
        parent = P_tmpdir;
    return path_join(parent, str_format("cuninja-%u.shared", (unsigned)geteuid()));
}

bool shared_build_find(SharedBuild *build)
{
    build->owner = build_driver();
    build->identity = process_identity(build->owner);
    build->has_driver = build->identity;
    if (!build->identity) {
        build->identity = build_id();
        build->owner = process_of(build->identity);
    }
    build->folder = path_join(builds_folder(), build->identity);
    return !shared_build_is_over(build);
}

bool shared_build_is_over(const SharedBuild *build)
{
    ArenaMark *mark = arena_mark();
    const bool is_over = has_ended(build->identity);
    arena_release(mark);
    return is_over;
}

// Also removes what is left of builds whose keeper was killed with them.
static int keep_folder(void *context)
{
    enum { LOOK_MICROSECONDS = 100000, MOST_REMOVALS = 20 };
    const SharedBuild *build = context;
    while (!shared_build_is_over(build))
        usleep(LOOK_MICROSECONDS);
    // Steps that are still ending may add files, or take away those that the walk is about to enter.
    for (size_t i = 0; i < MOST_REMOVALS && file_exists(build->folder); i++) {
        folder_remove(build->folder);
        usleep(LOOK_MICROSECONDS);
    }
    const char *parent = path_folder(build->folder);
    const StrList names = folder_names(parent);
    EACH (name, names)
        if (has_ended(*name))
            folder_remove(path_join(parent, *name));
    return 0;
}

bool shared_build_open(const SharedBuild *build)
{
    if (!servers_folder() || !folder_make_private(path_folder(build->folder)))
        return false;
    if (mkdir(build->folder, S_IRWXU) != 0)
        return errno == EEXIST;
    SharedBuild copy = *build;
    return shared_build_detach(keep_folder, &copy, -1);
}

static bool let_go(int kept)
{
    const StrList names = folder_names("/proc/self/fd");
    EACH (name, names)
        if (strtol(*name, NULL, 10) != kept)
            close((int)strtol(*name, NULL, 10));
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (open("/dev/null", O_RDWR) != standard)
            return false;
    return setsid() >= 0;
}

static int run_detached(void *context)
{
    const Detached *detached = context;
    return let_go(detached->kept) ? detached->body(detached->context) : 1;
}

static int leave_orphan(void *context)
{
    pid_t pid = 0;
    return !process_fork(run_detached, context, &pid);
}

bool shared_build_detach(ProcessBody *body, void *context, int kept)
{
    Detached detached = {body, context, kept};
    pid_t pid = 0;
    int status = 0;
    return process_fork(leave_orphan, &detached, &pid) && process_wait(pid, &status) && !status;
}
