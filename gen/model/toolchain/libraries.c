#include "model/toolchain/libraries.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "formats/binary/archive.h"
#include "formats/binary/fatbin.h"
#include "formats/binary/shared_object.h"
#include "model/toolchain/toolkit_layout.h"

#include <string.h>

// A stub has all of the driver's functions, and no way to the kernel's module.
static bool is_driver_stub(const char *path)
{
    enum { FEWEST_FUNCTIONS = 200, LARGEST = 1024 * 1024 };
    if (!str_matches(path_name(path), "^lib(cuda|nvidia-ml)\\.so") || file_info(path).size > LARGEST)
        return false;
    const SharedObject object = shared_object_read(path);
    return object.export_count >= FEWEST_FUNCTIONS && !object.reaches_system;
}

static bool is_named_for_stubs(const char *folder)
{
    return str_matches(folder, "(^|/)stubs(/lib(64)?)?$");
}

bool folder_holds_stubs(const char *folder)
{
    return is_named_for_stubs(folder) || is_named_for_stubs(path_real(folder)) ||
           is_driver_stub(path_join(folder, "libcuda.so.1")) ||
           is_driver_stub(path_join(folder, "libnvidia-ml.so.1"));
}

bool folder_is_systems(const char *folder)
{
    return str_matches(folder, "^(/usr)?/lib(64|/[a-z0-9_]+-linux-gnu)?$");
}

Library library_by_path(const Toolchain *toolchain, const char *path)
{
    const bool is_shared = str_ends(path, ".so") || strstr(path_name(path), ".so.");
    return (Library){.path = path,
                     .is_shared = is_shared,
                     .in_toolkit = list_has(toolchain->lib_folders, path_real(path_folder(path))),
                     .is_stub = is_shared && (is_named_for_stubs(path_folder(path)) || is_driver_stub(path))};
}

// Such as libcublas.so.13, or NULL.
static const char *versioned_file(const char *folder, const char *name)
{
    const StrList files = folder_names(folder);
    EACH (file, files)
        if (str_matches(str_or(str_after(*file, str_format("lib%s.so.", name)), ""), "^[0-9][0-9.]*$"))
            return *file;
    return NULL;
}

static Library library_in(const Toolchain *toolchain, const char *name, const char *folder)
{
    StrList files = LIST(str_format("lib%s.so", name), str_format("lib%s.a", name));
    if (*name == ':')
        files = LIST(name + 1);
    EACH (file, files)
        if (file_exists(path_join(folder, *file)))
            return library_by_path(toolchain, path_join(folder, *file));
    const char *file = folder_has_only_sonames(toolchain, folder) ? versioned_file(folder, name) : NULL;
    if (!file)
        return (Library){0};
    Library library = library_by_path(toolchain, path_join(folder, file));
    library.link_name = str_concat(":", file);
    return library;
}

Library library_by_name(const Toolchain *toolchain, const char *name, StrList folders)
{
    folders = list_copy(folders);
    list_extend(&folders, toolchain->lib_folders);
    list_extend(&folders, toolchain->stub_folders);
    list_extend(&folders, environment_list("LIBRARY_PATH", ":"));
    ADD(&folders, "/usr/local/lib");
    EACH (folder, folders) {
        const Library library = library_in(toolchain, name, *folder);
        if (library.path)
            return library;
    }
    return (Library){0};
}

StrList library_needed_stubs(const Toolchain *toolchain, const Library *library, StrList folders)
{
    StrList stubs = {0};
    if (!library->is_shared || library->is_stub || library->is_unbuilt)
        return stubs;
    const StrList needed = shared_object_read(library->path).needed;
    const StrList names = LIST("cuda", "nvidia-ml");
    EACH (name, names) {
        if (!list_has(needed, str_format("lib%s.so.1", *name)))
            continue;
        const Library driver = library_by_name(toolchain, *name, folders);
        if (driver.is_stub)
            ADD(&stubs, driver.path);
    }
    return stubs;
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
