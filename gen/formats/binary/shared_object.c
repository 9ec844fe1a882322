#include "formats/binary/shared_object.h"

#include "base/file.h"
#include "formats/binary/elf.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *copied_string(Bytes table, uint64_t offset)
{
    const char *text = binary_string(table, offset);
    return str_copy(text, strlen(text));
}

static void read_symbols(const Elf *elf, SharedObject *object)
{
    const Bytes names = elf_content(elf, ".dynstr");
    const Bytes table = elf_content(elf, ".dynsym");
    Elf64_Sym entry;
    for (size_t at = 0; binary_copy(table, at, &entry, sizeof entry); at += sizeof entry) {
        if (entry.st_shndx != SHN_UNDEF)
            object->export_count++;
        else if (str_among(binary_string(names, entry.st_name), "dlopen ioctl"))
            object->reaches_system = true;
    }
}

SharedObject shared_object_parse(Bytes file)
{
    const Elf elf = elf_read_sections(file);
    const Bytes names = elf_content(&elf, ".dynstr");
    const Bytes dynamic = elf_content(&elf, ".dynamic");
    SharedObject object = {0};
    Elf64_Dyn entry;
    for (size_t at = 0; binary_copy(dynamic, at, &entry, sizeof entry); at += sizeof entry) {
        if (entry.d_tag == DT_SONAME)
            object.soname = copied_string(names, entry.d_un.d_val);
        else if (entry.d_tag == DT_NEEDED)
            ADD(&object.needed, copied_string(names, entry.d_un.d_val));
        else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
            list_extend(&object.run_path, list_split(copied_string(names, entry.d_un.d_val), ":"));
        object.has_runpath = object.has_runpath || entry.d_tag == DT_RUNPATH;
    }
    read_symbols(&elf, &object);
    return object;
}

SharedObject shared_object_read(const char *path)
{
    const FileInfo info = file_info(path);
    const int descriptor = info.is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return (SharedObject){0};
    void *data = mmap(NULL, info.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (data == MAP_FAILED)
        return (SharedObject){0};
    const SharedObject object = shared_object_parse((Bytes){data, info.size});
    munmap(data, info.size);
    return object;
}

const char *run_path_from_origin(const char *folder)
{
    const char *rest = str_after(str_replace(folder, "${ORIGIN}", "$ORIGIN"), "$ORIGIN");
    return rest && (!*rest || *rest == '/') ? str_concat(".", rest) : NULL;
}

bool soname_is_systems(const char *soname)
{
    return str_matches(soname,
                       "^(lib(c|m|dl|rt|util|pthread|gcc_s|stdc\\+\\+)|ld-linux[^.]*)\\.so\\.[0-9]+$");
}
