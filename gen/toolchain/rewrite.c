#include "toolchain/rewrite.h"

#include "base/layout.h"
#include "base/path.h"

#include <string.h>

#define CICC_SIDE_OUTPUTS "--stub_file_name --gen_c_file_name --gen_device_file_name"

typedef struct {
    Recipe *recipe;
    StrList hidden;
    Map files;         // our name, by the plan's
    Map preprocessors; // PlanStep by the file that it writes
    Map editable;
    StrList planned;       // the arguments of the step at hand
    const char *used_stub; // the plan's name of the one stub that the host code includes
} Rewriter;

const char *hidden_flag_name(size_t position)
{
    return str_format("-DCUNINJA_FLAG_%zu_", position);
}

static void give_up(const Rewriter *rewriter, const char *what)
{
    if (!rewriter->recipe->unknown)
        rewriter->recipe->unknown = what;
}

static bool writes_used_stub(const Rewriter *rewriter)
{
    const char *stub = argv_value(rewriter->planned, "--stub_file_name");
    return stub && str_equal(path_name(stub), rewriter->used_stub);
}

static const char *unit_file(const char *middle, const char *extension)
{
    return str_format(UNIT_FILE("%s%s%s"), middle ? "." : "", middle ? middle : "", extension);
}

static const char *as_output(Rewriter *rewriter, RecipeStep *step, const char *planned, const char *name)
{
    map_put(&rewriter->files, planned, name);
    if (str_starts(planned, PLAN_RESULT))
        rewriter->recipe->result = name;
    ADD(&step->outputs, name);
    return layout_draft(name);
}

static const char *as_scratch(RecipeStep *step, const char *extension)
{
    ADD(&step->scratch, unit_file(step->arch ? step->arch : "host", extension));
    return LAST(step->scratch);
}

static const char *cicc_output(Rewriter *rewriter, RecipeStep *step, const char *planned)
{
    const char *extension = path_extension(planned);
    const char *name = unit_file(step->arch, extension);
    if (!str_equal(extension, ".ptx")) {
        rewriter->recipe->lto |= str_equal(extension, ".ltoir");
        return as_output(rewriter, step, planned, name);
    }
    // Later steps read the editable file, and never the compiler's.
    const char *draft = as_output(rewriter, step, planned, compiled_ptx_path(name));
    step->editable = name;
    map_add(&rewriter->editable, name);
    map_put(&rewriter->files, planned, name);
    if (str_starts(planned, PLAN_RESULT))
        rewriter->recipe->result = name;
    return draft;
}

static const char *cubin_name(const Rewriter *rewriter, const RecipeStep *step)
{
    const char *from = NULL;
    EACH (word, rewriter->planned) {
        const char *name = map_get(&rewriter->files, *word);
        from =
            name && map_get(&rewriter->editable, name) ? strrchr(path_with_extension(name, ""), '.') : from;
    }
    const bool same_number = !from || str_equal(strchr(from, '_'), strchr(step->arch, '_'));
    return unit_file(same_number ? step->arch : str_format("%s.%s", from + 1, step->arch), ".cubin");
}

// Our name for a file that `option` makes the step write, or NULL.
static const char *written_file(Rewriter *rewriter, RecipeStep *step, const char *option, const char *planned)
{
    const bool is_output = str_equal(option, "-o");
    switch (step->tool) {
    case TOOL_CUDAFE:
        return str_equal(option, "--gen_c_file_name")
                   ? as_output(rewriter, step, planned, UNIT_FILE(".cudafe"))
                   : NULL;
    case TOOL_CICC:
        if (str_equal(option, "--stub_file_name"))
            return as_output(rewriter, step, planned, FOLDER_BLANK "/" STUB_NAME);
        if (str_among(option, CICC_SIDE_OUTPUTS))
            return as_scratch(step, str_format(".unused%zu", step->scratch.count));
        return is_output || str_equal(option, "-olto") ? cicc_output(rewriter, step, planned) : NULL;
    case TOOL_NVLINK:
    case TOOL_PTXAS:
        if (str_equal(option, "--register-link-binaries="))
            return as_output(rewriter, step, planned, unit_file(step->arch, ".reg"));
        return is_output ? as_output(rewriter, step, planned, cubin_name(rewriter, step)) : NULL;
    case TOOL_FATBINARY:
        return str_equal(option, "--create=") ? as_output(rewriter, step, planned, UNIT_FILE(".fatbin"))
                                              : NULL;
    case TOOL_HOST_COMPILER:
        return is_output ? as_output(rewriter, step, planned, UNIT_FILE(".host.o")) : NULL;
    case TOOL_PREPROCESSOR:
        return is_output ? map_get(&rewriter->files, planned) : NULL;
    }
    return NULL;
}

