#include "model/toolchain/libraries.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "formats/binary/archive.h"
#include "formats/binary/fatbin.h"

#include <string.h>

bool folder_holds_stubs(const char *folder)
{
    return str_equal(path_name(folder), "stubs");
}

Library library_by_path(const Toolchain *toolchain, const char *path)
{
    return (Library){.path = path,
                     .is_shared = str_ends(path, ".so") || strstr(path_name(path), ".so."),
                     .in_toolkit = list_has(toolchain->lib_folders, path_real(path_folder(path))),
                     .is_stub = folder_holds_stubs(path_folder(path))};
}

Library library_by_name(const Toolchain *toolchain, const char *name, StrList folders)
{
    folders = list_copy(folders);
    list_extend(&folders, toolchain->lib_folders);
    list_extend(&folders, toolchain->stub_folders);
    list_extend(&folders, environment_list("LIBRARY_PATH", ":"));
    ADD(&folders, "/usr/local/lib");
    StrList files = LIST(str_format("lib%s.so", name), str_format("lib%s.a", name));
    if (*name == ':')
        files = LIST(name + 1);
    EACH (folder, folders)
        EACH (file, files)
            if (file_exists(path_join(*folder, *file)))
                return library_by_path(toolchain, path_join(*folder, *file));
    return (Library){0};
}

static bool has_entry(const DeviceCode *code, FatbinEntryKind kind)
{
    EACH (entry, code->entries)
        if (entry->kind == kind)
            return true;
    return false;
}

bool library_inspect(Library *library)
{
    if (!library->path || library->is_shared)
        return true;
    // The toolkit's archives take up to a gigabyte, and only these need a device link.
    if (library->in_toolkit) {
        library->has_relocatable_code = str_equal(path_name(library->path), "libcufft_static.a") ||
                                        strstr(path_name(library->path), "_device");
        return true;
    }
    LinkInput input;
    if (!link_input_read(library->path, &input))
        return false;
    EACH (member, input.members) {
        const DeviceCode code = device_code_read(member->content);
        if (code.entries.count)
            library->has_relocatable_code = true;
        if (code.is_device_link)
            library->has_own_device_link = true;
        if (has_entry(&code, FATBIN_LTO) && !has_entry(&code, FATBIN_CUBIN))
            library->needs_lto = true;
    }
    EACH (file, input.files)
        ADD(&library->thin_members, path_join(".", *file));
    return true;
}

bool lto_check_library(const char *nvvm_folder)
{
    if (!nvvm_folder)
        return true;
    const char *library = path_join(path_real(nvvm_folder), "lib64/libnvvm.so");
    return file_exists(library) || fail("device LTO needs %s, which this toolkit lacks", library) ||
           hint("install a complete toolkit, such as conda-forge's cuda-nvcc, or use \"rdc\" in place of "
                "\"lto\"");
}
