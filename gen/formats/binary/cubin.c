#include "formats/binary/cubin.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/map.h"
#include "formats/binary/nv_info.h"

#include <stdlib.h>
#include <string.h>

const char *const usage_keys[USAGE_COUNT] = {"registers", "spill_stores", "spill_loads",  "stack",
                                             "shared",    "constant",     "instructions", "bytes"};

bool usage_is_spill(size_t figure)
{
    return figure == USAGE_SPILL_STORES || figure == USAGE_SPILL_LOADS;
}

enum { SYMBOL_IS_KERNEL = 0x10, SYSTEM_SHARED_BYTES = 1024 };

typedef struct {
    const Elf *elf;
    FunctionUsage *by_symbol;
    bool has_frame, has_annotations;
} UsageReader;

static void read_attribute(UsageReader *reader, uint8_t attribute, Bytes value)
{
    const uint64_t symbol = binary_number(value, 0, 4);
    const uint64_t amount = binary_number(value, 4, 4);
    if (attribute == NV_SPILL_ANNOTATIONS)
        reader->has_annotations = true;
    if (attribute == NV_FRAME_SIZE && amount)
        reader->has_frame = true;
    if (symbol >= reader->elf->symbols.count)
        return;
    size_t *figures = reader->by_symbol[symbol].figures;
    if (attribute == NV_REGISTER_COUNT)
        figures[USAGE_REGISTERS] = amount;
    // Recursion makes the stack's size unknown, which is written as all ones.
    if ((attribute == NV_FRAME_SIZE || attribute == NV_MIN_STACK_SIZE) && amount != UINT32_MAX &&
        amount > figures[USAGE_STACK])
        figures[USAGE_STACK] = amount;
}

static void read_info(UsageReader *reader, Bytes info)
{
    const NvAttributes attributes = nv_attributes(info);
    EACH (attribute, attributes)
        read_attribute(reader, attribute->id, binary_slice(info, attribute->offset, attribute->size));
}

static size_t section_size(const Map *sections, const char *prefix, const char *name)
{
    const ElfSection *section = map_get(sections, str_concat(prefix, name));
    return section ? section->header.sh_size : 0;
}

static bool has_newer_flags(Bytes cubin)
{
    enum { FIRST_VERSION = 8 };
    return binary_number(cubin, EI_ABIVERSION, 1) >= FIRST_VERSION;
}

static unsigned machine_number(Bytes cubin)
{
    // The number has moved up by a byte in the header's flags.
    const size_t byte = has_newer_flags(cubin) ? 1 : 0;
    return (unsigned)binary_number(cubin, offsetof(Elf64_Ehdr, e_flags) + byte, 1);
}

const char *cubin_arch(Bytes cubin)
{
    enum { OLDER_FLAG_ARCH_SPECIFIC = 0x800 };
    const char *arch = str_format("sm_%u", machine_number(cubin));
    if (!has_newer_flags(cubin) &&
        binary_number(cubin, offsetof(Elf64_Ehdr, e_flags), 4) & OLDER_FLAG_ARCH_SPECIFIC)
        return str_concat(arch, "a");
    // Only the options in its maker's note tell sm_100f from sm_100. Those of a link's inputs follow.
    const Elf elf = elf_read(cubin);
    const char *named = str_or(nv_tool_note(&elf, "-arch "), "");
    const StrList spellings = LIST(str_concat(arch, "a"), str_concat(arch, "f"));
    EACH (spelling, spellings)
        if (str_starts(named, *spelling))
            return *spelling;
    return arch;
}

// From sm_90 on, a linked kernel's shared section starts with the system's part. ptxas -v always leaves that
// out, and nvlink -v does from sm_100 on.
static bool hides_system_part(Bytes cubin, CubinMaker maker)
{
    const bool is_linked = binary_number(cubin, offsetof(Elf64_Ehdr, e_type), 2) == ET_EXEC;
    return is_linked && machine_number(cubin) >= (maker == MADE_BY_PTXAS ? 90 : 100);
}

// ptxas ends a function with a jump to itself, and fills it up with NOPs.
static size_t count_instructions(Bytes code)
{
    enum { SIZE = 16, OPCODE = 0xfff, NOP = 0x918, BRA = 0x947 };
    size_t count = code.size / SIZE;
    while (count && (binary_number(code, (count - 1) * SIZE, 2) & OPCODE) == NOP)
        count--;
    if (count && (binary_number(code, (count - 1) * SIZE, 2) & OPCODE) == BRA)
        count--;
    return count;
}

// Before sm_70, a word of scheduling leads each three instructions.
static size_t count_older_instructions(Bytes code)
{
    enum { SIZE = 8, GROUP = 4, OPCODE_AT = 6, NOP = 0x50b0, BRA = 0xe240 };
    size_t count = 0;
    for (size_t word = 0, seen = 0; word < code.size / SIZE; word++) {
        if (word % GROUP == 0)
            continue;
        const uint64_t opcode = binary_number(code, word * SIZE + OPCODE_AT, 2);
        seen++;
        if (opcode != NOP)
            count = opcode == BRA ? seen - 1 : seen;
    }
    return count;
}

