#include "inspect/diff/binary.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "formats/binary/archive.h"
#include "formats/binary/fatbin.h"
#include "formats/binary/nv_info.h"
#include "inspect/sass/disassembler.h"

#include <string.h>

typedef struct {
    const char *path, *arch;
    BinaryCubins cubins;
    VEC(const Fatbin *) homes; // of each cubin; NULL for one on its own
    const Fatbin *home;
    StrList others; // the names of the entries that are left out
} Unpacker;

static void add_cubin(Unpacker *unpacker, Bytes content)
{
    const char *arch = cubin_arch(content);
    if (unpacker->arch && !str_equal(arch_number(arch), arch_number(unpacker->arch))) {
        list_add_unique(&unpacker->others, arch);
        return;
    }
    PUSH(&unpacker->cubins, content);
    PUSH(&unpacker->homes, unpacker->home);
}

static bool is_elf(Bytes content)
{
    return bytes_start(content, ELFMAG);
}

static bool unpack_in(Unpacker *unpacker, const char *folder, Bytes fatbin)
{
    const char *cuobjdump = cuda_program(NULL, "cuobjdump");
    if (!cuobjdump)
        return fail("%s holds compressed cubins, and cuobjdump, which unpacks them, is neither in the "
                    "toolkit nor "
                    "on PATH",
                    unpacker->path) ||
               hint("install it: cuda-cuobjdump from NVIDIA or conda-forge");
    if (!file_write(path_join(folder, "packed.fatbin"), fatbin))
        return false;
    const ProcessResult result =
        process_run(LIST(cuobjdump, "--extract-elf", "all", "packed.fatbin"), folder, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("cuobjdump cannot unpack %s: %s", unpacker->path, str_trim(result.output));
    const StrList names = folder_names(folder);
    EACH (name, names) {
        Bytes content;
        if (str_ends(*name, ".cubin") && file_read(path_join(folder, *name), &content))
            add_cubin(unpacker, content);
    }
    return names.count > 1 || fail("the device code in %s is damaged", unpacker->path);
}

static bool add_fatbin(Unpacker *unpacker, const Fatbin *fatbin)
{
    unpacker->home = fatbin;
    bool is_packed = false;
    EACH (entry, fatbin->entries) {
        is_packed = is_packed || (entry->kind == FATBIN_CUBIN && !is_elf(entry->payload));
        if (entry->kind != FATBIN_CUBIN)
            list_add_unique(&unpacker->others, fatbin_entry_name(entry));
    }
    if (!is_packed) {
        EACH (entry, fatbin->entries)
            if (entry->kind == FATBIN_CUBIN)
                add_cubin(unpacker, entry->payload);
        return true;
    }
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = unpack_in(unpacker, folder, fatbin->bytes);
    folder_remove(folder);
    return ok;
}

// A program keeps the relocatable code that its device link has taken, and never runs it.
static Fatbins fatbins_in(Bytes content, bool is_linked)
{
    const Elf elf = elf_read(content);
    Fatbins fatbins = fatbins_read(is_elf(content) ? elf_content(&elf, FATBIN_SECTION) : content);
    const Fatbins relocatable = fatbins_read(elf_content(&elf, RELOCATABLE_FATBIN_SECTION));
    if (!is_linked && (elf.header.e_type == ET_REL || !fatbins.count))
        EACH (fatbin, relocatable)
            PUSH(&fatbins, *fatbin);
    return fatbins;
}

static bool unpack(Unpacker *unpacker)
{
    LinkInput input;
    if (!link_input_read(unpacker->path, &input))
        return false;
    bool is_linked = false;
    EACH (member, input.members)
        is_linked = is_linked || device_code_read(member->content).is_device_link;
    EACH (member, input.members) {
        if (is_elf(member->content) && elf_read(member->content).header.e_machine == EM_CUDA) {
            unpacker->home = NULL;
            add_cubin(unpacker, member->content);
            continue;
        }
        const Fatbins fatbins = fatbins_in(member->content, is_linked);
        EACH (fatbin, fatbins)
            if (!add_fatbin(unpacker, fatbin))
                return false;
    }
    return true;
}

bool binary_cubins(const char *path, BinaryCubins *cubins)
{
    Unpacker unpacker = {.path = path};
    const bool ok = unpack(&unpacker);
    *cubins = unpacker.cubins;
    return ok;
}

static const FatbinEntry *ptx_for(const Fatbin *fatbin, const char *arch)
{
    EACH (entry, fatbin->entries)
        if (entry->kind == FATBIN_PTX && str_equal(strchr(fatbin_entry_name(entry), '_'), strchr(arch, '_')))
            return entry;
    return NULL;
}

// cuobjdump gets the entry alone, since it may refuse another toolkit's cubins.
static const char *extract_ptx(const char *folder, const char *cuobjdump, const FatbinEntry *entry)
{
    const StrList argv = LIST(cuobjdump, "--extract-ptx", "all", "packed.fatbin");
    if (!file_write(path_join(folder, "packed.fatbin"), fatbin_of_entry(entry)) ||
        process_run(argv, folder, OUTPUT_CAPTURE_BOTH).status)
        return NULL;
    const StrList names = folder_names(folder);
    EACH (name, names)
        if (str_ends(*name, ".ptx"))
            return file_text(path_join(folder, *name));
    return NULL;
}

const char *binary_ptx(const CodeImage *image)
{
    const char *cuobjdump = image->packed_ptx ? cuda_program(NULL, "cuobjdump") : NULL;
    const char *folder = cuobjdump ? folder_make_temporary() : NULL;
    if (!folder)
        return NULL;
    const char *text = extract_ptx(folder, cuobjdump, image->packed_ptx);
    folder_remove(folder);
    return text;
}

bool binary_images(const char *path, const char *arch, CodeImages *images)
{
    Unpacker unpacker = {path, .arch = arch};
    if (!unpack(&unpacker))
        return false;
    EACH (content, unpacker.cubins) {
        const Elf elf = elf_read(*content);
        PUSH(images, NEW(CodeImage));
        *LAST(*images) = (CodeImage){.arch = cubin_arch(*content), .content = *content};
        const Fatbin *home = unpacker.homes.items[content - unpacker.cubins.items];
        if (home)
            LAST(*images)->packed_ptx = ptx_for(home, cubin_arch(*content));
        image_read(LAST(*images), nv_tool_note(&elf, "nvlink") ? MADE_BY_NVLINK : MADE_BY_PTXAS);
    }
    EACH (image, *images)
        if ((*image)->functions.count || (*image)->variables.count)
            return true;
    if (!unpacker.others.count)
        return fail("%s holds no device code", path) ||
               hint("name a program, library, object, fatbin or cubin that has CUDA kernels");
    return fail("%s holds no device code that is machine code%s%s", path, arch ? " for " : "",
                str_or(arch, "")) ||
           hint("it has: %s", list_join(unpacker.others, ", "));
}
