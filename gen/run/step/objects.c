// Objects that hold only data: a fatbin, which a partial link joins to its host code, or an embedded file.
#include "base/file.h"
#include "base/path.h"
#include "base/template.h"
#include "formats/binary/elf.h"
#include "formats/binary/fatbin.h"
#include "model/toolchain/names.h"
#include "run/step/kinds.h"
#include "run/step/tools.h"

#include <elf.h>

// The linker keeps a property, such as branch protection, only if every object has it.
#define PROPERTY_SECTION ".note.gnu.property"
#define START_PROPERTIES "\t.section " PROPERTY_SECTION ", \"a\", %note\n\t.balign 8\n"
// A host object that asks for a symbol with this prefix gets it from the partial link.
#define FATBIN_SYMBOL "__cuninja_fatbin"

static const char *fatbin_section(FatbinKind kind)
{
    return kind == FATBIN_RELOCATABLE ? RELOCATABLE_FATBIN_SECTION : FATBIN_SECTION;
}

const char *fatbin_wrapper_path(const Run *run)
{
    const char *name = disguised_name(FATBIN_WRAPPER_NAME, run->layout.kind.lies_in_users_tree);
    return path_join(path_folder(run->step.outputs.items[0]), name);
}

bool write_fatbin_wrapper(const Run *run)
{
    const Step *step = &run->step;
    StrList values = LIST("section", fatbin_section(step->host.fatbin));
    if (step->host.fatbin == FATBIN_RELOCATABLE)
        ADD(&values, "linkage", "extern", "name", str_concat("__fatbinwrap", step->host.module));
    else
        ADD(&values, "linkage", "static", "name", "__fatDeviceText");
    if (step->host.fatbin == FATBIN_LINKED)
        ADD(&values, "version", "FATBINC_LINK_VERSION", "parts", "(void **)__cudaPrelinkedFatbins");
    else
        ADD(&values, "version", "FATBINC_VERSION", "parts", "0");
    const char *text = template_fill(template_fatbin_wrapper, values);
    // Should a kill leave the bare host object in the caller's file, it must not link.
    if (step->callers_file)
        text = str_concat(text, "asm(\".hidden " FATBIN_SYMBOL "\");\n");
    return file_update(fatbin_wrapper_path(run), bytes_of(text));
}

static bool assemble(const Run *run, StrList command, const char *template, const char *file, StrList values)
{
    ADD(&values, "file", str_escape(file, "\"\\"));
    return file_write(run->step.scratch.items[0], bytes_of(template_fill(template, values))) &&
           tool_run(command);
}

static const char *copy_of_properties(const Elf *host)
{
    Buffer text = {0};
    EACH (section, host->sections) {
        if (!str_equal(section->name, PROPERTY_SECTION))
            continue;
        buffer_add(&text, START_PROPERTIES);
        for (size_t i = 0; i < section->content.size; i++)
            buffer_format(&text, "\t.byte %d\n", (unsigned char)section->content.data[i]);
    }
    return buffer_text(&text);
}

// The host objects of the first release also reach their fatbin by such a symbol.
static const char *wanted_label(const Elf *host)
{
    EACH (symbol, host->symbols)
        if (!symbol->is_defined && str_starts(symbol->name, FATBIN_SYMBOL))
            return template_fill("\t.weak {{name}}\n\t.hidden {{name}}\n{{name}}:\n",
                                 LIST("name", symbol->name));
    return "";
}

bool run_partial_link(Run *run)
{
    const Step *step = &run->step;
    Bytes object;
    if (!file_load(step->inputs.items[0], &object))
        return false;
    const Elf host = elf_read(object);
    const StrList values =
        LIST("label", wanted_label(&host), "section", fatbin_section(step->partial_link.fatbin), "properties",
             copy_of_properties(&host));
    return assemble(run, step->partial_link.assemble, template_fatbin_data, LAST(step->inputs), values) &&
           tool_run(step->command) && outputs_install(run, step->command.items[0]);
}

// An object without code suits every kind of branch protection. NULL where none is known.
static const char *all_protections(Bytes object)
{
    enum { IBT_AND_SHSTK = 0x3, BTI_PAC_AND_GCS = 0x7 };
    const uint64_t machine = binary_number(object, offsetof(Elf64_Ehdr, e_machine), sizeof(Elf64_Half));
    if (machine != EM_X86_64 && machine != EM_AARCH64)
        return NULL;
    const bool is_x86 = machine == EM_X86_64;
    return str_format("%s\t.long 4, 16, %d\n\t.asciz \"GNU\"\n\t.long %#x, 4, %d, 0\n", START_PROPERTIES,
                      NT_GNU_PROPERTY_TYPE_0,
                      is_x86 ? GNU_PROPERTY_X86_FEATURE_1_AND : GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                      is_x86 ? IBT_AND_SHSTK : BTI_PAC_AND_GCS);
}

bool run_embed(Run *run)
{
    const Step *step = &run->step;
    // An empty object tells which machine the assembler is for.
    Bytes empty;
    if (!file_write(step->scratch.items[0], bytes_of("")) || !tool_run(step->command) ||
        !file_load(layout_temporary(step->outputs.items[0]), &empty))
        return false;
    const StrList values =
        LIST("symbol", step->embed.symbol, "properties", str_or(all_protections(empty), ""));
    return assemble(run, step->command, template_embedded_data, step->inputs.items[0], values) &&
           outputs_install(run, step->command.items[0]);
}
