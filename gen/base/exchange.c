#include "base/exchange.h"

#include "base/diag.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// Fails with EEXIST if there is a file at `to`.
static bool rename_to_free_name(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (link(from, to) == 0)
        return unlink(from) == 0;
    return errno != EEXIST && rename(from, to) == 0;
}

// For file systems that cannot exchange, such as NFS. A save in between replaces the one that was set aside.
static bool exchange_in_steps(const char *temporary, const char *path)
{
    const char *aside = str_concat(temporary, ".aside");
    while (rename(path, aside) == 0) {
        if (rename_to_free_name(temporary, path))
            return rename(aside, temporary) == 0;
        if (errno != EEXIST) {
            const int cause = errno;
            rename_to_free_name(aside, path);
            errno = cause;
            return false;
        }
    }
    return false;
}

// The kernel grants a read lease only on a file that nobody has open for writing.
static bool has_writer(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    // The signal for a broken lease would otherwise end this process.
    const bool is_refused =
        fcntl(file, F_SETSIG, SIGURG) == 0 && fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return is_refused;
}

// Each exchange may displace a later save, which then has to go back in its turn.
static ExchangeResult put_back(const char *temporary, const char *path, uint64_t inode_in_place)
{
    do {
        const uint64_t inode = file_info(temporary).inode;
        if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) != 0 &&
            !exchange_in_steps(temporary, path)) {
            fail_system("cannot move %s back to %s", temporary, path);
            return EXCHANGE_FAILED;
        }
        if (file_info(temporary).inode == inode_in_place)
            return EXCHANGE_OVERTAKEN;
        inode_in_place = inode;
    } while (true);
}

ExchangeResult file_exchange_if_holds(const char *temporary, const char *path, Bytes expected)
{
    if (!file_name_is_taken(path)) {
        if (rename_to_free_name(temporary, path))
            return EXCHANGE_DONE;
        if (errno == EEXIST)
            return EXCHANGE_OVERTAKEN;
        fail_system("cannot write %s", path);
        return EXCHANGE_FAILED;
    }
    if (file_exists(path) && !file_holds(path, expected))
        return EXCHANGE_OVERTAKEN;
    const uint64_t inode = file_info(temporary).inode;
    const bool is_atomic = renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0;
    if (!is_atomic && !exchange_in_steps(temporary, path)) {
        // An editor has moved the file away, to write a new one.
        if (errno == ENOENT)
            return EXCHANGE_OVERTAKEN;
        fail_system("cannot replace %s", path);
        return EXCHANGE_FAILED;
    }
    // Network file systems, which cannot exchange, also refuse leases for reasons of their own.
    const bool is_being_written = is_atomic && has_writer(temporary);
    // A link's target stays where it is.
    if (!file_link_target(temporary) && (is_being_written || !file_holds(temporary, expected)))
        return put_back(temporary, path, inode);
    return file_remove(temporary) ? EXCHANGE_DONE : EXCHANGE_FAILED;
}
