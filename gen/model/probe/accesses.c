#include "model/probe/accesses.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n.globl access_hooks_start, access_hooks_end\naccess_hooks_start:\n"
        ".incbin \"" ACCESS_LIBRARY "\"\naccess_hooks_end:\n.popsection\n");
extern const char access_hooks_start[], access_hooks_end[];

static const char *extended_variable(const char *name, const char *separator, const char *item)
{
    StrList items = environment_list(name, separator);
    list_add_unique(&items, item);
    return str_format("%s=%s", name, list_join(items, separator));
}

static bool preload(const char *library, StrList *settings)
{
    if (strstr(str_or(environment_get("LD_PRELOAD"), ""), ACCESS_HOOKS_NAME))
        return true;
    const Bytes code = {access_hooks_start, (uintptr_t)access_hooks_end - (uintptr_t)access_hooks_start};
    if (!file_update(library, code))
        return false;
    // The loader splits the variable at the first two, and expands the third.
    if (strpbrk(library, " :$")) {
        const int folder = open(path_folder(library), O_PATH | O_CLOEXEC);
        if (folder < 0)
            return fail_system("cannot open %s", path_folder(library));
        library = str_format("/proc/%d/fd/%d/" ACCESS_HOOKS_NAME, (int)getpid(), folder);
    }
    // A program that is built with AddressSanitizer would refuse to start behind the library.
    ADD(settings, extended_variable("ASAN_OPTIONS", ":", "verify_asan_link_order=0"),
        extended_variable("LD_PRELOAD", ":", library));
    return true;
}

bool accesses_prepare(const char *log, AccessScope scope, StrList *settings)
{
    log = path_real(log);
    ADD(settings, extended_variable(ACCESS_LOGS_VARIABLE, "\n", str_format("%c%s", scope, log)));
    return file_write(log, bytes_of("")) && preload(path_join(path_folder(log), ACCESS_HOOKS_NAME), settings);
}

bool accesses_start(const char *log, AccessScope scope)
{
    StrList settings = {0};
    if (!accesses_prepare(log, scope, &settings))
        return false;
    EACH (setting, settings) {
        const char *name = str_copy(*setting, strcspn(*setting, "="));
        if (!environment_set(name, *setting + strlen(name) + 1))
            return false;
    }
    return true;
}

static const char *version_name(uint64_t inode, int64_t changed)
{
    return str_format("%" PRIx64 "-%" PRIx64, inode, (uint64_t)changed);
}

static void add_event(Accesses *accesses, AccessEvent event, const char *path)
{
    if (event.kind == ACCESS_RUN && !str_equal(path_name(path), ACCESS_HOOKS_NAME))
        ADD(&accesses->run, path);
    if (event.kind == ACCESS_READ)
        ADD(&accesses->read, path);
    if (event.kind == ACCESS_MISSED)
        ADD(&accesses->missed, path);
    if (event.kind == ACCESS_LISTED && !map_get(&accesses->listed_at, path)) {
        int64_t *changed = NEW(int64_t);
        *changed = event.changed;
        map_put(&accesses->listed_at, path, changed);
        ADD(&accesses->listed, path);
    }
    if (event.kind == ACCESS_HAS_WRITTEN)
        map_add(&accesses->left, version_name(event.inode, event.changed));
    if (event.kind != ACCESS_WILL_WRITE)
        return;
    path = path_real(path);
    if (!map_get(&accesses->written, path))
        map_put(&accesses->written, path, NEW(int64_t));
    int64_t *latest = map_get(&accesses->written, path);
    if (event.changed > *latest && !map_get(&accesses->left, version_name(event.inode, event.changed)))
        *latest = event.changed;
}

Accesses accesses_read(const char *log)
{
    Accesses accesses = {0};
    Bytes text = {0};
    if (!file_read(log, &text))
        return accesses;
    for (size_t at = 0; at + sizeof(AccessEvent) < text.size;) {
        AccessEvent event;
        memcpy(&event, text.data + at, sizeof event);
        const char *path = text.data + at + sizeof event;
        add_event(&accesses, event, path);
        at += sizeof event + strlen(path) + 1;
    }
    accesses.run = list_unique(accesses.run);
    accesses.read = list_unique(accesses.read);
    accesses.missed = list_unique(accesses.missed);
    return accesses;
}

static bool is_their_version(const Accesses *accesses, const char *path)
{
    const FileInfo info = file_info(path);
    return map_get(&accesses->left, version_name(info.inode, info.changed));
}

bool accesses_wrote(const Accesses *accesses, const char *path)
{
    return map_get(&accesses->written, path_real(path)) || is_their_version(accesses, path);
}

bool accesses_listing_is_outdated(const Accesses *accesses, const char *folder, StrList names)
{
    const int64_t *listed = map_get(&accesses->listed_at, folder);
    if (file_info(folder).changed == *listed)
        return false;
    EACH (name, names) {
        const char *path = path_join(folder, *name);
        const FileInfo info = file_info(path);
        if (info.is_regular && info.changed > *listed && !accesses_wrote(accesses, path))
            return true;
    }
    return false;
}

bool accesses_explain(const Accesses *accesses, const char *path, int64_t start)
{
    const int64_t *latest = map_get(&accesses->written, path_real(path));
    return (!latest || *latest < start) && is_their_version(accesses, path);
}
