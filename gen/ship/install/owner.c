#include "ship/install/owner.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool switch_to(const struct stat *owner, const struct passwd *account)
{
    const gid_t group = account ? account->pw_gid : owner->st_gid;
    const int error = account ? initgroups(account->pw_name, group) : setgroups(0, NULL);
    return (!error && setregid(group, group) == 0 && setresuid(owner->st_uid, owner->st_uid, 0) == 0) ||
           fail_system("cannot build as user %u, who owns the build folder", (unsigned)owner->st_uid);
}

static bool leave_roots_folders(const struct passwd *account)
{
    static const char *const variables[] = {"TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"};
    for (size_t i = 0; i < COUNT(variables); i++)
        if (environment_get(variables[i]) && access(environment_get(variables[i]), W_OK) != 0)
            unsetenv(variables[i]);
    return !account || setenv("HOME", account->pw_dir, true) == 0 || fail_system("cannot set HOME");
}

bool owner_become(const char *folder, Credentials *own)
{
    *own = (Credentials){.group = getegid()};
    if (geteuid() != 0)
        return true;
    const char *nearest = path_real(folder);
    while (!file_exists(nearest))
        nearest = path_folder(nearest);
    const char *program = program_self();
    struct stat owner;
    if (stat(nearest, &owner) != 0 || owner.st_uid == 0)
        return true;
    const struct passwd *account = getpwuid(owner.st_uid);
    if (!switch_to(&owner, account))
        return false;
    own->has_changed = true;
    // Such an owner never builds here, as when root has unpacked an archive in its own home.
    if (access(nearest, W_OK) != 0 || access(program, X_OK) != 0)
        return owner_leave(own);
    return leave_roots_folders(account);
}

bool owner_leave(const Credentials *own)
{
    return !own->has_changed ||
           (setresuid(0, 0, 0) == 0 && setregid(own->group, own->group) == 0 && setgroups(0, NULL) == 0) ||
           fail_system("cannot become root again");
}
