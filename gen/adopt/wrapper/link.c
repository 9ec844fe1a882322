// What is left of a call for the real nvcc: other languages, archives and links.
#include "adopt/wrapper/call.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/link_check.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/guard/delivery.h"
#include "edits/guard/hints.h"
#include "edits/guard/in_use.h"
#include "edits/pins/orphans.h"
#include "formats/binary/cubin.h"
#include "formats/ptx/module_id.h"
#include "model/project/sources.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"
#include "run/step/usage.h"

#include <unistd.h>

static const CompiledSource *find_compiled(const Compiled *compiled, const NvccArg *arg)
{
    if (arg->role != NVCC_INPUT)
        return NULL;
    EACH (source, compiled->sources)
        if (str_equal(source->source, path_argument(arg->value)))
            return source;
    return NULL;
}

// Empty if nothing is left to do.
static StrList remaining_command(const WrapperCall *call, const Compiled *compiled)
{
    const bool links = invocation_links(&call->invocation);
    StrList argv = LIST(call->nvcc);
    if (!compiled->sources.count) {
        list_extend(&argv, call->words);
        return argv;
    }
    EACH (arg, call->invocation.args) {
        const CompiledSource *source = find_compiled(compiled, arg);
        const bool is_spent = links && arg->role == NVCC_LANGUAGE;
        if (source && links)
            ADD(&argv, source->result);
        else if (!source && !is_spent)
            list_extend(&argv, arg->words);
    }
    const bool has_other_inputs = compiled->sources.count < call->invocation.inputs.count;
    if (links || has_other_inputs)
        return argv;
    return (StrList){0};
}

static Unit link_unit(const WrapperCall *call, const Compiled *compiled, const char *target)
{
    Unit link = {.target = target, .target_type = "link", .dlink.call = LIST(call->nvcc)};
    EACH (arg, call->invocation.args) {
        const CompiledSource *source = find_compiled(compiled, arg);
        const bool names_result =
            arg->role == NVCC_OUTPUT || arg->role == NVCC_SHARED || nvcc_option_is_mode(arg->role);
        if (source)
            ADD(&link.dlink.inputs, source->result);
        else if (arg->role == NVCC_INPUT && !source_language(arg->value))
            ADD(&link.dlink.inputs, arg->value);
        else if (arg->role != NVCC_INPUT && arg->role != NVCC_LANGUAGE && !names_result)
            list_extend(&link.dlink.call, arg->words);
    }
    return link;
}

// The report wants the figures after the device link, which only nvcc's kept files hold.
static bool record_device_link(const Layout *layout, Unit link, const char *kept)
{
    const char *target = link.target;
    const char *folder = wrapper_files_folder(layout, target);
    const StrList names = folder_names(kept);
    EACH (name, names) {
        Bytes cubin;
        if (!str_ends(*name, ".cubin") || !file_read(path_join(kept, *name), &cubin))
            continue;
        const char *arch = cubin_arch(cubin);
        PUSH(&link.cubins, {FILE_CUBIN, arch, str_format("%s/dlink.%s.cubin", folder, arch)});
        if (!usage_record_linked(LAST(link.cubins).path, cubin))
            return false;
    }
    Units units = {0};
    PUSH(&units, link);
    return manifest_write(layout, str_concat(hash_name(target), "-link"), units);
}

static bool has_relocatable_code(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units)
        if (unit->relocatable)
            return true;
    return false;
}

// The file decides, since its record is as old as its last build, and the edit may be a pin by now.
static StrList present_edits(const Layout *layout, const char *path)
{
    Changes edits = {0};
    if (!orphan_edits(layout, path, NEUTRAL_MODULE_ID, &edits))
        return (StrList){0};
    return changes_titles(edits);
}

