#include "base/file.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * NANOSECONDS + time.tv_nsec;
}

FileInfo file_info(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (FileInfo){0};
    return (FileInfo){.exists = true,
                      .is_folder = S_ISDIR(status.st_mode),
                      .is_regular = S_ISREG(status.st_mode),
                      .size = (uint64_t)status.st_size,
                      .inode = status.st_ino,
                      .modified = nanoseconds(status.st_mtim),
                      .changed = nanoseconds(status.st_ctim)};
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_name_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool folder_has(const char *folder, const char *name)
{
    return file_exists(path_join(folder, name));
}

// An audit makes thousands of these, and printf would take a third of its time.
const char *info_signature(FileInfo info)
{
    const uint64_t parts[] = {info.size, info.inode, (uint64_t)info.modified, (uint64_t)info.changed};
    char text[COUNT(parts) * sizeof "ffffffffffffffff"];
    size_t start = sizeof text;
    for (size_t i = COUNT(parts); i-- > 0;) {
        uint64_t rest = parts[i];
        do
            text[--start] = "0123456789abcdef"[rest % 16];
        while (rest /= 16);
        text[--start] = '-';
    }
    return str_copy(text + start + 1, sizeof text - start - 1);
}

const char *file_signature(const char *path)
{
    return info_signature(file_info(path));
}

const char *file_link_target(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return NULL;
    char *target = arena_alloc((size_t)status.st_size + 1);
    return readlink(path, target, (size_t)status.st_size) > 0 ? target : NULL;
}

bool file_system_time(const char *path, int64_t *now)
{
    if (utimensat(AT_FDCWD, path, NULL, 0) != 0 && !file_write(path, bytes_of("")))
        return false;
    *now = file_info(path).changed;
    return true;
}

static int64_t time_by(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds(now);
}

int64_t file_clock_tick(void)
{
    enum { RETRY_MICROSECONDS = 250 };
    const int64_t moment = time_by(CLOCK_REALTIME) + 1;
    const int64_t last_tick = time_by(CLOCK_REALTIME_COARSE);
    // The second test ends the wait if the clock is set back.
    for (int64_t tick = last_tick; tick < moment && tick >= last_tick; tick = time_by(CLOCK_REALTIME_COARSE))
        usleep(RETRY_MICROSECONDS);
    return moment;
}

bool file_read_descriptor(int descriptor, Bytes *content)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    size_t capacity = (size_t)status.st_size + 256;
    char *data = arena_alloc(capacity);
    size_t size = 0;
    for (ssize_t got = 1; got != 0;) {
        if (size + 1 == capacity) {
            data = arena_grow(data, capacity, 2 * capacity);
            capacity *= 2;
        }
        got = read(descriptor, data + size, capacity - size - 1);
        if (got < 0 && errno != EINTR)
            return false;
        if (got > 0)
            size += (size_t)got;
    }
    data[size] = '\0';
    *content = (Bytes){data, size};
    return true;
}

bool file_read(const char *path, Bytes *content)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool ok = file_read_descriptor(descriptor, content);
    close(descriptor);
    return ok;
}

bool file_map(const char *path, Bytes *content)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    char *data = MAP_FAILED;
    // Zeros lie under the file, for the NUL after one that fills its last page.
    if (fstat(descriptor, &status) == 0)
        data = mmap(NULL, (size_t)status.st_size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data != MAP_FAILED && status.st_size)
        data = mmap(data, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE,
                    descriptor, 0);
    close(descriptor);
    if (data != MAP_FAILED)
        *content = (Bytes){data, (size_t)status.st_size};
    return data != MAP_FAILED;
}

bool file_read_start(const char *path, size_t size, Bytes *start)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *data = arena_alloc(size + 1);
    *start = (Bytes){data, fread(data, 1, size, file)};
    fclose(file);
    return true;
}

bool file_load(const char *path, Bytes *content)
{
    return file_read(path, content) || fail_system("cannot read %s", path);
}

const char *file_text(const char *path)
{
    Bytes content;
    return file_read(path, &content) ? content.data : NULL;
}

StrList file_lines(const char *path)
{
    const char *text = file_text(path);
    return list_split(text ? text : "", "\n");
}

