// The machine code behind the rows.
#include "inspect/diff/text.h"

#include "formats/binary/demangle.h"
#include "inspect/sass/disassembler.h"

#include <string.h>

static const char *plain_symbol(const KernelFunction *function)
{
    return symbol_without_module(function->piece->symbol);
}

static const KernelFunction *find_function(const SideKernel *kernel, const KernelFunction *like)
{
    if (kernel)
        EACH (function, kernel->functions)
            if (str_equal(plain_symbol(function), plain_symbol(like)))
                return function;
    return NULL;
}

// A relocation names its symbol, module id and all.
static const char *without_module(const char *line)
{
    const char *name = strchr(line, '(');
    if (!name)
        return line;
    const size_t size = strcspn(++name, "()+ ");
    return str_format("%.*s%s%s", (int)(name - line), line, symbol_without_module(str_copy(name, size)),
                      name + size);
}

static bool lines_of(const KernelFunction *function, StrList *lines)
{
    SassListing listing = {0};
    const SideCubin *origin = function ? function->image->origin : NULL;
    if (function && !disassemble_function(origin && origin->ptxas ? origin->ptxas->toolkit : NULL,
                                          function->image->content, function->piece->symbol, &listing))
        return false;
    EACH (line, listing.lines)
        ADD(lines, sass_is_label(*line) ? symbol_without_module(*line) : without_module(*line));
    return true;
}

static bool add_change(const KernelDiff *diff, const KernelFunction *old, const KernelFunction *new,
                       bool counts_registers, FunctionChanges *changes)
{
    const SideKernel *kernel = diff_kernel(diff);
    const KernelFunction *function = new ? new : old;
    const bool is_own = function == kernel->functions.items;
    if (old && new &&str_equal(old->piece->digest, new->piece->digest))
        return true;
    const char *place = list_join(LIST(function->image->source, function->image->arch), " ");
    FunctionChange change = {diff, .title = str_format("%s: %s", place, kernel->name)};
    if (!is_own)
        change.title =
            str_format("%s: %s, called by %s", place, demangle(plain_symbol(function)), kernel->name);
    StrList before = {0};
    StrList after = {0};
    if (!lines_of(old, &before) || !lines_of(new, &after) ||
        !code_change_find(before, after, counts_registers, &change.change))
        return false;
    PUSH(changes, change);
    return true;
}

bool diff_code(KernelDiffs kernels, bool counts_registers, FunctionChanges *changes)
{
    EACH (diff, kernels) {
        if (diff->change == KERNEL_SAME || diff->is_data_only)
            continue;
        if (diff->after)
            EACH (function, diff->after->functions)
                if (!add_change(diff, find_function(diff->before, function), function, counts_registers,
                                changes))
                    return false;
        if (diff->before)
            EACH (function, diff->before->functions)
                if (!find_function(diff->after, function) &&
                    !add_change(diff, function, NULL, counts_registers, changes))
                    return false;
    }
    return true;
}
