#include "inspect/view/view.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/ptx/kernel_name.h"
#include "inspect/diff/gather.h"
#include "inspect/view/ncu.h"
#include "inspect/view/page.h"

#include <stdlib.h>
#include <string.h>

// Its symbol is NULL if the cubin has no such kernel.
static bool find_kernel(const SideCubin *cubin, const char *symbol, SideKernel *kernel)
{
    CodeImages images = {0};
    PUSH(&images, NULL);
    if (!image_of_cubin(cubin, images.items))
        return false;
    const SideKernels kernels = kernels_of(images);
    *kernel = (SideKernel){0};
    EACH (each, kernels)
        if (!each->is_variable &&
            str_equal(symbol_without_module(each->symbol), symbol_without_module(symbol)))
            *kernel = *each;
    return true;
}

// The version's kernel is set.
static bool map_version(const SideCubin *cubin, CodeVersion *version)
{
    const PtxFunction function = {cubin->workspace,
                                  cubin->unit,
                                  cubin->ptxas->ptx,
                                  cubin->ptxas,
                                  ptx_parse(cubin->ptx, str_or(file_text(cubin->ptx), "")),
                                  version->kernel.symbol};
    if (!function.module || !code_map_make(&function, version->kernel.image->content, &version->map))
        return false;
    // The other two panes are of use without it.
    if (!ptx_lines_place(&function, version->map.ptx)) {
        version->why_no_source = str_trim(str_replace(error_text(), "cuninja: error: ", ""));
        warn("the page has no source: %s", version->why_no_source);
    }
    return true;
}

static bool add_other(const SideScope *scope, SideCubins present, const char *against, KernelView *view)
{
    SideCubins cubins = {0};
    const Side side = side_named(against);
    if (!side_other(scope, side, present, &cubins))
        return false;
    view->other = NEW(CodeVersion);
    view->other->title = side_title(side);
    const SideCubin *cubin = side_counterpart(cubins, present.items);
    if (cubin && !find_kernel(cubin, view->now.kernel.symbol, &view->other->kernel))
        return false;
    if (!cubin || !view->other->kernel.symbol)
        return fail("%s has no %s in %s", side_title(side), view->now.kernel.name, view->place) ||
               hint("leave out --against, or see `cuninja diff %s`", against);
    view->other->start = view->now.start;
    view->other->prefix = str_copy(cubin->root, strlen(cubin->root) - strlen(present.items->root));
    return map_version(cubin, view->other);
}

// The newest that the GPU can run. `gpu` is NULL if there is no profile.
static unsigned long preference(const char *arch, const char *gpu)
{
    const unsigned long number = strtoul(arch_number(arch), NULL, 10);
    return gpu && number > strtoul(gpu, NULL, 10) ? 0 : number;
}

static const Occurrence *choose_cubin(const OneFunction *found, const char *gpu, const PtxasCall **chosen)
{
    const Occurrence *best = NULL;
    size_t count = 0;
    EACH (occurrence, found->occurrences) {
        EACH (call, occurrence->file.unit->ptxas) {
            if (!str_equal(call->ptx, occurrence->file.ptx.path))
                continue;
            count++;
            if (best && preference(call->arch, gpu) <= preference((*chosen)->arch, gpu))
                continue;
            best = occurrence;
            *chosen = call;
        }
    }
    if (count > 1)
        note("the page is of %s %s; --target and --arch choose another", occurrence_label(best),
             (*chosen)->arch);
    return best;
}

static bool gather(const OneFunction *found, const char *against, KernelView *view)
{
    const PtxasCall *call = NULL;
    const Selection *selection = &found->selection;
    const Occurrence *first = found->occurrences.items;
    const PtxasCalls calls = first->file.unit->ptxas;
    const Profile profile = ncu_profile(selection->query, &selection->workspace,
                                        calls.count ? calls.items->toolkit : NULL, first->item->name);
    const Occurrence *occurrence = choose_cubin(found, profile.arch, &call);
    if (!occurrence)
        return fail("the build makes no machine code of %s", occurrence_label(found->occurrences.items)) ||
               hint("build it for a real architecture, such as \"90\"");
    SideScope scope = {&found->selection.workspace, .arch = call->arch};
    PUSH(&scope.units, *occurrence->file.unit);
    SideCubins present = {0};
    *view = (KernelView){occurrence_label(occurrence),
                         .now = {"now", "", .start = selection->workspace.start}, .profile = profile};
    if (!side_present(&scope, &present) ||
        !find_kernel(present.items, occurrence->item->name, &view->now.kernel))
        return false;
    if (!view->now.kernel.symbol)
        return fail("%s is no kernel", ptx_item_title(occurrence->item)) ||
               hint("name a kernel that calls it");
    if (!map_version(present.items, &view->now) || (against && !add_other(&scope, present, against, view)))
        return false;
    if (profile.instructions.count && !profile_fits(&profile, &view->now.map.sass)) {
        warn("the page has no stall samples: the GPU has run other code than this cubin's");
        view->profile =
            (Profile){.remark = "No stall samples: the GPU has run other code than this cubin's."};
    }
    return true;
}

bool view_write(const Query *query, const char *against, const char *output, const char **written)
{
    OneFunction *found = NEW(OneFunction);
    KernelView view = {0};
    const char *html = NULL;
    if (!one_function_find(query, found))
        return false;
    if (!found->is_current)
        return fail_quietly();
    if (!gather(found, against, &view) || !page_text(&view, &html))
        return false;
    const Workspace *workspace = &found->selection.workspace;
    const char *name = str_format("view/%s.html", str_identifier(plain_name(view.now.kernel.symbol)));
    const char *path =
        output ? path_join(workspace->start, output) : layout_in_state(&workspace->folder.layout, name);
    *written = workspace_shown(workspace, path);
    // A device, such as /dev/stdout, cannot be replaced.
    if (file_exists(path) && !file_info(path).is_regular)
        return file_write(path, bytes_of(html));
    return file_replace(path, bytes_of(html));
}
