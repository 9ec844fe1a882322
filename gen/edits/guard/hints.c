#include "edits/guard/hints.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "formats/ptx/kernel_name.h"
#include "model/toolchain/names.h"

// NULL if the command finds the folder by itself.
static const char *folder_word(const Layout *layout)
{
    if (!str_equal(layout->start, layout->root))
        return layout->build;
    if (!layout->kind.lies_in_users_tree)
        return str_equal(layout->build_from_root, "build") ? NULL : layout->build_from_root;
    const bool has_rival = file_exists("cuninja.json") || file_exists("build/" STATE_FOLDER);
    if (str_equal(layout->build_from_root, STATE_FOLDER) && !has_rival)
        return NULL;
    return layout->build_from_root;
}

static const char *path_word(const Layout *layout, const char *path)
{
    return str_equal(layout->start, layout->root) ? path_argument(path) : path_join(layout->root, path);
}

const char *ptx_command(const Layout *layout, StrList words)
{
    StrList argv = LIST("cuninja", "ptx");
    list_extend(&argv, words);
    list_add_each(&argv, "-B", LIST(folder_word(layout)));
    return shell_join(argv);
}

static const char *command_on(const Layout *layout, const char *verb, const char *operand, const Unit *unit,
                              const char *arch, StrList more)
{
    StrList words = LIST(verb, path_word(layout, operand));
    // For `pin`, a target would restrict the pin.
    if (!str_equal(verb, "pin")) {
        ADD(&words, "--target", unit->target);
        list_add_each(&words, "--variant", LIST(unit->variant));
    }
    ADD(&words, "--arch", arch_number(arch));
    list_extend(&words, more);
    return ptx_command(layout, words);
}

const char *unit_command(const Layout *layout, const char *verb, const Unit *unit, const char *arch,
                         StrList more)
{
    return command_on(layout, verb, unit->source, unit, arch, more);
}

const char *editable_command(const Editable *editable, const char *verb)
{
    return unit_command(editable->store.layout, verb, &editable->unit, editable->arch, (StrList){0});
}

static StrList symbols_of(Changes changes)
{
    StrList symbols = {0};
    EACH (change, changes)
        ADD(&symbols, key_symbol(change->key));
    return symbols;
}

// A name that --kernel takes for no other function of the file, or of its pins.
static const char *own_name(const Merged *merged, const Change *change)
{
    StrList others = ptx_functions(merged->compiled);
    list_extend(&others, ptx_functions(merged->result));
    list_extend(&others, symbols_of(merged->pins.in_force));
    list_extend(&others, symbols_of(merged->pins.stale));
    list_extend(&others, symbols_of(merged->pins.skipped));
    list_extend(&others, symbols_of(merged->pins.spare));
    return distinct_name(key_symbol(change->key), others);
}

const char *change_command(const Editable *editable, const Merged *merged, const Change *change,
                           const char *verb)
{
    // A function may have several pins.
    const char *operand = change->pin ? change->pin->path : editable->unit.source;
    return command_on(editable->store.layout, verb, operand, &editable->unit, editable->arch,
                      LIST("--kernel", own_name(merged, change)));
}

const char *drop_command(const Editable *editable, const Merged *merged, const Change *change)
{
    const Layout *layout = editable->store.layout;
    const Pin *pin = change->pin;
    if (!pin)
        return change_command(editable, merged, change, "reset");
    change = changes_find(pin->changes, pin->key);
    return ptx_command(layout,
                       LIST("unpin", path_word(layout, pin->path), "--kernel", own_name(merged, change)));
}

const char *adopt_command(const Layout *layout, const char *from, const char *symbol, const Unit *unit,
                          const char *arch, bool pins_it)
{
    StrList kernel = {0};
    list_add_each(&kernel, "--kernel", LIST(symbol));
    StrList more = list_copy(kernel);
    ADD(&more, "--from", path_word(layout, from));
    const char *merge = unit_command(layout, "merge", unit, arch, more);
    if (!pins_it)
        return merge;
    return str_format("%s && %s", merge, unit_command(layout, "pin", unit, arch, kernel));
}
