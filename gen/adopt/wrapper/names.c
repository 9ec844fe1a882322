// Makefiles search their trees with `find`, so no name in the nvcc wrapper's folder may be one that they look
// for.
#include "adopt/wrapper/folder.h"

#include "adopt/wrapper/call.h"
#include "base/file.h"
#include "base/path.h"

#define SOUGHT_EXTENSIONS                                                                                    \
    ".o .obj .lo .a .so .d .dep .mk .mak .cmake .c .cc .cpp .cxx .C .cu .h .hh .hpp .hxx .cuh .inc .inl .s " \
    ".S .i .ii .f .f90 .F90"

const char *wrapper_files_folder(const Layout *layout, const char *name)
{
    // One that is there stays where it is, since it holds the editable files.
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

StrList wrapper_device_files(const Unit *unit)
{
    StrList files = {0};
    EACH (ptx, unit->ptx)
        if (file_exists(ptx->path))
            ADD(&files, ptx->path);
    list_extend(&files, files_paths(unit->gen.pins));
    return files;
}
