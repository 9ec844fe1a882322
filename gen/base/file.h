// Files and folders.
#pragma once

#include "base/list.h"

#include <stdint.h>

enum { NANOSECONDS = 1000000000 };

typedef struct {
    bool exists, is_folder, is_regular;
    uint64_t size, inode;
    // In nanoseconds. `changed` is the inode's change time, which no tool can set back.
    int64_t modified, changed;
} FileInfo;

FileInfo file_info(const char *path);
bool file_exists(const char *path);
// Also true of a link that leads nowhere.
bool file_name_is_taken(const char *path);
bool folder_has(const char *folder, const char *name);
// Differs once the file has been written to, or the name leads to another.
const char *file_signature(const char *path) NEVER_NULL;
const char *info_signature(FileInfo info) NEVER_NULL;
// NULL if `path` is no link.
const char *file_link_target(const char *path);
// The time by the clock that dates `path`, which this touches or creates.
bool file_system_time(const char *path, int64_t *now);
// That clock lags, so this waits for its next tick. Files written before the call are then dated before the
// result, and those written after it are not.
int64_t file_clock_tick(void);

// A NUL follows the content. Leaves the cause in errno, and records no error.
bool file_read(const char *path, Bytes *content);
// The same, and records the error.
bool file_load(const char *path, Bytes *content);
bool file_read_descriptor(int descriptor, Bytes *content);
// As file_read, but with no copy: for a step's large intermediate, which nothing writes to while it is in
// use. The content stays until the process ends.
bool file_map(const char *path, Bytes *content);
// At most its first `size` bytes. False if it cannot be opened.
bool file_read_start(const char *path, size_t size, Bytes *start);
// NULL if the file cannot be read.
const char *file_text(const char *path);
// Without the empty ones. None if the file cannot be read.
StrList file_lines(const char *path);
bool file_holds(const char *path, Bytes content);

// Writes in place: for files that nobody reads before they are complete.
bool file_write(const char *path, Bytes content);
bool file_write_pieces(const char *path, Pieces content);
// Readers, and a crash, see the old content or the new. Both make missing folders.
bool file_replace(const char *path, Bytes content);
// Leaves a file that already has this content untouched.
bool file_update(const char *path, Bytes content);
// The same for a small state file, which holds one item on each line. file_lines gives them back.
bool file_update_lines(const char *path, StrList lines);
// For a file that is the user's from then on: both fail if it is there already.
bool file_is_new(const char *path);
bool file_create(const char *path, Bytes content);
bool file_rename(const char *from, const char *to);
// A missing file is no error to these two.
bool file_remove(const char *path);
bool file_touch(const char *path);
// In seconds.
bool file_set_date(const char *path, int64_t date);
// Waits until the file and its name would survive a power cut.
bool file_sync(const char *path);

bool folder_make(const char *path);
// Makes it the working folder for good, so only the start of a command does this; tests/layers has the list.
bool folder_enter(const char *path);

typedef struct {
    bool is_inside; // if not, an error is recorded
    int origin;
} FolderVisit;

// Makes `path` the working folder until the end of the block, which goes back whatever was entered meanwhile.
#define FOLDER_VISIT(name, path)                                                                             \
    const FolderVisit name __attribute__((cleanup(folder_return))) = folder_visit(path)
FolderVisit folder_visit(const char *path);
void folder_return(const FolderVisit *visit);

// NULL on failure.
const char *folder_make_temporary(void);
// Sorted names, without "." and "..".
StrList folder_names(const char *path);
void folder_remove(const char *path);

// lock.c. Waits for an exclusive lock, and returns its descriptor or -1. Closing that, or the process's end,
// frees it. Where the file system has no locks, it keeps out only the user's processes on this machine.
int file_lock(const char *path);
// The same without waiting, and without an error: -1 with EWOULDBLOCK in errno if another holds the lock.
int file_try_lock(const char *path);
// Frees and closes a lock, even if children have inherited its descriptor.
void file_unlock(int lock);
