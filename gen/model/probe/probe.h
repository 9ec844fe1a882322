// A slow question that gen puts to other programs, such as a trial compile. Its answer is kept until the
// question changes, or a file that those programs ran, read or looked for.
#pragma once

#include "base/json.h"
#include "base/process.h"

#include <stdint.h>

typedef struct {
    const char *folder;   // absolute; holds nothing but this probe's files
    const char *question; // stands for all that decides the answer, apart from files
    StrList *watched;     // gets the files and folders whose change may change the answer
    const char *scratch;  // another folder whose files decide nothing, or NULL

    // Set by probe_begin.
    StrList settings;
    int64_t start;
} Probe;

// The last answer if it still holds, or else NULL.
const cJSON *probe_recall(const Probe *probe);
// Empties the folder.
bool probe_begin(Probe *probe);
// Captures the output, and adds it to the log with the command.
ProcessResult probe_run(const Probe *probe, StrList argv);
bool probe_finish(const Probe *probe, const cJSON *answer);

const char *probe_file(const Probe *probe, const char *name) NEVER_NULL;
const char *probe_log(const Probe *probe) NEVER_NULL;
