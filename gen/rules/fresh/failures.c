#include "rules/fresh/failures.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define VARIABLE "CUNINJA_FAILURES"
#define INPUT "input "
#define FOLDER "folder "
#define END "end"

int failures_listen(void)
{
    // By name, since a build may close the descriptors that it inherits.
    const int descriptor = memfd_create("failures", MFD_CLOEXEC);
    if (descriptor >= 0 &&
        setenv(VARIABLE, str_format("/proc/%d/fd/%d", (int)getpid(), descriptor), true) == 0)
        return descriptor;
    fail_system("cannot listen for steps that fail");
    return -1;
}

Failures failures_read(int descriptor)
{
    Failures failures = {0};
    Bytes text;
    if (!file_read_descriptor(descriptor, &text))
        return failures;
    Failure failure = {0};
    const StrList lines = list_split(text.data, "\n");
    EACH (line, lines) {
        ADD(&failure.inputs, str_after(*line, INPUT));
        ADD(&failure.folders, str_after(*line, FOLDER));
        if (str_equal(*line, END)) {
            PUSH(&failures, failure);
            failure = (Failure){0};
        }
    }
    return failures;
}

void failure_tell(const Tracker *tracker)
{
    const char *listener = environment_get(VARIABLE);
    if (!listener)
        return;
    const char *root = tracker->layout->root;
    Buffer text = {0};
    EACH (path, tracker->found.names[SEEN_INPUT])
        buffer_format(&text, INPUT "%s\n", path_join(root, *path));
    EACH (path, tracker->found.names[SEEN_FOLDER])
        buffer_format(&text, FOLDER "%s\n", path_join(root, *path));
    buffer_add(&text, END "\n");
    // The step's own error is the one to report.
    const int descriptor = open(listener, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (write(descriptor, text.data, text.size) < 0)
        warn("cannot tell `cuninja watch` what this step reads");
    close(descriptor);
}
