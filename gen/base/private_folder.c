#include "base/private_folder.h"

#include "base/program.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_FOLDER = 72 };

bool folder_is_private(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IRWXG | S_IRWXO));
}

bool folder_make_private(const char *folder)
{
    return (mkdir(folder, S_IRWXU) == 0 || errno == EEXIST) && folder_is_private(folder);
}

const char *private_folder(const char *purpose)
{
    const StrList parents = LIST(environment_get("XDG_RUNTIME_DIR"), P_tmpdir);
    EACH (parent, parents) {
        const char *folder = str_format("%s/cuninja-%u.%s", *parent, (unsigned)geteuid(), purpose);
        if (*folder != '/' || strlen(folder) > LONGEST_FOLDER)
            continue;
        if (folder_make_private(folder))
            return folder;
    }
    return NULL;
}
