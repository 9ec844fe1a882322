#include "rules/fresh/evicted.h"

#include "base/file.h"
#include "base/hash.h"

// A note's lines are the signature and the hash.
static const char *note_path(const char *path)
{
    return str_concat(path, "-retired");
}

// Empty unless the file is evicted.
static StrList read_note(const char *path)
{
    const StrList lines = file_exists(path) ? (StrList){0} : file_lines(note_path(path));
    return lines.count >= 2 ? lines : (StrList){0};
}

bool file_evict(const char *path)
{
    if (!file_exists(path))
        return true;
    return file_update_lines(note_path(path), LIST(file_signature(path), hash_file(path))) &&
           file_remove(path);
}

bool file_is_evicted(const char *path)
{
    return read_note(path).count;
}

bool file_recall(const char *path)
{
    return file_remove(note_path(path));
}

const char *standing_signature(const char *path)
{
    return standing_signature_of(path, file_info(path));
}

const char *standing_signature_of(const char *path, FileInfo info)
{
    const StrList note = info.exists ? (StrList){0} : read_note(path);
    return note.count ? note.items[0] : info_signature(info);
}

const char *standing_hash(const char *path)
{
    const StrList note = read_note(path);
    return note.count ? note.items[1] : hash_file(path);
}
