// Telling the caller's build of headers, PTX files and pins.
#include "stand_in/call.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "emit/depfiles.h"
#include "fresh/disk.h"
#include "stand_in/make_rules.h"
#include "unit/manifest.h"

#include <string.h>

typedef struct {
    StrList read;         // the sources first
    StrList device_files; // editable PTX and pins
    MakeRules rules;
} Dependencies;

static void add_step(const Layout *layout, const Edge *edge, Dependencies *found)
{
    if (edge->rule->step.kind == STEP_SASS)
        return;
    ADD(&found->rules.records, layout_record(layout, edge->outputs.items[0]));
    const Record record = record_read(LAST(found->rules.records));
    list_extend(&found->read, record_names(&record, SEEN_HEADER));
    const StrList others = record_names(&record, SEEN_INPUT);
    EACH (path, others) {
        const bool is_ours = path_below(*path, layout->state) || list_has(found->device_files, *path);
        if (!is_ours && !path_is_installed(*path) && file_info(*path).is_regular)
            ADD(&found->read, *path);
    }
}

static Dependencies dependencies_of(const Compiled *compiled, const char *output)
{
    const Layout *layout = compiled->graph.layout;
    Dependencies found = {.rules.output = output};
    EACH (source, compiled->sources) {
        if (!str_equal(source->output, output))
            continue;
        const Unit *unit = &source->unit;
        ADD(&found.read, source->source);
        ADD(&found.rules.pin_folders, unit->pin_folder);
        list_add_unique(&found.rules.notes, manifest_path(layout, hash_name(source->target)));
        list_extend(&found.rules.pin_folders, unit->pin_folders);
        EACH (ptx, unit->ptx)
            if (file_exists(ptx->path))
                ADD(&found.device_files, ptx->path);
        list_extend(&found.device_files, files_paths(unit->pins));
        for (size_t i = source->first_edge; i < source->end_edge; i++)
            add_step(layout, &compiled->graph.edges.items[i], &found);
    }
    found.read = list_unique(found.read);
    found.rules.files = list_copy(found.read);
    list_extend(&found.rules.files, found.device_files);
    return found;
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
    EACH (path, found->read)
        if (!user_only || !is_system_header(invocation, &call->layout, *path))
            ADD(&listed, depfile_word(*path));
    // Ours always get a rule of their own: nobody expects Make to miss a file under .cuninja.
    size_t first_with_rule = listed.count;
    if (nvcc_args_find(invocation->args, NVCC_DEP_PHONY))
        first_with_rule = 1;
    EACH (path, found->device_files)
        ADD(&listed, depfile_word(path_join(call->layout.root, *path)));
    Buffer text = {0};
    buffer_format(&text, "%s : %s\n", target ? target->value : depfile_word(output),
                  list_join(listed, " \\\n    "));
    for (size_t i = first_with_rule; i < listed.count; i++)
        buffer_format(&text, "\n%s:\n", listed.items[i]);
    const char *path = file ? file->value : path_with_extension(output, ".d");
    // As in -MF /dev/stdout.
    if (file_exists(path) && !file_info(path).is_regular)
        return file_write(path, buffer_bytes(&text));
    return file_replace(path, buffer_bytes(&text));
}

bool stand_in_write_deps(const StandIn *call, const Compiled *compiled)
{
    Map written = {0};
    EACH (source, compiled->sources) {
        if (!map_add(&written, source->output))
            continue;
        const Dependencies found = dependencies_of(compiled, source->output);
        if (!make_rules_write(&call->layout, &found.rules) || !write_depfile(call, source->output, &found))
            return false;
    }
    return true;
}
