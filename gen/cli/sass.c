// `cuninja sass`.
#include "inspect/report/sass.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "cli/options.h"
#include "edits/changes/affected.h"
#include "model/toolchain/toolchain.h"
#include "run/step/usage.h"
#include "workspace/difference.h"
#include "workspace/one_function.h"

#include <stdio.h>

typedef struct {
    const Occurrence *occurrence;
    const PtxasCall *call;
    const char *folder; // a temporary one
} Subject;

typedef struct {
    StrList lines;
    FunctionUsage usage;
} MachineCode;

// The other kernels of a whole program have no bearing on this one's code, and may take long.
static bool assemble(const Subject *subject, Bytes ptx, const char *cubin, const char **said)
{
    const Occurrence *occurrence = subject->occurrence;
    const char *input = path_join(subject->folder, "input.ptx");
    StrList argv = list_copy(subject->call->command);
    if (occurrence->item->is_kernel && !occurrence->file.unit->relocatable)
        ADD(&argv, "--entry", occurrence->item->name);
    ADD(&argv, "-v", input, "-o", cubin);
    if (!file_write(input, ptx))
        return false;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    *said = result.output;
    return !result.status || fail("ptxas refuses the code:\n%s",
                                  str_trim(str_replace(result.output, input, occurrence->module->path)));
}

static bool disassemble(const Subject *subject, const char *cubin, StrList *lines)
{
    const char *nvdisasm = toolkit_program(subject->call->toolkit, "nvdisasm");
    if (!nvdisasm)
        return nvdisasm_refuse_missing();
    const ProcessResult result =
        process_run(LIST(nvdisasm, "--print-code", cubin), NULL, OUTPUT_CAPTURE_STDOUT);
    if (result.status)
        return false;
    const PtxItem *item = subject->occurrence->item;
    *lines = sass_lines(result.output, item->name);
    return lines->count || fail("%s has no machine code of its own", ptx_item_title(item)) ||
           hint("without \"rdc\", a device function is part of each kernel that calls it: name one of those");
}

static bool make_code(const Subject *subject, Bytes ptx, MachineCode *code)
{
    const char *cubin = path_join(subject->folder, "output.cubin");
    const char *said = "";
    Bytes content;
    if (!assemble(subject, ptx, cubin, &said) || !disassemble(subject, cubin, &code->lines) ||
        !file_load(cubin, &content))
        return false;
    CubinUsage usage = cubin_usage(content, MADE_BY_PTXAS);
    cubin_add_spills(&usage, said);
    const FunctionUsage *own = usage_find(&usage, subject->occurrence->item->name);
    if (own)
        code->usage = *own;
    return own || fail("cannot read the cubin that ptxas has made");
}

static const char *as_text(StrList lines)
{
    return str_concat(list_join(lines, "\n"), "\n");
}

static const char *title_of(const Subject *subject)
{
    const Occurrence *occurrence = subject->occurrence;
    return str_format("%s %s: %s", occurrence_label(occurrence), subject->call->arch,
                      ptx_item_title(occurrence->item));
}

static bool print_code(const Subject *subject)
{
    const Bytes ptx = subject->occurrence->module->text;
    const CubinOrigin origin = usage_read(subject->call->cubin).origin;
    const bool is_built =
        str_equal(origin.ptx, hash_bytes(ptx)) && str_equal(origin.cubin, hash_file(subject->call->cubin));
    MachineCode code = {0};
    if (is_built ? !disassemble(subject, subject->call->cubin, &code.lines) : !make_code(subject, ptx, &code))
        return false;
    printf("// %s\n%s", title_of(subject), as_text(code.lines));
    return true;
}

static const char *change_text(const char *name, size_t before, size_t now)
{
    if (before == now)
        return str_format("%s %zu", name, now);
    return str_format("%s %zu → %zu (%+lld)", name, before, now, (long long)now - (long long)before);
}

