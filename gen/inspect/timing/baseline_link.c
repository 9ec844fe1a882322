// nvcc makes each device link twice: of the objects as they are, and of copies with the other side's code.
#include "inspect/timing/baseline.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "formats/binary/archive.h"
#include "formats/binary/elf.h"
#include "formats/binary/fatbin.h"
#include "rules/fresh/disk.h"

#include <string.h>

typedef struct {
    const Layout *layout;
    Swaps relocatable;
    const char *scratch;
    size_t files;
    Map linked; // the labels of those that some link takes

    // Of the present link.
    StrList your_inputs, other_inputs, functions, unmatched;
    Bytes sample; // any of its objects
    bool has_plain_objects, has_change;
} Linker;

static bool run_tool(StrList argv)
{
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    return !result.status || fail("cannot repeat the device link:\n%s", str_trim(result.output));
}

static Bytes relocatable_code(Bytes object)
{
    const Elf elf = elf_read(object);
    return elf_content(&elf, RELOCATABLE_FATBIN_SECTION);
}

static Bytes with_other_code(Linker *linker, Bytes code)
{
    EACH (swap, linker->relocatable) {
        const char *at = memmem(code.data, code.size, swap->yours.data, swap->yours.size);
        if (!at)
            continue;
        const size_t before = (size_t)(at - code.data);
        Buffer changed = {0};
        buffer_add_bytes(&changed, code.data, before);
        buffer_add_bytes(&changed, swap->other.data, swap->other.size);
        buffer_add_bytes(&changed, at + swap->yours.size, code.size - before - swap->yours.size);
        code = buffer_bytes(&changed);
        map_add(&linker->linked, swap->label);
        list_extend(&linker->functions, swap->functions);
        list_extend(&linker->unmatched, swap->unmatched);
        linker->has_change = true;
    }
    return code;
}

static const char *new_file(Linker *linker, const char *extension)
{
    return str_format("%s/link%zu%s", linker->scratch, linker->files++, extension);
}

static bool copy_with_other_code(Linker *linker, Bytes object, const char **copy)
{
    const Bytes code = relocatable_code(object);
    const Bytes changed = with_other_code(linker, code);
    const char *section = new_file(linker, ".section");
    *copy = new_file(linker, ".o");
    if (!file_write(*copy, object))
        return false;
    return bytes_equal(code, changed) ||
           (file_write(section, changed) &&
            run_tool(LIST("objcopy", "--update-section", str_concat(RELOCATABLE_FATBIN_SECTION "=", section),
                          *copy)));
}

static bool add_objects(Linker *linker, StrList objects, bool as_archive, StrList *inputs)
{
    if (!as_archive) {
        list_extend(inputs, objects);
        return true;
    }
    ADD(inputs, new_file(linker, ".a"));
    StrList argv = LIST("ar", "qcS", LAST(*inputs));
    list_extend(&argv, objects);
    return run_tool(argv);
}

// nvcc knows a file by its extension, and takes no thin archive.
static bool add_input(Linker *linker, const char *path)
{
    LinkInput input;
    if (!link_input_read(path, &input))
        return false;
    StrList yours = {0};
    StrList others = {0};
    EACH (member, input.members) {
        const char *copy = NULL;
        if (!relocatable_code(member->content).size) {
            linker->has_plain_objects = true;
            continue;
        }
        linker->sample = member->content;
        ADD(&yours, new_file(linker, ".o"));
        if (!file_write(LAST(yours), member->content) ||
            !copy_with_other_code(linker, member->content, &copy))
            return false;
        ADD(&others, copy);
    }
    const bool is_archive =
        yours.count && !str_equal(input.members.items[0].label, input.members.items[0].path);
    return add_objects(linker, yours, is_archive, &linker->your_inputs) &&
           add_objects(linker, others, is_archive, &linker->other_inputs);
}

static bool link_fatbin(Linker *linker, const Unit *link, StrList inputs, Bytes *fatbin)
{
    const char *output = new_file(linker, ".fatbin");
    StrList argv = list_copy(link->dlink.call);
    list_extend(&argv, inputs);
    // As in the build, where it decides whether unused kernels stay.
    if (linker->has_plain_objects) {
        ADD(&argv, new_file(linker, ".o"));
        if (!file_write(LAST(argv), elf_empty_object(linker->sample)))
            return false;
    }
    ADD(&argv, "-dlink", "-fatbin", "-o", output);
    return run_tool(argv) && file_load(output, fatbin);
}

// The build's own result, if the records show that it was made of the inputs as they are now; else empty.
static Bytes built_fatbin(const Layout *layout, const Unit *link)
{
    Bytes fatbin = {"", 0};
    if (!link->object)
        return fatbin;
    const char *path = path_with_extension(link->object, ".fatbin");
    StrList outputs = files_paths(link->cubins);
    ADD(&outputs, path);
    EACH (output, outputs) {
        const Record record = record_read(layout_record(layout, *output));
        if (!record.command || !disk_bears_out(&(Disk){layout, .ignores_variables = true}, &record))
            return fatbin;
    }
    (void)file_read(path, &fatbin);
    return fatbin;
}

static bool add_link(Linker *linker, const Unit *link, StrList callers, Swaps *swaps)
{
    linker->your_inputs = linker->other_inputs = linker->functions = linker->unmatched = (StrList){0};
    linker->has_change = false;
    linker->has_plain_objects = link->dlink.has_plain_objects;
    // A link that has not been made is in no program.
    EACH (input, link->dlink.inputs)
        if (!file_exists(*input))
            return true;
    EACH (input, link->dlink.inputs)
        if (!add_input(linker, *input))
            return false;
    if (!linker->has_change)
        return true;
    list_extend(&linker->functions, callers);
    Swap swap = {str_format("the device link of %s", link->target), .functions = linker->functions,
                 .unmatched = linker->unmatched};
    // nvlink then notes its file names in the cubin, so that a second link never equals the first.
    if (list_has(link->dlink.call, "-G") || list_has(link->dlink.call, "--device-debug"))
        swap.yours = built_fatbin(linker->layout, link);
    else if (!link_fatbin(linker, link, linker->your_inputs, &swap.yours))
        return false;
    if (!swap.yours.size)
        swap.why_not = "it has -G, and the build folder does not hold its present result";
    else if (!link_fatbin(linker, link, linker->other_inputs, &swap.other))
        return false;
    PUSH(swaps, swap);
    return true;
}

bool baseline_add_links(const Workspace *workspace, Swaps relocatable, StrList callers, const char *scratch,
                        Swaps *swaps)
{
    const char *folder = str_format("%s/links%zu", scratch, folder_names(scratch).count);
    Linker linker = {&workspace->folder.layout, relocatable, .scratch = folder};
    if (!folder_make(folder))
        return false;
    EACH (unit, workspace->units)
        if (unit->dlink.call.count && !add_link(&linker, unit, callers, swaps))
            return false;
    EACH (swap, relocatable) {
        swap->why_not = "no device link that cuninja has seen names its object or archive by its path";
        if (!map_get(&linker.linked, swap->label))
            PUSH(swaps, *swap);
    }
    return true;
}
