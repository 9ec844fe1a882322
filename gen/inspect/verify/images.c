#include "inspect/verify/images.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/changes/proposal.h"
#include "edits/guard/assemble.h"
#include "formats/ptx/marks.h"
#include "inspect/sides/cubins.h"

#include <stdlib.h>
#include <string.h>

// The best last.
typedef enum { RUNS_NOT, RUNS_BY_JIT, RUNS_AS_IT_IS } ArchFit;

static ArchFit arch_fit(const char *arch, unsigned gpu)
{
    char *suffix = NULL;
    const unsigned number = (unsigned)strtoul(arch_number(arch), &suffix, 10);
    if (number > gpu || (*suffix == 'a' && number != gpu))
        return RUNS_NOT;
    if (number / 10 == gpu / 10)
        return RUNS_AS_IT_IS;
    return *suffix ? RUNS_NOT : RUNS_BY_JIT;
}

const char *best_arch(const Unit *unit, unsigned gpu)
{
    const char *best = NULL;
    EACH (cubin, unit->cubins) {
        const ArchFit fit = arch_fit(cubin->arch, gpu);
        if (fit != RUNS_NOT && (!best || fit > arch_fit(best, gpu) ||
                                (fit == arch_fit(best, gpu) && strverscmp(cubin->arch, best) > 0)))
            best = cubin->arch;
    }
    return best;
}

StrList unit_proposals(const Layout *layout, const Unit *unit)
{
    StrList files = {0};
    EACH (ptx, unit->ptx) {
        const char *text = store_seems_pristine(layout, ptx->path) ? NULL : file_text(ptx->path);
        if (text && conflict_marker(bytes_of(text)) &&
            strlen(without_proposal_markers(bytes_of(text))) < strlen(text))
            ADD(&files, ptx->path);
    }
    return files;
}

static bool keep(const ImageScope *scope, Bytes content, const char *extension, const char **path)
{
    *path = path_join(scope->scratch, str_concat(hash_bytes(content), extension));
    return file_update(*path, content);
}

static bool assemble_into(const ImageScope *scope, StrList command, const SideCubin *of, const char *text,
                          const char **cubin)
{
    const Assembled assembled = assemble_text(command, text);
    if (!assembled.cubin.size)
        return fail("ptxas refuses the code of %s:\n%s", unit_label(of->unit), str_trim(assembled.messages));
    return keep(scope, assembled.cubin, ".cubin", cubin);
}

// No build accepts the file, so it is assembled on the side.
static bool assemble_proposal(const ImageScope *scope, SideCubin *cubin)
{
    const char *path = cubin->ptxas->ptx;
    Editable editable;
    Merged merged;
    if (!workspace_build(scope->workspace, LIST(compiled_ptx_path(path))) ||
        !editable_load(&scope->workspace->folder.layout, path, cubin->unit, &editable, &merged))
        return false;
    const char *text = without_proposal_markers(bytes_of(editable.text));
    if (!str_equal(editable.compiled, editable.state.base) || conflict_marker(bytes_of(text)))
        return fail("%s has a conflict, or its source has changed since the merge",
                    editable_label(&editable)) ||
               hint("`cuninja ptx status` names the fix");
    return keep(scope, bytes_of(text), ".ptx", &cubin->ptx) &&
           assemble_into(scope, cubin->ptxas->command, cubin, text, &cubin->cubin);
}

static UnitImage *image_of(const ImageScope *scope, const SideCubin *cubin)
{
    UnitImage *image = NEW(UnitImage);
    *image = (UnitImage){*cubin, .needs_jit = arch_fit(cubin->arch, scope->gpu) == RUNS_BY_JIT};
    return image;
}

static bool add_present(const ImageScope *scope, const char *arch, UnitImages *present)
{
    SideScope side = {scope->workspace, .arch = arch_number(arch)};
    EACH (unit, scope->units) {
        if (!str_equal(best_arch(unit, scope->gpu), arch))
            continue;
        const StrList proposals = unit_proposals(&scope->workspace->folder.layout, unit);
        if (!proposals.count) {
            PUSH(&side.units, *unit);
            continue;
        }
        const SideCubins own = cubins_list(&(SideScope){scope->workspace, {unit, 1, 1}, .arch = side.arch});
        EACH (cubin, own) {
            PUSH(present, image_of(scope, cubin));
            LAST(*present)->has_proposal = true;
            if (cubin->ptxas && !assemble_proposal(scope, &LAST(*present)->made))
                return false;
        }
    }
    SideCubins cubins = {0};
    if (side.units.count && !side_present(&side, &cubins))
        return false;
    EACH (cubin, cubins)
        PUSH(present, image_of(scope, cubin));
    return true;
}

