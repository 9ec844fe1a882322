#include "model/toolchain/names.h"

#include "base/hash.h"
#include "base/path.h"

#include <string.h>

static const char *const extensions[] = {[FILE_COMPILED_PTX] = ".cicc",
                                         [FILE_EDITABLE_PTX] = ".ptx",
                                         [FILE_LTO_IR] = ".ltoir",
                                         [FILE_OPTIX_IR] = ".optixir",
                                         [FILE_HOST_SOURCE] = ".cudafe",
                                         [FILE_CUBIN] = ".cubin",
                                         [FILE_CHECK_MARK] = ".checked",
                                         [FILE_REGISTRATION] = ".reg",
                                         [FILE_FATBIN] = ".fatbin",
                                         [FILE_HOST_OBJECT] = ".host.o",
                                         [FILE_OBJECT] = ".o"};

UnitFile unit_file(FileRole role, const char *arch)
{
    if (role == FILE_STUB)
        return (UnitFile){role, arch, FOLDER_BLANK "/" STUB_NAME};
    if (!arch)
        return (UnitFile){role, NULL, str_concat(UNIT_FILE(""), extensions[role])};
    return (UnitFile){role, arch, str_format(UNIT_FILE(".%s%s"), arch, extensions[role])};
}

UnitFile unit_cubin(const char *arch, const char *from)
{
    if (str_equal(arch_number(arch), arch_number(from)))
        return unit_file(FILE_CUBIN, arch);
    return (UnitFile){FILE_CUBIN, arch, unit_file(FILE_CUBIN, str_format("%s.%s", from, arch)).path};
}

const char *disguised_name(const char *path, bool is_disguised)
{
    if (is_disguised && str_among(path_extension(path), ".o .inc"))
        return str_concat(path, "_");
    return path;
}

const char *host_object_path(const char *object)
{
    return path_with_extension(object, str_concat(".host", path_extension(object)));
}

const UnitFile *files_find(UnitFiles files, FileRole role)
{
    EACH (file, files)
        if (file->role == role)
            return file;
    return NULL;
}

const UnitFile *files_find_arch(UnitFiles files, const char *arch)
{
    EACH (file, files)
        if (str_equal(file->arch, arch))
            return file;
    return NULL;
}

StrList files_paths(UnitFiles files)
{
    StrList paths = {0};
    EACH (file, files)
        list_add_unique(&paths, file->path);
    return paths;
}

StrList files_paths_of(UnitFiles files, FileRole role)
{
    StrList paths = {0};
    EACH (file, files)
        if (file->role == role)
            list_add_unique(&paths, file->path);
    return paths;
}

const char *compiled_ptx_path(const char *editable)
{
    return path_with_extension(editable, extensions[FILE_COMPILED_PTX]);
}

const char *listing_path(const char *cubin)
{
    return path_with_extension(cubin, ".sass");
}

const char *stored_ptx_arch(const char *path)
{
    const char *name = path_name(path);
    if (!str_ends(name, extensions[FILE_EDITABLE_PTX]))
        return NULL;
    const StrList parts = list_split(name, ".");
    for (size_t i = parts.count; i-- > 0;)
        if (str_starts(parts.items[i], "compute_"))
            return parts.items[i];
    return NULL;
}

const char *arch_number(const char *arch)
{
    const char *underscore = strchr(arch, '_');
    return underscore ? underscore + 1 : arch;
}

const char *module_id_for(const char *seed)
{
    const char *hash = hash_name(seed);
    return str_format("_%.8s_4_x_cu_%.8s", hash, hash + 8);
}