// A function that the unit has its own edit of differs on purpose.
static void warn_of_edit(const Layout *layout, const Unit *unit, const FileInUse *other)
{
    const char *arch = other->arch;
    const UnitFile *own = files_find_arch(unit->ptx, arch);
    const StrList own_edits = own ? present_edits(layout, own->path) : (StrList){0};
    const StrList edits = present_edits(layout, other->path);
    StrList lacking = {0};
    EACH (title, edits)
        if (!list_has(own_edits, *title))
            ADD(&lacking, *title);
    if (!lacking.count)
        return;
    const char *what = str_format("%s does not get the hand edit of %s that %s has", unit->target,
                                  list_join(lacking, ", "), other->target);
    if (own)
        note("%s; a pin would reach both: %s", what, ptx_command(layout, LIST("pin", other->path)));
    else
        note("%s, which is for %s", what, arch);
}

// An edit belongs to one output, and the Makefile may have moved on to another.
static void warn_of_edits_elsewhere(const Layout *layout, const Compiled *compiled)
{
    const FilesInUse files = compiled->sources.count ? in_use_files(layout) : (FilesInUse){0};
    EACH (source, compiled->sources) {
        const Unit *unit = &source->unit;
        EACH (file, files)
            if (unit->ptx.count && !str_equal(file->target, unit->target) && file->source &&
                str_equal(path_real(file->source), path_real(unit->source)))
                warn_of_edit(layout, unit, file);
    }
}

// nvcc knows an object by its extension, which ours lack. Puts links with the usual names into `argv`.
static bool link_objects(const Layout *layout, const Compiled *compiled, const char *scratch, StrList argv)
{
    EACH (source, compiled->sources) {
        const size_t position = list_find(argv, source->result);
        const char *link = str_format("%s/%zu/%s.o", scratch, position, path_stem(source->source));
        if (position == argv.count)
            continue;
        if (!folder_make(path_folder(link)) || symlink(path_join(layout->root, source->result), link) != 0)
            return fail_system("cannot make a link to %s", source->result);
        argv.items[position] = link;
    }
    return true;
}

int wrapper_finish(const WrapperCall *call, const Compiled *compiled)
{
    const Layout *layout = &call->layout;
    const Invocation *invocation = &call->invocation;
    StrList argv = remaining_command(call, compiled);
    const bool binds = invocation->mode == NVCC_LINK || invocation->mode == NVCC_DEVICE_LINK;
    const char *target = NULL;
    if (binds)
        target = wrapper_target(layout, invocation_output(invocation, ""));
    StrList members = LIST(target);
    EACH (input, invocation->inputs)
        ADD(&members, wrapper_target(layout, *input));
    if (binds && !link_check(argv, invocation_output(invocation, ""), invocation->mode == NVCC_LINK))
        return 1;
    EACH (source, compiled->sources)
        ADD(&members, source->target);
    in_use_announce(layout, members);
    if (binds && !orphans_check(layout))
        return 1;
    warn_of_edits_elsewhere(layout, compiled);
    if (!argv.count)
        return 0;
    const bool keeps_cubins = binds && has_relocatable_code(layout);
    const bool takes_our_objects = compiled->sources.count && invocation_links(invocation);
    if (!keeps_cubins && !takes_our_objects)
        return !process_replace(argv);
    const char *scratch = folder_make_temporary();
    if (!scratch)
        return 1;
    if (keeps_cubins)
        ADD(&argv, "--keep", "--keep-dir", scratch);
    int status = 1;
    if (link_objects(layout, compiled, scratch, argv))
        status = process_run(argv, NULL, OUTPUT_INHERIT).status;
    if (!status && keeps_cubins && !record_device_link(layout, link_unit(call, compiled, target), scratch))
        status = 1;
    if (!status && wrapper_nvcc_overwrites_depfile(call, compiled) &&
        !wrapper_write_depfiles(call, compiled, true))
        status = 1;
    EACH (source, compiled->sources)
        if (!status && takes_our_objects && !delivery_note(&source->unit))
            status = 1;
    folder_remove(scratch);
    return status;
}
