#include "graph/compile.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/path.h"
#include "graph/request.h"
#include "toolchain/clangd.h"

// What sources with the same settings and language have in common.
typedef struct {
    const Settings *settings;
    const Recipe *recipe;
    const Rule *rule;
    StrList editor_command;
} Shared;

typedef struct {
    Builder *builder;
    const Target *target;
    TargetFiles *files;
    StrList after;
    Shared by_language[LANGUAGE_PTX + 1];
} Compiler;

const char *clangd_prelude_path(const Layout *layout)
{
    return layout_in_state(layout, "clangd-prelude");
}

static void add_preprocessor_flags(const Compiler *compiler, const Settings *settings, StrList *command)
{
    EACH (define, settings->lists[DEFINES])
        ADD(command, str_concat("-D", *define));
    EACH (folder, settings->lists[INCLUDES])
        ADD(command, str_concat("-I", *folder));
    list_add_each(command, "-isystem", settings->lists[SYSTEM_INCLUDES]);
    // Naming the compiler's own folder would break its #include_next.
    EACH (folder, compiler->builder->toolchain->include_folders)
        if (!str_equal(*folder, "/usr/include"))
            ADD(command, "-isystem", *folder);
}

static bool prepare_host(const Compiler *compiler, const Source *source, Shared *shared)
{
    const Builder *builder = compiler->builder;
    const Settings *settings = source->settings;
    const bool is_c = source->language == LANGUAGE_C;
    const char *program = builder->toolchain->programs[is_c ? PROGRAM_CC : PROGRAM_CXX];
    if (!program)
        return fail_at(builder->scope->document, source->origin, "cannot find a C compiler for %s",
                       source->path) ||
               hint("install gcc, or name one with CC or -D tools.cc=PATH");
    StrList command = LIST(program, "-x", is_c ? "c" : "c++", compiler->target->needs_pic ? "-fPIC" : NULL,
                           settings->std && !is_c ? str_concat("-std=", settings->std) : NULL);
    add_preprocessor_flags(compiler, settings, &command);
    list_extend(&command, settings->lists[is_c ? C_FLAGS : CXX_FLAGS]);
    shared->editor_command = list_copy(command);
    ADD(&command, "-c", SOURCE_BLANK, "-o", layout_draft(UNIT_FILE(".o")));
    Rule rule = {
        STEP_COMPILE,
        is_c ? "CC " SOURCE_BLANK : "CXX " SOURCE_BLANK,
        LIST("--tools", str_concat(builder->toolchain->probe.fingerprint, files_fingerprint(LIST(program)))),
        command,
        LIST(SOURCE_BLANK),
        LIST(UNIT_FILE(".o")),
        .heavy = !is_c};
    list_add_each(&rule.options, "--launcher", LIST(builder->pipeline.launcher));
    shared->rule = graph_add_rule(builder->graph, rule);
    return true;
}

static const char *highest_arch(const Recipe *recipe)
{
    EACH (step, recipe->steps)
        if (step->tool == TOOL_CICC)
            return arch_number(step->arch);
    return NULL;
}

static bool prepare_cuda(const Compiler *compiler, const Source *source, Shared *shared)
{
    Builder *builder = compiler->builder;
    const Target *target = compiler->target;
    const Settings *settings = source->settings;
    const bool linked = target_is_linked(target);
    Request request = {.product =
                           linked ? PRODUCT_OBJECT : (Product)(PRODUCT_PTX + (target->type - TARGET_PTX)),
                       .from_ptx = source->language == LANGUAGE_PTX};
    if (source->language < LANGUAGE_PTX && source->language != LANGUAGE_CUDA)
        return fail_at(builder->scope->document, source->origin,
                       "target \"%s\" needs CUDA source, and %s is none", target->name, source->path) ||
               hint("\"language\": \"cuda\" makes it one");
    if (request.from_ptx && (request.product == PRODUCT_PTX || request.product == PRODUCT_OPTIXIR))
        return fail_at(builder->scope->document, source->origin, "%s is PTX already", source->path) ||
               hint("make target \"%s\" a \"fatbin\" or a \"cubin\"", target->name);
    const bool lto =
        settings->lto == SWITCH_ON && !request.from_ptx && (linked || request.product == PRODUCT_FATBIN);
    if (settings->lto == SWITCH_ON || settings->rdc == SWITCH_ON || (request.from_ptx && linked))
        ADD(&request.nvcc_flags, "-rdc=true");
    ADD(&request.host_flags, target->needs_pic ? "-fPIC" : NULL);
    shared->editor_command = (StrList){0};
    if (!request_recipe(builder, target, settings, settings->archs, lto, request, &shared->recipe))
        return false;
    if (request.from_ptx)
        return true;
    const Layout *layout = builder->graph->layout;
    shared->editor_command = clangd_cuda_flags(
        builder->toolchain, path_join(layout->root, clangd_prelude_path(layout)),
        highest_arch(shared->recipe), shared->recipe->request.nvcc_flags, settings->lists[HOST_FLAGS]);
    add_preprocessor_flags(compiler, settings, &shared->editor_command);
    return true;
}