static StrList rewrite_argv(Rewriter *rewriter, RecipeStep *step, StrList planned);

static const char *read_file(Rewriter *rewriter, RecipeStep *step, const char *option, const char *planned)
{
    if (str_equal(option, "--module_id_file_name"))
        return FOLDER_BLANK "/" MODULE_ID_NAME;
    if (str_equal(option, "-DFATBINFILE=\""))
        return WRAPPER_NAME;
    const PlanStep *preprocessor = map_get(&rewriter->preprocessors, planned);
    if (preprocessor && !step->preprocess.count && step_is_frontend(step)) {
        const char *name = unit_file(step->arch ? step->arch : "host", ".ii");
        RecipeStep inner = {.tool = TOOL_PREPROCESSOR};
        map_put(&rewriter->files, planned, name);
        step->preprocess = rewrite_argv(rewriter, &inner, preprocessor->argv);
        list_extend(&step->inputs, inner.inputs);
        ADD(&step->scratch, name);
        return name;
    }
    const char *name = preprocessor ? NULL : map_get(&rewriter->files, planned);
    ADD(&step->inputs, name);
    if (name && map_get(&rewriter->editable, name))
        ADD(&step->editable_inputs, name);
    // An #include gets the bare name, which the step's -iquote finds.
    return name && str_ends(option, "\"") ? path_name(name) : name;
}

static const char *rewrite_files(Rewriter *rewriter, RecipeStep *step, const char *previous, const char *word)
{
    const char *start = strstr(word, PLAN_FOLDER "/");
    if (!start)
        return word;
    const char *before = str_copy(word, (size_t)(start - word));
    const char *planned = str_copy(start, strcspn(start, "\", "));
    const char *option = *before ? before : previous;
    const char *name = written_file(rewriter, step, option, planned);
    name = name ? name : read_file(rewriter, step, option, planned);
    if (!name)
        return word;
    return str_format("%s%s%s", before, name, start + strlen(planned));
}

static const char *rewrite_word(Rewriter *rewriter, RecipeStep *step, StrList planned, size_t position)
{
    const char *word = planned.items[position];
    const char *previous = position ? planned.items[position - 1] : "";
    const char *source = rewriter->recipe->request.from_ptx ? PLAN_SOURCE ".ptx" : PLAN_SOURCE ".cu";
    // An absolute path defeats every cache; only line information records it.
    if (str_equal(previous, "--orig_src_path_name"))
        return list_has(planned, "-generate-line-info") || list_has(planned, "-g") ||
                       list_has(planned, "--debug_mode")
                   ? SOURCE_PATH_BLANK
                   : SOURCE_BLANK;
    if (step->tool == TOOL_CUDAFE && str_equal(previous, "--stub_file_name"))
        return STUB_NAME;
    if (str_equal(previous, "--include_file_name"))
        return WRAPPER_NAME;
    if (str_starts(word, "-D__NV_MODULE_ID="))
        return "-D__NV_MODULE_ID=" MODULE_BLANK;
    if (str_starts(word, "--ident=") && strstr(word, PLAN_INPUTS))
        return "--ident=" STEM_BLANK;
    if (str_equal(word, "--gen_module_id_file") || str_starts(word, "--embedded-fatbin="))
        return NULL;
    if (str_ends(word, source) && !str_starts(word, "--ident=") &&
        !str_equal(previous, "--orig_src_file_name"))
        ADD(&step->inputs, SOURCE_BLANK);
    word = str_replace(rewrite_files(rewriter, step, previous, word), source, SOURCE_BLANK);
    if (strstr(word, PLAN_FOLDER) || strstr(word, PLAN_SOURCE) || strstr(word, PLAN_DEFINES) ||
        strstr(word, PLAN_INCLUDES))
        give_up(rewriter, str_format("%s %s", path_name(planned.items[0]), *word == '-' ? word : previous));
    for (size_t i = 0; i < rewriter->hidden.count; i++)
        word = str_replace(word, hidden_flag_name(i), rewriter->hidden.items[i]);
    return word;
}

static StrList rewrite_argv(Rewriter *rewriter, RecipeStep *step, StrList planned)
{
    const Request *request = &rewriter->recipe->request;
    StrList argv = {0};
    for (size_t i = 0; i < planned.count; i++) {
        if (str_equal(planned.items[i], "-I" PLAN_INCLUDES)) {
            EACH (folder, request->includes)
                ADD(&argv, str_concat("-I", *folder));
            list_add_each(&argv, "-isystem", request->system_includes);
        } else if (str_equal(planned.items[i], "-D") && i + 1 < planned.count &&
                   str_equal(planned.items[i + 1], PLAN_DEFINES)) {
            EACH (define, request->defines)
                ADD(&argv, str_concat("-D", *define));
            i++;
        } else if (step->tool == TOOL_CICC && str_among(planned.items[i], CICC_SIDE_OUTPUTS) &&
                   !writes_used_stub(rewriter)) {
            // nvcc leaves these out too, where it wants only PTX.
            i++;
        } else {
            ADD(&argv, rewrite_word(rewriter, step, planned, i));
        }
    }
    return argv;
}

