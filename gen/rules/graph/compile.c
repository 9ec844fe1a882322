#include "rules/graph/builder.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/toolchain/toolchain.h"

// What sources with the same settings and language have in common.
typedef struct {
    const Settings *settings;
    const Rule *rule; // for C, C++ and assembly
    StrList editor_command;
    const char *label_ending;
} Shared;

typedef struct {
    Builder *builder;
    const Target *target;
    TargetFiles *files;
    StrList after;
    const char *assembler;
    Shared shared[LANGUAGE_COUNT];
} Compiler;

const char *clangd_prelude_path(const Layout *layout)
{
    return layout_in_state(layout, "clangd-prelude");
}

// Tells the compiles of one source apart in the progress lines.
static const char *label_ending(const Compiler *compiler, const Source *source)
{
    if (!map_get(&compiler->builder->repeated_sources, source->path))
        return "";
    if (source->variant)
        return str_format(" (%s, %s)", compiler->target->name, source->variant);
    return str_format(" (%s)", compiler->target->name);
}

static bool is_assembly(const Source *source)
{
    return source->language == LANGUAGE_ASSEMBLY || source->language == LANGUAGE_ASSEMBLY_WITH_CPP;
}

static Shared prepare_host(const Compiler *compiler, const Source *source, const char *ending)
{
    const Builder *builder = compiler->builder;
    const Settings *settings = source->settings;
    const Program program = host_compiler_for(source->language);
    StrList command =
        host_compile_command(builder->toolchain, settings, source->language, compiler->target->needs_pic);
    StrList editor_command = list_copy(command);
    list_extend(&editor_command, builder->toolchain->wrapper_flags[program]);
    const char *object = unit_file(FILE_OBJECT, NULL).path;
    ADD(&command, "-c", SOURCE_BLANK, "-o", layout_temporary(object));
    const Step step = {
        STEP_COMPILE,
        command,
        LIST(SOURCE_BLANK),
        LIST(object),
        .reads = settings->lists[INPUTS],
        .tools = str_concat(builder->toolchain->probe.fingerprint, builder->resolved->fingerprints[program]),
        .launcher = builder->pipeline.launcher};
    const char *action = "AS";
    if (!is_assembly(source))
        action = program == PROGRAM_CC ? "CC" : "CXX";
    const Rule rule = {step, str_format("%s " SOURCE_BLANK "%s", action, ending),
                       .heavy = program == PROGRAM_CXX};
    return (Shared){settings, graph_add_rule(builder->graph, rule), editor_command, ending};
}

static const char *highest_arch(const Recipe *recipe)
{
    EACH (step, recipe->steps)
        if (step->tool == TOOL_CICC)
            return arch_number(step->arch);
    return NULL;
}

static Shared prepare_cuda(const Compiler *compiler, const Settings *settings, const Recipe *recipe)
{
    const Layout *layout = compiler->builder->layout;
    StrList command =
        clangd_cuda_flags(compiler->builder->toolchain, path_join(layout->root, clangd_prelude_path(layout)),
                          highest_arch(recipe), recipe->request.nvcc_flags, settings->lists[HOST_FLAGS]);
    list_extend(&command, preprocessor_flags(compiler->builder->toolchain, settings));
    list_extend(&command, compiler->builder->toolchain->wrapper_flags[PROGRAM_CXX]);
    return (Shared){settings, .editor_command = command};
}

static void add_unit(const Compiler *compiler, const Unit *unit, const char *ending)
{
    const UnitOutputs outputs = pipeline_add(&compiler->builder->pipeline, unit, compiler->after, ending);
    TargetFiles *files = compiler->files;
    ADD(&files->objects, unit->object);
    ADD(&files->host_objects, outputs.host_object);
    if (!unit->frozen)
        list_extend(&files->ptx, files_paths(unit->ptx));
    list_extend(&files->cubins, files_paths(unit->cubins));
    list_extend(&files->fatbins, outputs.fatbins);
    list_extend(&files->listings, outputs.listings);
}

static void add_host(const Compiler *compiler, const ResolvedSource *compile, const Rule *rule)
{
    Bindings *bindings = NEW(Bindings);
    bindings->values[BLANK_SOURCE] = compile->source->path;
    bindings->values[BLANK_FOLDER] = compile->folder;
    bindings->values[BLANK_STEM] = path_stem(compile->source->path);
    Edge *edge = graph_add_edge(compiler->builder->graph, rule, bindings);
    edge->after = compiler->after;
    ADD(&compiler->files->objects, edge->outputs.items[0]);
}

static void add_source(Compiler *compiler, const ResolvedSource *compile)
{
    const Source *source = compile->source;
    const char *ending = label_ending(compiler, source);
    Shared *shared = &compiler->shared[source->language];
    if (compile->unit) {
        add_unit(compiler, compile->unit, ending);
        if (source->language == LANGUAGE_PTX)
            return;
        if (shared->settings != source->settings)
            *shared = prepare_cuda(compiler, source->settings, compile->unit->gen.recipe);
    } else {
        if (!str_equal(shared->label_ending, ending) || shared->settings != source->settings)
            *shared = prepare_host(compiler, source, ending);
        add_host(compiler, compile, shared->rule);
    }
    if (!is_assembly(source) && map_add(&compiler->builder->compiled_sources, source->path))
        PUSH(&compiler->builder->graph->compilations, {shared->editor_command, source->path});
}

static void add_embedding(const Compiler *compiler, const Embedding *embedding)
{
    const Builder *builder = compiler->builder;
    const char *object = target_file(compiler->target, str_format("@embed/%s.o", embedding->symbol));
    const char *assembly = str_concat(object, "-asm");
    const Step step = {STEP_EMBED,
                       LIST(compiler->assembler, assembly, "-o", layout_temporary(object)),
                       embedding->target->outputs,
                       LIST(object),
                       LIST(assembly),
                       .embed = {embedding->symbol}};
    const Rule rule = {step, .label = str_concat("EMBED ", embedding->symbol)};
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
    const char *name = target_file(target, "@generated");
    return graph_add_name(builder->graph, name, generated)->outputs;
}

// A target's flags can choose another than the toolchain's.
static const char *assembler_for(const Builder *builder, const ResolvedTarget *resolved)
{
    EACH (compile, resolved->compiles)
        if (compile->unit)
            return compile->unit->gen.recipe->plan.assembler;
    return builder->toolchain->probe.assembler;
}

void compile_target(Builder *builder, const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    Compiler compiler = {builder, target, &builder->files[target->index],
                         .after = generated_files(builder, target),
                         .assembler = assembler_for(builder, resolved)};
    EACH (compile, resolved->compiles)
        add_source(&compiler, compile);
    EACH (embedding, target->embeddings)
        add_embedding(&compiler, embedding);
}