bool images_present(const ImageScope *scope, UnitImages *present, Units *unfit)
{
    StrList archs = {0};
    EACH (unit, scope->units) {
        const char *arch = best_arch(unit, scope->gpu);
        if (arch)
            list_add_unique(&archs, arch);
        else if (unit->ptx.count)
            PUSH(unfit, *unit);
    }
    EACH (arch, archs)
        if (!add_present(scope, *arch, present))
            return false;
    return true;
}

bool images_other(const ImageScope *scope, Side side, UnitImages present, UnitImages *other)
{
    StrList archs = {0};
    SideCubins all = {0};
    EACH (image, present)
        list_add_unique(&archs, (*image)->made.arch);
    EACH (arch, archs) {
        SideScope part = {scope->workspace, .arch = arch_number(*arch)};
        SideCubins own = {0};
        SideCubins theirs = {0};
        EACH (image, present)
            if (str_equal((*image)->made.arch, *arch)) {
                PUSH(&own, (*image)->made);
                PUSH(&part.units, *(*image)->made.unit);
            }
        if (!side_other(&part, side, own, &theirs))
            return false;
        EACH (cubin, theirs)
            PUSH(&all, *cubin);
    }
    EACH (image, present) {
        const SideCubin *counterpart = side_counterpart(all, &(*image)->made);
        PUSH(other, counterpart ? image_of(scope, counterpart) : NULL);
    }
    return true;
}

bool unit_image_read(UnitImage *image)
{
    Bytes cubin;
    Bytes ptx;
    if (image->is_read)
        return true;
    if (!file_load(image->made.cubin, &cubin))
        return false;
    image->elf = elf_read(cubin);
    image->usage = cubin_usage(cubin, image->made.ptxas ? MADE_BY_PTXAS : MADE_BY_NVLINK);
    if (image->made.ptx &&
        !(file_load(image->made.ptx, &ptx) && (image->module = ptx_parse(image->made.ptx, ptx.data))))
        return false;
    image->is_read = true;
    return true;
}

StrList unit_image_kernels(const UnitImage *image)
{
    StrList symbols = {0};
    Bytes cubin = {0};
    const CubinUsage usage = image->is_read || !file_read(image->made.cubin, &cubin)
                                 ? image->usage
                                 : cubin_usage(cubin, MADE_BY_PTXAS);
    EACH (function, usage.functions)
        if (function->is_kernel)
            ADD(&symbols, function->name);
    return symbols;
}

static bool cubin_for_gpu(const ImageScope *scope, const UnitImage *image, const char *ptx,
                          const char **cubin)
{
    *cubin = image->made.cubin;
    if (!image->needs_jit && !ptx)
        return true;
    ptx = str_or(ptx, image->module->text.data);
    StrList command = list_copy(image->made.ptxas->command);
    EACH (word, command)
        if (image->needs_jit && str_ends(*word, image->made.arch))
            *word = str_replace(*word, image->made.arch, str_format("sm_%u", scope->gpu));
    // Each launch of each kernel asks for it.
    const char *kept = path_join(scope->scratch, hash_list(LIST(hash_list(command), ptx)));
    *cubin = file_text(kept);
    return *cubin ||
           (assemble_into(scope, command, &image->made, ptx, cubin) && file_write(kept, bytes_of(*cubin)));
}

static bool link_in(const char *folder, const ImageScope *scope, UnitImages images, const char *ptx,
                    const char **cubin)
{
    const SideCubin *first = &images.items[0]->made;
    const char *arch = images.items[0]->needs_jit ? str_format("sm_%u", scope->gpu) : first->arch;
    const char *output = path_join(folder, "linked.cubin");
    StrList argv =
        LIST(path_join(first->ptxas->toolkit, "nvlink"), str_concat("--arch=", arch), "-o", output);
    Bytes content;
    EACH (image, images) {
        const char *own = NULL;
        ADD(&argv, str_format("%s/%td.cubin", folder, image - images.items));
        if (!cubin_for_gpu(scope, *image, image == images.items ? ptx : NULL, &own) ||
            !file_load(own, &content) || !file_write(LAST(argv), content))
            return false;
    }
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("nvlink cannot link it from this build's sources: %s", str_trim(result.output));
    return file_load(output, &content) && keep(scope, content, ".cubin", cubin);
}

bool images_executable(const ImageScope *scope, UnitImages images, const char *ptx, const char **cubin)
{
    if (!images.items[0]->made.unit->relocatable)
        return cubin_for_gpu(scope, images.items[0], ptx, cubin);
    // nvlink takes no comma in a path.
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = link_in(folder, scope, images, ptx, cubin);
    folder_remove(folder);
    return ok;
}