bool file_holds(const char *path, Bytes content)
{
    // In pieces, since a rule file can be as large as all else in memory.
    char piece[BUFSIZ];
    if (file_info(path).size != content.size)
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t same = 0;
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, file)) && size <= content.size - same &&
                          memcmp(piece, content.data + same, size) == 0;)
        same += size;
    fclose(file);
    return same == content.size;
}

bool file_write(const char *path, Bytes content)
{
    return file_write_pieces(path, (Pieces){.items = &content, .count = 1});
}

bool file_write_pieces(const char *path, Pieces content)
{
    if (!folder_make(path_folder(path)))
        return false;
    FILE *file = fopen(path, "we");
    if (!file)
        return fail_system("cannot write %s", path);
    bool written = true;
    EACH (piece, content)
        written = written && fwrite(piece->data, 1, piece->size, file) == piece->size;
    return (fclose(file) == 0 && written) || fail_system("cannot write %s", path);
}

bool file_replace(const char *path, Bytes content)
{
    const char *partial = str_format("%s/.partial-%d", path_folder(path), (int)getpid());
    if (file_write(partial, content) && file_rename(partial, path))
        return true;
    fail_system("cannot write %s", path);
    unlink(partial);
    return false;
}

bool file_update(const char *path, Bytes content)
{
    return file_holds(path, content) || file_replace(path, content);
}

bool file_update_lines(const char *path, StrList lines)
{
    return file_update(path, bytes_of(lines.count ? str_concat(list_join(lines, "\n"), "\n") : ""));
}

bool file_is_new(const char *path)
{
    return !file_name_is_taken(path) || fail("%s is there already, and is never overwritten", path) ||
           hint("move it away, or name another file with -f");
}

bool file_create(const char *path, Bytes content)
{
    return file_is_new(path) && file_replace(path, content);
}

bool file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 || fail_system("cannot rename %s to %s", from, to);
}

bool file_remove(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT || fail_system("cannot remove %s", path);
}

bool file_touch(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || errno == ENOENT || fail_system("cannot touch %s", path);
}

bool file_set_date(const char *path, int64_t date)
{
    const struct timespec times[2] = {{0, UTIME_OMIT}, {(time_t)date, 0}};
    return utimensat(AT_FDCWD, path, times, 0) == 0 || fail_system("cannot set the date of %s", path);
}

static bool sync_one(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_system("cannot open %s", path);
    // Some file systems have nothing to sync, and say so.
    const bool ok = fsync(descriptor) == 0 || errno == EINVAL || fail_system("cannot write %s", path);
    close(descriptor);
    return ok;
}

bool file_sync(const char *path)
{
    return sync_one(path) && sync_one(path_folder(path));
}

bool folder_make(const char *path)
{
    if (file_info(path).is_folder)
        return true;
    const char *parent = path_folder(path);
    if (!str_equal(parent, path) && !folder_make(parent))
        return false;
    return mkdir(path, 0777) == 0 || file_info(path).is_folder ||
           fail_system("cannot make the folder %s", path);
}

bool folder_enter(const char *path)
{
    return chdir(path) == 0 || fail_system("cannot enter %s", path);
}

FolderVisit folder_visit(const char *path)
{
    const int origin = open(".", O_PATH | O_CLOEXEC);
    if (origin < 0)
        return (FolderVisit){fail_system("cannot open the working folder"), origin};
    return (FolderVisit){folder_enter(path), origin};
}

void folder_return(const FolderVisit *visit)
{
    if (visit->origin < 0)
        return;
    // Every relative path would name another file from here on.
    if (fchdir(visit->origin) != 0) {
        fail_system("cannot return to the working folder");
        error_print();
        exit(1);
    }
    close(visit->origin);
}

const char *folder_make_temporary(void)
{
    static const char pattern[] = P_tmpdir "/cuninja-XXXXXX";
    const char *path = mkdtemp(str_duplicate(pattern));
    if (!path)
        fail_system("cannot make a folder in " P_tmpdir);
    return path;
}

StrList folder_names(const char *path)
{
    StrList names = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return names;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!str_among(entry->d_name, ". .."))
            PUSH(&names, str_duplicate(entry->d_name));
    closedir(folder);
    list_sort(&names);
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    // Another process may have been first, and the walk must go on.
    (void)remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