static bool is_complete(const RecipeStep *step)
{
    switch (step->tool) {
    case TOOL_CICC:
    case TOOL_CUDAFE:
        return step->preprocess.count && step->outputs.count;
    case TOOL_PTXAS:
        return step->inputs.count == 1;
    default:
        return step->outputs.count;
    }
}

static void rewrite_step(Rewriter *rewriter, const PlanStep *planned)
{
    Recipe *recipe = rewriter->recipe;
    RecipeStep step = {.tool = planned->tool};
    const bool has_arch = step.tool == TOOL_CICC || step.tool == TOOL_PTXAS || step.tool == TOOL_NVLINK;
    step.arch = has_arch ? argv_value(planned->argv, step.tool == TOOL_NVLINK ? "--arch" : "-arch") : NULL;
    if (has_arch && !(step.arch && strchr(step.arch, '_'))) {
        give_up(rewriter, path_name(planned->argv.items[0]));
        return;
    }
    rewriter->planned = planned->argv;
    step.argv = rewrite_argv(rewriter, &step, planned->argv);
    if (step.tool == TOOL_HOST_COMPILER) {
        // Host LTO would hide the fatbin's wrapper from the merge and from nvlink.
        ADD(&step.argv, "-fno-lto");
        if (rewriter->used_stub)
            ADD(&step.inputs, FOLDER_BLANK "/" STUB_NAME);
        else
            ADD(&step.argv, "-iquote", FOLDER_BLANK);
    }
    // Ninja watches a step's first output, so that is the PTX or the cubin.
    if (step.outputs.count > 1 && !str_ends(step.outputs.items[0], ".cicc")) {
        const char *first = step.outputs.items[0];
        step.outputs = list_tail(step.outputs, 1);
        ADD(&step.outputs, first);
    }
    recipe->relocatable |= list_has(planned->argv, "--device-c");
    if (!is_complete(&step))
        give_up(rewriter, path_name(planned->argv.items[0]));
    PUSH(&recipe->steps, step);
}

// The host compile waits for the stub's cicc and for cudafe++, and is as slow as either: those three start
// first.
static int urgency(const RecipeStep *step)
{
    if (step->tool == TOOL_CICC)
        return list_has(step->outputs, FOLDER_BLANK "/" STUB_NAME) ? 0 : 3;
    if (step->tool == TOOL_CUDAFE)
        return 1;
    return step->tool == TOOL_HOST_COMPILER && list_has(step->inputs, UNIT_FILE(".cudafe")) ? 2 : 4;
}

static void sort_steps(Recipe *recipe)
{
    const Recipe unsorted = *recipe;
    memset(&recipe->steps, 0, sizeof recipe->steps);
    for (int level = 0; level <= 4; level++)
        EACH (step, unsorted.steps)
            if (urgency(step) == level)
                PUSH(&recipe->steps, *step);
}

void recipe_rewrite(Recipe *recipe, StrList hidden_flags)
{
    const Plan *plan = &recipe->plan;
    Rewriter rewriter = {.recipe = recipe, .hidden = hidden_flags};
    recipe->unknown = plan->unknown;
    EACH (step, plan->steps) {
        if (step->tool == TOOL_PREPROCESSOR)
            map_put(&rewriter.preprocessors, argv_value(step->argv, "-o"), step);
        if (step->tool == TOOL_CUDAFE)
            rewriter.used_stub = argv_value(step->argv, "--stub_file_name");
    }
    size_t unread = rewriter.preprocessors.count;
    Map written = {0};
    EACH (step, plan->steps)
        if (step->tool != TOOL_PREPROCESSOR)
            rewrite_step(&rewriter, step);
    EACH (step, recipe->steps) {
        unread -= step->preprocess.count > 0;
        EACH (output, step->outputs)
            if (!map_add(&written, *output))
                give_up(&rewriter, str_format("a second %s", path_name(step->argv.items[0])));
    }
    if (unread || !recipe->result || (rewriter.used_stub && !map_get(&written, FOLDER_BLANK "/" STUB_NAME)))
        give_up(&rewriter, "an unexpected flow of files");
    sort_steps(recipe);
}
