#include "step/locks.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool claim_folder(const Layout *layout)
{
    const char *path = layout_in_state(layout, "ninja.pid");
    const char *own = process_identity(getppid());
    if (!own || str_equal(file_text(path), own))
        return true;
    if (!str_starts(process_name(getppid()), "ninja"))
        return true;
    const int lock = file_lock(path);
    if (lock < 0)
        return false;
    const char *holder = str_or(file_text(path), "");
    const pid_t pid = (pid_t)strtol(holder, NULL, 10);
    const bool is_taken = pid && pid != getppid() && str_equal(process_identity(pid), holder);
    bool ok = false;
    if (is_taken)
        ok = fail("another Ninja (process %d) is building in this folder", (int)pid) ||
             hint("wait for it to end; `cuninja build` waits by itself");
    else
        ok = file_write(path, bytes_of(own));
    close(lock);
    return ok;
}

void wait_for_slot(const Layout *layout, size_t slots)
{
    enum { RETRY_MICROSECONDS = 50000 };
    for (size_t slot = 0; slots; slot = (slot + 1) % slots) {
        if (file_try_lock(layout_in_state(layout, str_format("steps/slot%zu", slot))) >= 0 ||
            errno != EWOULDBLOCK)
            return;
        if (slot + 1 == slots)
            usleep(RETRY_MICROSECONDS);
    }
}
