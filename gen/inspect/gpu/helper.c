#include "inspect/gpu/helper.h"

#include "adopt/wrapper/toolkit_folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"

#include <unistd.h>

const char *timing_cache_folder(void)
{
    const char *toolkits = toolkit_folders_home();
    if (!toolkits)
        return NULL;
    const char *folder = path_join(path_folder(toolkits), "timing");
    return folder_make(folder) ? folder : NULL;
}

bool helper_build(const Toolchain *toolchain, const Helper *helper, const char **library)
{
    const char *cache = timing_cache_folder();
    if (!cache)
        return false;
    StrList command =
        toolchain_command(toolchain, toolchain->programs[PROGRAM_CC] ? PROGRAM_CC : PROGRAM_CXX);
    StrList inputs = LIST(command.items[0]);
    list_extend(&inputs, helper->inputs);
    ADD(&command, "-x", "c", "-std=gnu11", "-O2", "-w", "-shared", "-fPIC");
    list_extend(&command, helper->flags);
    const char *key = hash_list(LIST(helper->source, hash_list(command), files_fingerprint(inputs)));
    *library = str_format("%s/%s-%s.so", cache, helper->name, hash_name(key));
    if (file_exists(*library))
        return true;
    const char *source = path_with_extension(*library, ".c");
    const char *temporary = str_format("%s.%d", *library, (int)getpid());
    if (!file_update(source, bytes_of(helper->source)))
        return false;
    ADD(&command, source, "-ldl", "-o", temporary);
    const ProcessResult result = process_run(command, NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("%s cannot build the %s library:\n%s", command.items[0], helper->name,
                    str_trim(result.output));
    return file_rename(temporary, *library);
}
