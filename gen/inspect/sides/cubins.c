#include "inspect/sides/cubins.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/guard/guard.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/token.h"
#include "inspect/sides/parallel.h"
#include "run/step/usage.h"

const char *unit_identity(const Unit *unit)
{
    return str_format("%s\n%s\n%s", unit->target, str_or(unit->source, ""), str_or(unit->variant, ""));
}

// Under LTO, only the device link has machine code.
static bool links_lto(const Workspace *workspace, const Unit *link)
{
    EACH (unit, workspace->units)
        if (unit->source && unit->frozen && !unit->cubins.count &&
            (!link->dlink.members.count || list_has(link->dlink.members, unit->target)))
            return true;
    return false;
}

static SideCubin cubin_of(const Workspace *workspace, const Unit *unit, const UnitFile *file)
{
    const char *root = workspace->folder.layout.root;
    SideCubin cubin = {unit, root, file->arch, .cubin = path_join(root, file->path), .workspace = workspace};
    EACH (call, unit->ptxas)
        if (str_equal(call->cubin, file->path))
            cubin.ptxas = call;
    return cubin;
}

SideCubins cubins_list(const SideScope *scope)
{
    SideCubins cubins = {0};
    EACH (unit, scope->units) {
        if (!unit->source && !scope->wants_links && !links_lto(scope->workspace, unit))
            continue;
        EACH (file, unit->cubins)
            if (!scope->arch || str_equal(arch_number(file->arch), arch_number(scope->arch)))
                PUSH(&cubins, cubin_of(scope->workspace, unit, file));
    }
    return cubins;
}

bool cubins_build(const Workspace *workspace, SideCubins cubins)
{
    StrList paths = {0};
    EACH (cubin, cubins)
        ADD(&paths, layout_path(&workspace->folder.layout, cubin->cubin));
    if (!workspace_build(workspace, paths))
        return false;
    EACH (cubin, cubins)
        if (cubin->ptxas)
            cubin->ptx = path_join(cubin->root, guard_usable_path(cubin->ptxas->ptx));
    return true;
}

// Without reading the PTX, which in a large project is hundreds of megabytes.
static bool is_built_untouched(const SideCubin *cubin)
{
    const Layout *layout = &cubin->workspace->folder.layout;
    const char *path = cubin->ptxas->ptx;
    const char *base = file_text(store_base_path(path));
    const char *compiled = compiled_ptx_path(path);
    const CubinOrigin origin = usage_read(cubin->ptxas->cubin).origin;
    return base && str_equal(origin.ptx, base) && file_exists(cubin->ptxas->cubin) && file_exists(path) &&
           store_is_pristine(layout, path) &&
           (!file_exists(compiled) || str_equal(hash_file(compiled), base)) &&
           !unit_pins(&(PinSearch){.layout = layout}, cubin->unit, unit_arch_of(cubin->unit, path)).count;
}

static bool version_text(const SideCubin *cubin, PtxVersion version, const char **text)
{
    Editable editable;
    Merged merged;
    if (!editable_load(&cubin->workspace->folder.layout, cubin->ptxas->ptx, cubin->unit, &editable, &merged))
        return false;
    if (!editable.compiled)
        return fail("%s has never been compiled", unit_label(cubin->unit)) || hint("run your build");
    const bool is_stale = version != PTX_COMPILED &&
                          (merged.stale_pins.count || (version == PTX_EDITED && merged.stale_edits.count));
    if (is_stale)
        return fail("%s has a stale edit or pin", editable_label(&editable)) ||
               hint("`cuninja ptx status` names the fix");
    const char *const texts[] = {[PTX_COMPILED] = editable.compiled,
                                 [PTX_PINNED] = merged_text(&merged, (Changes){0}),
                                 [PTX_EDITED] = merged.result->text.data};
    // A file with a draft has no edit and no pin, and the compiler's PTX is that of an older source.
    *text = file_text(guard_draft_path(cubin->ptxas->ptx));
    if (!*text)
        *text = with_ascii_comments(without_marks(texts[version], MARK_LAMBDA_SOURCE));
    return true;
}

static const char *key_path(const SideCubin *cubin)
{
    return path_with_extension(cubin->cubin, ".made");
}

static const char *key_of(const SideCubin *cubin)
{
    const StrList command = cubin->ptxas->command;
    return hash_list(LIST(hash_list(command), files_fingerprint(LIST(command.items[0])),
                          hash_file(cubin->ptx), hash_file(cubin->cubin)));
}

// ptxas takes no comma in a path, so it works in a temporary folder.
static bool assemble_in(const char *folder, const SideCubin *cubin)
{
    const char *input = path_join(folder, "k.ptx");
    const char *output = path_join(folder, "k.cubin");
    StrList argv = list_copy(cubin->ptxas->command);
    ADD(&argv, input, "-o", output);
    Bytes content;
    if (!file_load(cubin->ptx, &content) || !file_write(input, content))
        return false;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("ptxas refuses the code of %s:\n%s", unit_label(cubin->unit),
                    str_trim(str_replace(result.output, input, cubin->ptx)));
    return file_load(output, &content) && file_replace(cubin->cubin, content) &&
           file_replace(key_path(cubin), bytes_of(key_of(cubin)));
}

static bool assemble(size_t index, const void *context)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = assemble_in(folder, &((const SideCubins *)context)->items[index]);
    folder_remove(folder);
    return ok;
}

// Each cubin has one place for each version, so what is kept does not grow.
static bool choose_files(SideCubin *cubin, PtxVersion version, SideCubins *unmade)
{
    static const char *const names[] = {
        [PTX_COMPILED] = "compiled", [PTX_PINNED] = "pinned", [PTX_EDITED] = "edited"};
    const Layout *layout = &cubin->workspace->folder.layout;
    const PtxasCall *call = cubin->ptxas;
    cubin->cubin = path_join(cubin->root, call->cubin);
    cubin->ptx = path_join(cubin->root, call->ptx);
    const char *text = NULL;
    if (is_built_untouched(cubin))
        return true;
    if (!version_text(cubin, version, &text))
        return false;
    const char *stem =
        path_join(cubin->root, layout_in_state(layout, str_format("sides/%s-%s", names[version],
                                                                  layout_step_id(layout, call->cubin))));
    cubin->ptx = str_concat(stem, ".ptx_");
    if (!file_update(cubin->ptx, bytes_of(text)))
        return false;
    const CubinOrigin origin = usage_read(call->cubin).origin;
    if (str_equal(origin.ptx, hash_bytes(bytes_of(text))) && str_equal(origin.cubin, hash_file(call->cubin)))
        return true;
    cubin->cubin = str_concat(stem, ".cubin_");
    if (!str_equal(file_text(key_path(cubin)), key_of(cubin)))
        PUSH(unmade, *cubin);
    return true;
}

bool cubins_assemble(SideCubins cubins, PtxVersion version)
{
    SideCubins unmade = {0};
    EACH (cubin, cubins)
        if (cubin->ptxas && !choose_files(cubin, version, &unmade))
            return false;
    return in_parallel(unmade.count, assemble, &unmade);
}
