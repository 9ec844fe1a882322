#include "adopt/wrapper/names.h"

#include "adopt/wrapper/call.h"
#include "base/file.h"
#include "base/path.h"
#include "model/unit/manifest.h"

#define SOUGHT_EXTENSIONS                                                                                    \
    ".o .obj .lo .a .so .d .dep .mk .mak .cmake .c .cc .cpp .cxx .C .cu .h .hh .hpp .hxx .cuh .inc .inl .s " \
    ".S .i .ii .f .f90 .F90"

const char *wrapper_files_folder(const Layout *layout, const char *name)
{
    // A folder of the first release stays where it is, since it holds the editable files.
    const char *plain = layout_in_build(layout, str_concat(name, ".dir"));
    if (file_exists(plain))
        return plain;
    // As for a source in llama.cpp/.
    const StrList parts = list_split(str_concat(name, ".dir"), "/");
    EACH (part, parts)
        if (str_among(path_extension(*part), SOUGHT_EXTENSIONS))
            *part = str_concat(*part, "@");
    return layout_in_build(layout, list_join(parts, "/"));
}

// Only names that cuninja made: CUNINJA_DIR may hold the user's files too.
static StrList old_files_of(const Unit *unit)
{
    if (!unit->object || !str_ends(unit->object, ".o"))
        return (StrList){0};
    const char *folder = path_folder(unit->object);
    return LIST(unit->object, path_with_extension(unit->object, ".host.o"), path_join(folder, STUB_NAME),
                path_join(folder, FATBIN_WRAPPER_NAME));
}

bool wrapper_sweep(const Layout *layout)
{
    const char *mark = layout_in_state(layout, "steps/swept");
    if (file_exists(mark))
        return true;
    StrList paths = layout_old_depfiles(layout);
    Units units = manifest_read(layout, NULL);
    const Units dropped = manifest_dropped(layout);
    EACH (unit, dropped)
        PUSH(&units, *unit);
    EACH (unit, units)
        list_extend(&paths, old_files_of(unit));
    EACH (path, paths)
        if (!file_remove(*path))
            return false;
    return file_write(mark, bytes_of(""));
}

StrList wrapper_device_files(const Unit *unit)
{
    StrList files = {0};
    EACH (ptx, unit->ptx)
        if (file_exists(ptx->path))
            ADD(&files, ptx->path);
    list_extend(&files, files_paths(unit->pins));
    return files;
}
