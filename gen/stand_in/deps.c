#include "stand_in/deps.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "emit/depfiles.h"
#include "emit/make_syntax.h"
#include "stand_in/executor.h"

#include <string.h>

typedef struct {
    StrList headers; // the sources first
    StrList device_files, pin_folders;
} Dependencies;

static Dependencies dependencies_of(const Compiled *compiled, const char *output)
{
    Dependencies found = {0};
    EACH (source, compiled->sources) {
        if (!str_equal(source->output, output))
            continue;
        const Unit *unit = &source->unit;
        ADD(&found.headers, source->source);
        for (size_t i = source->first_edge; i < source->end_edge; i++)
            list_extend(&found.headers, edge_dependencies(&compiled->graph, &compiled->graph.edges.items[i]));
        ADD(&found.pin_folders, unit->pin_folder);
        EACH (ptx, unit->ptx) {
            const char *pin = unit_pin_path(unit, ptx->arch);
            ADD(&found.device_files, file_exists(ptx->path) ? ptx->path : NULL,
                file_exists(pin) ? pin : NULL);
        }
    }
    found.headers = list_unique(found.headers);
    return found;
}

// The output depends on one marker, and that on all the rest. As an extra prerequisite, it stays out of `$^`.
static bool write_make_part(const Layout *layout, const char *output, const Dependencies *found)
{
    if (!make_expresses(output)) {
        warn("Make cannot express the path \"%s\", so deps.mk does not watch its PTX files and headers",
             output);
        return true;
    }
    const char *stem =
        layout_in_state(layout, str_concat("deps/", hash_name(stand_in_target(layout, output))));
    const char *marker = str_concat(stem, ".seen");
    StrList all = list_copy(found->headers);
    list_extend(&all, found->device_files);
    StrList watched = {0};
    Buffer more = {0};
    EACH (path, all) {
        ADD(&watched, make_expresses(*path) ? make_path(*path) : NULL);
        buffer_add(&more,
                   make_expresses(*path) ? make_force_if_any_missing(LIST(*path), false) : " cuninja_force");
    }
    EACH (folder, found->pin_folders)
        if (make_expresses(*folder) && !strpbrk(*folder, " ,()#:$"))
            buffer_format(&more, " $(wildcard %s/*.ptx)", *folder);
    const char *list = list_join(watched, " ");
    const char *rules =
        str_format("%s: .EXTRA_PREREQS += %s\n%s: %s%s ; @touch '$@'\n%s:\n", make_path(output),
                   make_path(marker), make_path(marker), list, buffer_text(&more), list);
    return file_update(str_concat(stem, ".mk"), bytes_of(rules)) && file_replace(marker, bytes_of(""));
}

static bool is_system_header(const Invocation *invocation, const Layout *layout, const char *path)
{
    EACH (arg, invocation->args)
        if (arg->role == NVCC_SYSTEM_INCLUDE && path_below(path, layout_path(layout, arg->value)))
            return true;
    return *path == '/' && (str_starts(path, "/usr/include/") || str_starts(path, "/usr/local/include/") ||
                            strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/") ||
                            strstr(path, "/include/c++/") || strstr(path, "/include/cccl/"));
}

static bool write_depfile(const StandIn *call, const char *output, const Dependencies *found)
{
    const Invocation *invocation = &call->invocation;
    const bool user_only = nvcc_args_find(invocation->args, NVCC_USER_DEPS);
    if (!user_only && !nvcc_args_find(invocation->args, NVCC_DEPS))
        return true;
    const NvccArg *file = nvcc_args_find(invocation->args, NVCC_DEPFILE);
    const NvccArg *target = nvcc_args_find(invocation->args, NVCC_DEP_TARGET);
    StrList listed = {0};
    EACH (path, found->headers)
        ADD(&listed,
            user_only && is_system_header(invocation, &call->layout, *path) ? NULL : depfile_word(*path));
    // Ours always get a rule of their own: nobody expects Make to miss a file under .cuninja.
    const size_t first_with_rule = nvcc_args_find(invocation->args, NVCC_DEP_PHONY) ? 1 : listed.count;
    EACH (path, found->device_files)
        ADD(&listed, depfile_word(path_join(call->layout.root, *path)));
    Buffer text = {0};
    buffer_format(&text, "%s : %s\n", target ? target->value : depfile_word(output),
                  list_join(listed, " \\\n    "));
    for (size_t i = first_with_rule; i < listed.count; i++)
        buffer_format(&text, "\n%s:\n", listed.items[i]);
    const char *path = file ? file->value : path_with_extension(output, ".d");
    return (file_exists(path) && !file_info(path).is_regular ? file_write
                                                             : file_replace)(path, buffer_bytes(&text));
}

bool stand_in_write_deps(const StandIn *call, const Compiled *compiled)
{
    Map written = {0};
    EACH (source, compiled->sources) {
        if (!map_add(&written, source->output))
            continue;
        const Dependencies found = dependencies_of(compiled, source->output);
        if (!write_make_part(&call->layout, source->output, &found) ||
            !write_depfile(call, source->output, &found))
            return false;
    }
    return true;
}
