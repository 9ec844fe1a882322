// Follows one run of a step, or of gen, to make its record. A file's signature is taken before the file is
// read, wherever its name is known by then; for the others, the time of their last change must precede the
// run.
#pragma once

#include "base/layout.h"
#include "base/map.h"
#include "rules/fresh/record.h"

#include <stdint.h>

// What one try at the work has come to know.
typedef struct {
    StrList names[SEEN_KIND_COUNT];
    StrList guessed; // the inputs that a tool may as well write
    const char *key;
    bool never_skip, skipped;
    bool targets_this_processor;
    bool is_provisional; // the step gets no stamp, so the next build runs it again
} TrackedFiles;

typedef struct {
    const Layout *layout;
    const char *path; // of the record
    Record last, next;
    int64_t start;
    size_t tries;
    Map before; // signatures by path
    TrackedFiles found;
} Tracker;

Tracker tracker_open(const Layout *layout, const char *record_path);
// Begins a try. Its findings start empty.
bool tracker_start(Tracker *tracker);

void tracker_add(Tracker *tracker, SeenKind kind, StrList names);
// For inputs that have not been read yet.
void tracker_will_read(Tracker *tracker, StrList paths);
// Only takes the signature, in case `path` turns out to be one.
void tracker_may_read(Tracker *tracker, const char *path);
// Whether `path` has changed since that call.
bool tracker_saw_change(const Tracker *tracker, const char *path);
// Adds what a tool with these arguments will read and search, but for the files in `own`. Returns those
// files.
StrList tracker_will_run(Tracker *tracker, StrList argv, StrList own);
// For files that a tool looks for by these names and reads without reporting them. They may lie in `folder`,
// or in any that its arguments name. Returns those that exist.
StrList tracker_may_find(Tracker *tracker, StrList names, const char *folder);
// Adds the headers that a compiler has reported, their folders, and the names that they probe for.
void tracker_add_headers(Tracker *tracker, StrList headers);

// `parts`, the content of `files`, and the place and variables of this run.
const char *tracker_key(const Tracker *tracker, StrList parts, StrList files);
// True if the last run had this key, and all that it made is intact.
bool tracker_can_skip(Tracker *tracker, const char *key);
// Whether the last run's searches would find the same files now.
bool tracker_searches_hold(const Tracker *tracker);

// Ends a try. Returns an input that changed during it, or NULL.
const char *tracker_finish(Tracker *tracker);
// Adds the files that the try has made, and writes the record.
bool tracker_save(Tracker *tracker, const char *command);