// What the driver puts before the parameters. No attribute tells it for a kernel that has none.
static size_t empty_bank_size(unsigned machine)
{
    enum { BEFORE_SM_70 = 0x140, BEFORE_SM_90 = 0x160, SM_90 = 0x210, FROM_SM_100 = 0x380 };
    if (machine < 70)
        return BEFORE_SM_70;
    if (machine < 90)
        return BEFORE_SM_90;
    return machine < 100 ? SM_90 : FROM_SM_100;
}

// Where two copies of a template differ, nvlink keeps one's code but both banks of parameters, end to end.
static size_t parameter_bank_size(Bytes cubin, const Map *sections, const char *name, CubinMaker maker)
{
    const size_t size = section_size(sections, ".nv.constant0.", name);
    const ElfSection *info = map_get(sections, str_concat(".nv.info.", name));
    if (maker != MADE_BY_NVLINK || !info)
        return size;
    size_t end = empty_bank_size(machine_number(cubin));
    const NvAttributes attributes = nv_attributes(info->content);
    EACH (attribute, attributes) {
        // A symbol, and the parameters' offset and size.
        const Bytes value = binary_slice(info->content, attribute->offset, attribute->size);
        if (attribute->id == NV_PARAMETER_BANK)
            end = binary_number(value, NV_WORD, 2) + binary_number(value, NV_WORD + 2, 2);
    }
    return end && size >= 2 * end ? end : size;
}

static void read_code(Bytes cubin, const Map *sections, FunctionUsage *function)
{
    const ElfSection *code = map_get(sections, str_concat(".text.", function->name));
    // Where ptxas puts the constants that no instruction has room for.
    const ElfSection *constants = map_get(sections, str_concat(".nv.constant2.", function->name));
    function->figures[USAGE_BYTES] = code->content.size;
    function->code = hash_bytes(code->content);
    if (constants)
        function->code = hash_list(LIST(function->code, hash_bytes(constants->content)));
    if (machine_number(cubin) >= 70)
        function->figures[USAGE_INSTRUCTIONS] = count_instructions(code->content);
    else
        function->figures[USAGE_INSTRUCTIONS] = count_older_instructions(code->content);
}

CubinUsage cubin_usage(Bytes cubin, CubinMaker maker)
{
    const Elf elf = elf_read(cubin);
    UsageReader reader = {&elf, arena_alloc(elf.symbols.count * sizeof(FunctionUsage)), false, false};
    Map sections = {0};
    EACH (section, elf.sections) {
        map_put(&sections, section->name, section);
        if (str_starts(section->name, ".nv.info"))
            read_info(&reader, section->content);
    }
    const NvCalls calls = nv_calls(&elf);
    EACH (call, calls)
        list_add_unique(&reader.by_symbol[call->caller].callees, elf.symbols.items[call->callee].name);
    // Every ptxas that signs its cubins also marks their spills.
    const bool marks_spills = map_get(&sections, NV_TOOL_NOTE);
    CubinUsage usage = {.may_spill = reader.has_annotations || (reader.has_frame && !marks_spills)};
    const bool has_system_part = hides_system_part(cubin, maker);
    for (size_t i = 0; i < elf.symbols.count; i++) {
        FunctionUsage function = reader.by_symbol[i];
        function.name = elf.symbols.items[i].name;
        function.is_kernel = elf.symbols.items[i].entry.st_other & SYMBOL_IS_KERNEL;
        if (!elf.symbols.items[i].is_defined || !map_get(&sections, str_concat(".text.", function.name)))
            continue;
        function.figures[USAGE_SHARED] = section_size(&sections, ".nv.shared.", function.name);
        if (has_system_part && function.figures[USAGE_SHARED] >= SYSTEM_SHARED_BYTES)
            function.figures[USAGE_SHARED] -= SYSTEM_SHARED_BYTES;
        function.figures[USAGE_CONSTANT] = parameter_bank_size(cubin, &sections, function.name, maker) +
                                           section_size(&sections, ".nv.constant3", "");
        read_code(cubin, &sections, &function);
        PUSH(&usage.functions, function);
    }
    return usage;
}

static size_t number_before(const char *line, const char *words)
{
    const char *start = strstr(line, words);
    if (!start)
        return 0;
    while (start > line && start[-1] != ' ')
        start--;
    return strtoul(start, NULL, 10);
}

void cubin_add_spills(CubinUsage *usage, const char *ptxas_output)
{
    Map functions = {0};
    EACH (function, usage->functions)
        map_put(&functions, function->name, function);
    FunctionUsage *current = NULL;
    const StrList lines = list_split(ptxas_output, "\n");
    EACH (line, lines) {
        static const char heading[] = "Function properties for ";
        const char *name = strstr(*line, heading);
        // A callee with no section of its own is a private copy inside the kernel before it.
        if (name && map_get(&functions, name + strlen(heading)))
            current = map_get(&functions, name + strlen(heading));
        if (current) {
            current->figures[USAGE_SPILL_STORES] += number_before(*line, " bytes spill stores");
            current->figures[USAGE_SPILL_LOADS] += number_before(*line, " bytes spill loads");
        }
    }
}