static bool add_cuda(const Compiler *compiler, const Source *source, const Recipe *recipe, const char *name)
{
    Builder *builder = compiler->builder;
    const Target *target = compiler->target;
    const Job job = {recipe,
                     target->name,
                     target_type_name(target->type),
                     source->path,
                     source->variant,
                     target_file(builder, target, name),
                     str_format("%s\n%s\n%s", builder->project->name, target->name, name),
                     target_is_linked(target) ? NULL : target->outputs.items[0],
                     .after = compiler->after};
    JobFiles made;
    if (!pipeline_add(&builder->pipeline, &job, &made))
        return document_blame(builder->scope->document, source->origin);
    TargetFiles *files = compiler->files;
    PUSH(&builder->graph->units, made.unit);
    ADD(&files->objects, made.unit.object);
    ADD(&files->host_objects, made.host_object);
    if (recipe->relocatable && made.unit.object) {
        ADD(&files->relocatable_objects, made.unit.object);
        files->relocatable_settings =
            files->relocatable_settings ? files->relocatable_settings : source->settings;
        files->has_lto |= recipe->lto;
    }
    EACH (ptx, made.unit.ptx)
        ADD(&files->ptx, made.unit.frozen ? NULL : ptx->path);
    EACH (cubin, made.unit.cubins)
        ADD(&files->cubins, cubin->path);
    list_extend(&files->fatbins, made.fatbins);
    list_extend(&files->listings, made.listings);
    return true;
}

static void add_host(const Compiler *compiler, const Source *source, const Rule *rule, const char *name)
{
    Bindings *bindings = NEW(Bindings);
    bindings->values[BLANK_SOURCE] = source->path;
    bindings->values[BLANK_FOLDER] = target_file(compiler->builder, compiler->target, name);
    bindings->values[BLANK_STEM] = path_stem(source->path);
    Edge *edge = graph_add_edge(compiler->builder->graph, rule, bindings);
    edge->after = compiler->after;
    ADD(&compiler->files->objects, edge->outputs.items[0]);
}

static bool add_source(Compiler *compiler, const Source *source)
{
    Builder *builder = compiler->builder;
    const bool is_host = target_is_linked(compiler->target) &&
                         (source->language == LANGUAGE_C || source->language == LANGUAGE_CXX);
    Shared *shared = &compiler->by_language[source->language];
    if (shared->settings != source->settings &&
        !(is_host ? prepare_host : prepare_cuda)(compiler, source, shared))
        return false;
    shared->settings = source->settings;
    if (shared->editor_command.count && map_add(&builder->compiled_sources, source->path))
        PUSH(&builder->graph->compilations, {shared->editor_command, source->path});
    const char *name = str_format("%s%s%s.dir", layout_source_name(builder->graph->layout, source->path),
                                  source->variant ? "." : "", source->variant ? source->variant : "");
    if (is_host)
        add_host(compiler, source, shared->rule, name);
    return is_host || add_cuda(compiler, source, shared->recipe, name);
}

static void add_embedding(const Compiler *compiler, const Embedding *embedding)
{
    const Builder *builder = compiler->builder;
    const char *object = target_file(builder, compiler->target, str_format("@embed/%s.o", embedding->symbol));
    const char *assembly = str_concat(object, "-asm");
    const Rule rule = {STEP_EMBED,
                       str_concat("EMBED ", embedding->symbol),
                       LIST("--symbol", embedding->symbol, "--scratch", assembly),
                       LIST(builder->toolchain->probe.assembler, assembly, "-o", layout_draft(object)),
                       embedding->target->outputs,
                       .outputs = LIST(object)};
    graph_add_edge(builder->graph, graph_add_rule(builder->graph, rule), NULL);
    ADD(&compiler->files->objects, object);
}

// A source may include whatever these make; its depfile tells only after the first compile.
static StrList generated_files(const Builder *builder, const Target *target)
{
    StrList generated = {0};
    EACH (dep, target->all_deps)
        if (!target_is_linked(*dep))
            list_extend(&generated, (*dep)->outputs);
    if (!generated.count)
        return generated;
    return graph_add_name(builder->graph, target_file(builder, target, "@generated"), generated)->outputs;
}

bool compile_target(Builder *builder, const Target *target)
{
    Compiler compiler = {builder, target, &builder->files[target->index],
                         .after = generated_files(builder, target)};
    EACH (source, target->sources)
        if (!add_source(&compiler, source))
            return false;
    EACH (embedding, target->embeddings)
        add_embedding(&compiler, embedding);
    return true;
}