static void print_figures(const FunctionUsage *before, const FunctionUsage *now)
{
    static const struct {
        UsageFigure figure;
        const char *name;
    } shown[] = {{USAGE_INSTRUCTIONS, "instructions"},
                 {USAGE_REGISTERS, "registers"},
                 {USAGE_SPILL_STORES, "spill stores"},
                 {USAGE_SPILL_LOADS, "spill loads"}};
    StrList parts = {0};
    for (size_t i = 0; i < COUNT(shown); i++)
        ADD(&parts,
            change_text(shown[i].name, before->figures[shown[i].figure], now->figures[shown[i].figure]));
    puts(list_join(parts, ", "));
}

static bool print_change(const Subject *subject, const char *label, const MachineCode *before,
                         const MachineCode *now)
{
    const char *title = title_of(subject);
    const char *alignment = NULL;
    if (!difference_align(as_text(sass_without_labels(before->lines)),
                          as_text(sass_without_labels(now->lines)), &alignment))
        return false;
    const StrList lines = sass_relabel(now->lines, before->lines, alignment);
    if (str_equal(before->usage.code, now->usage.code))
        printf("%s: ptxas makes the same code of the edit as of the compiler's PTX\n", title);
    else if (list_equal(lines, before->lines))
        printf("%s: the instructions are the same, but their scheduling or constants differ\n", title);
    else if (!difference_print(LIST(str_concat(title, " (compiler)"), str_format("%s (%s)", title, label)),
                               as_text(before->lines), as_text(lines)))
        return false;
    print_figures(&before->usage, &now->usage);
    return true;
}

static bool print_difference(const Subject *subject, const Editable *editable, const Merged *merged)
{
    const Occurrence *occurrence = subject->occurrence;
    Map affected = {0};
    functions_affected(occurrence->module, merged->edited, &affected);
    const char *label = map_get(&affected, occurrence->item->name) ? "edited" : "pinned";
    functions_affected(occurrence->module, merged->pinned, &affected);
    if (!map_get(&affected, occurrence->item->name)) {
        printf("%s has no edit and no pin\n", title_of(subject));
        return true;
    }
    if (!ptx_find(merged->compiled, occurrence->item->key))
        return print_code(subject);
    MachineCode before = {0};
    MachineCode now = {0};
    return make_code(subject, occurrence->module->text, &now) &&
           make_code(subject, bytes_of(editable->compiled), &before) &&
           print_change(subject, label, &before, &now);
}

static bool print_subject(const Selection *selection, const Subject *subject, bool as_diff)
{
    if (!as_diff)
        return print_code(subject);
    const Selected *file = &subject->occurrence->file;
    Editable editable;
    Merged merged;
    const bool ok = editable_open(selection->search.layout, file->ptx.path, false, &editable) &&
                    editable_describe(&editable, file->unit) && editable_merge(&editable, &merged);
    store_close(&editable.store);
    return ok && print_difference(subject, &editable, &merged);
}

static bool print_all(const OneFunction *found, const char *folder, bool as_diff)
{
    size_t count = 0;
    EACH (occurrence, found->occurrences) {
        EACH (call, occurrence->file.unit->ptxas) {
            if (!str_equal(call->ptx, occurrence->file.ptx.path))
                continue;
            if (count++)
                putchar('\n');
            if (!print_subject(&found->selection, &(Subject){occurrence, call, folder}, as_diff))
                return false;
        }
    }
    if (count)
        return true;
    const Occurrence *first = found->occurrences.items;
    fail("the build makes no machine code of %s %s", occurrence_label(first), first->file.ptx.arch);
    if (found->selection.workspace.is_wrapper && first->file.unit->cubins.count)
        return hint("an earlier release compiled it: compile it again");
    return hint("build it for a real architecture, such as \"90\"");
}

bool command_sass(const Options *options)
{
    OneFunction found;
    if (!one_function_find(&options->query, &found))
        return false;
    if (!found.is_current)
        return fail_quietly();
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = print_all(&found, folder, options->diff);
    folder_remove(folder);
    return ok;
}
