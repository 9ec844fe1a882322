// Waiting for a stream, but not for ever: a kernel that hangs cannot be stopped, so its process is.
#include "inspect/verify/preload/injection.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static CuResult wait_or_die(const char *event, const PlannedKernel *kernel, CuStream stream)
{
    const double start = seconds_now();
    CuResult result = 0;
    while ((result = driver.cuStreamQuery(stream)) == CU_NOT_READY) {
        const double waited = seconds_now() - start;
        if (waited > (double)plan.timeout) {
            log_line("%s %s", event, kernel->symbol);
            fflush(stdout);
            raise(SIGKILL);
        }
        if (waited > 0.01)
            usleep(200);
        else
            sched_yield();
    }
    return result;
}

CuResult wait_before(const PlannedKernel *kernel, CuStream stream)
{
    return wait_or_die("blocked", kernel, stream);
}

void wait_after(const PlannedKernel *kernel, CuStream stream)
{
    // The error is sticky, so the program still gets it, and so would each later launch.
    static bool has_crashed;
    const CuResult result = wait_or_die("hang", kernel, stream);
    if (result && !has_crashed)
        log_line("crash %s %s", kernel->symbol, driver_error(&driver, result));
    has_crashed = has_crashed || result;
}
