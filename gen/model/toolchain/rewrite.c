#include "model/toolchain/rewrite.h"

#include "base/arena.h"
#include "base/layout.h"
#include "base/path.h"

#include <string.h>

#define CICC_SIDE_OUTPUTS "--stub_file_name --gen_c_file_name --gen_device_file_name"

typedef struct {
    Recipe *recipe;
    StrList hidden;
    Map files;             // what later steps read, as a UnitFile, by the plan's name
    Map preprocessors;     // PlanStep by the file that it writes
    StrList planned;       // the arguments of the step at hand
    const char *used_stub; // the plan's name of the one stub that the host code includes
} Rewriter;

const char *planned_input(const Request *request)
{
    if (request->product == PRODUCT_DEVICE_LINK)
        return PLAN_INPUTS;
    return request->from_ptx ? PLAN_SOURCE ".ptx" : PLAN_SOURCE ".cu";
}

const char *hidden_flag_name(size_t position)
{
    return str_format("-DCUNINJA_FLAG_%zu_", position);
}

static const char *own_name(const Rewriter *rewriter, const char *name)
{
    return disguised_name(name, rewriter->recipe->request.is_disguised);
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

static const char *as_output(Rewriter *rewriter, RecipeStep *step, const char *planned, UnitFile file)
{
    PUSH(&step->outputs, file);
    UnitFile *read_later = NEW(UnitFile);
    *read_later = file;
    if (file.role == FILE_COMPILED_PTX)
        *read_later = unit_file(FILE_EDITABLE_PTX, file.arch);
    map_put(&rewriter->files, planned, read_later);
    if (str_starts(planned, PLAN_RESULT))
        rewriter->recipe->result = *read_later;
    return layout_temporary(file.path);
}

static const char *as_scratch(RecipeStep *step, const char *extension)
{
    ADD(&step->scratch, str_format(UNIT_FILE(".%s%s"), step->arch ? step->arch : "host", extension));
    return LAST(step->scratch);
}

static const char *cicc_file(Rewriter *rewriter, RecipeStep *step, const char *option, const char *planned)
{
    if (str_equal(option, "--stub_file_name"))
        return as_output(rewriter, step, planned, recipe_file(rewriter->recipe, FILE_STUB));
    if (str_among(option, CICC_SIDE_OUTPUTS))
        return as_scratch(step, str_format(".unused%zu", step->scratch.count));
    if (!str_among(option, "-o -olto"))
        return NULL;
    if (str_ends(planned, ".ptx"))
        return as_output(rewriter, step, planned, unit_file(FILE_COMPILED_PTX, step->arch));
    if (str_ends(planned, ".optixir"))
        return as_output(rewriter, step, planned, unit_file(FILE_OPTIX_IR, step->arch));
    if (!str_ends(planned, ".ltoir"))
        return NULL;
    rewriter->recipe->lto = true;
    return as_output(rewriter, step, planned, unit_file(FILE_LTO_IR, step->arch));
}

static UnitFile cubin_of(const Rewriter *rewriter, const RecipeStep *step)
{
    EACH (word, rewriter->planned) {
        const UnitFile *input = map_get(&rewriter->files, *word);
        if (input && input->role == FILE_EDITABLE_PTX)
            return unit_cubin(step->arch, input->arch);
    }
    return unit_file(FILE_CUBIN, step->arch);
}

// Our name for a file that `option` makes the step write, or NULL.
static const char *written_file(Rewriter *rewriter, RecipeStep *step, const char *option, const char *planned)
{
    const bool is_output = str_equal(option, "-o");
    switch (step->tool) {
    case TOOL_CUDAFE:
        if (str_equal(option, "--gen_c_file_name"))
            return as_output(rewriter, step, planned, unit_file(FILE_HOST_SOURCE, NULL));
        break;
    case TOOL_CICC:
        return cicc_file(rewriter, step, option, planned);
    case TOOL_NVLINK:
    case TOOL_PTXAS:
        if (str_equal(option, "--register-link-binaries="))
            return as_output(rewriter, step, planned, unit_file(FILE_REGISTRATION, step->arch));
        if (is_output)
            return as_output(rewriter, step, planned, cubin_of(rewriter, step));
        break;
    case TOOL_FATBINARY:
        if (str_equal(option, "--create="))
            return as_output(rewriter, step, planned, unit_file(FILE_FATBIN, NULL));
        break;
    case TOOL_HOST_COMPILER:
        if (is_output)
            return as_output(rewriter, step, planned, recipe_file(rewriter->recipe, FILE_HOST_OBJECT));
        break;
    case TOOL_PREPROCESSOR:
        if (is_output)
            return LAST(step->scratch);
        break;
    }
    return NULL;
}

static StrList rewrite_argv(Rewriter *rewriter, RecipeStep *step, StrList planned);

static const char *read_file(Rewriter *rewriter, RecipeStep *step, const char *option, const char *planned)
{
    if (str_equal(option, "--module_id_file_name"))
        return FOLDER_BLANK "/" MODULE_ID_NAME;
    if (str_equal(option, "-DFATBINFILE=\""))
        return own_name(rewriter, FATBIN_WRAPPER_NAME);
    const PlanStep *preprocessor = map_get(&rewriter->preprocessors, planned);
    const bool is_frontend = step->tool == TOOL_CICC || step->tool == TOOL_CUDAFE;
    if (preprocessor && is_frontend && !step->preprocess.count) {
        // cicc goes by the extension, and takes either for preprocessed source.
        const char *extension = rewriter->recipe->request.is_disguised ? ".cup" : ".ii";
        RecipeStep inner = {.tool = TOOL_PREPROCESSOR, .scratch = LIST(as_scratch(step, extension))};
        step->preprocess = rewrite_argv(rewriter, &inner, preprocessor->argv);
        EACH (input, inner.inputs)
            PUSH(&step->inputs, *input);
        return LAST(inner.scratch);
    }
    const UnitFile *file = map_get(&rewriter->files, planned);
    if (!file)
        return NULL;
    PUSH(&step->inputs, *file);
    // An #include gets the bare name, which the step's -iquote finds.
    return str_ends(option, "\"") ? path_name(file->path) : file->path;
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
    if (!name)
        name = read_file(rewriter, step, option, planned);
    if (!name)
        return word;
    return str_format("%s%s%s", before, name, start + strlen(planned));
}

static bool has_line_information(StrList cicc)
{
    return list_has(cicc, "-generate-line-info") || list_has(cicc, "-g") || list_has(cicc, "--debug_mode");
}

static const char *rewrite_word(Rewriter *rewriter, RecipeStep *step, StrList planned, size_t position)
{
    const char *word = planned.items[position];
    const char *previous = position ? planned.items[position - 1] : "";
    const char *source = rewriter->recipe->request.from_ptx ? PLAN_SOURCE ".ptx" : PLAN_SOURCE ".cu";
    // An absolute path defeats every cache; only line information records it.
    if (str_equal(previous, "--orig_src_path_name"))
        return has_line_information(planned) ? SOURCE_PATH_BLANK : SOURCE_BLANK;
    if (step->tool == TOOL_CUDAFE && str_equal(previous, "--stub_file_name"))
        return own_name(rewriter, STUB_NAME);
    if (str_equal(previous, "--include_file_name"))
        return own_name(rewriter, FATBIN_WRAPPER_NAME);
    if (str_starts(word, "-D__NV_MODULE_ID="))
        return "-D__NV_MODULE_ID=" MODULE_BLANK;
    if (str_starts(word, "--ident=") && strstr(word, PLAN_INPUTS))
        return "--ident=" STEM_BLANK;
    if (str_equal(word, "--gen_module_id_file") || str_starts(word, "--embedded-fatbin="))
        return NULL;
    if (str_ends(word, source) && !str_starts(word, "--ident=") &&
        !str_equal(previous, "--orig_src_file_name"))
        PUSH(&step->inputs, {FILE_SOURCE, NULL, SOURCE_BLANK});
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

// Ninja watches a step's first output, so that is the PTX or the cubin.
static void put_device_code_first(UnitFiles *outputs)
{
    const UnitFile *main = files_find(*outputs, FILE_COMPILED_PTX);
    if (!main)
        main = files_find(*outputs, FILE_LTO_IR);
    if (!main)
        main = files_find(*outputs, FILE_CUBIN);
    if (!main)
        return;
    UnitFiles sorted = {0};
    PUSH(&sorted, *main);
    EACH (output, *outputs)
        if (output != main)
            PUSH(&sorted, *output);
    *outputs = sorted;
}

static void rewrite_step(Rewriter *rewriter, const PlanStep *planned)
{
    Recipe *recipe = rewriter->recipe;
    RecipeStep step = {.tool = planned->tool};
    const bool has_arch = step.tool == TOOL_CICC || step.tool == TOOL_PTXAS || step.tool == TOOL_NVLINK;
    if (has_arch)
        step.arch = argv_value(planned->argv, step.tool == TOOL_NVLINK ? "--arch" : "-arch");
    if (has_arch && !(step.arch && strchr(step.arch, '_'))) {
        give_up(rewriter, path_name(planned->argv.items[0]));
        return;
    }
    rewriter->planned = planned->argv;
    step.argv = rewrite_argv(rewriter, &step, planned->argv);
    if (step.tool == TOOL_HOST_COMPILER) {
        // Host LTO would hide the fatbin's wrapper from the partial link and from nvlink.
        ADD(&step.argv, "-fno-lto");
        if (rewriter->used_stub)
            PUSH(&step.inputs, recipe_file(recipe, FILE_STUB));
        else
            ADD(&step.argv, "-iquote", FOLDER_BLANK);
    }
    if (step.tool == TOOL_PTXAS && !step.outputs.count)
        PUSH(&step.outputs, unit_file(FILE_CHECK_MARK, step.arch));
    put_device_code_first(&step.outputs);
    if (list_has(planned->argv, "--device-c"))
        recipe->relocatable = true;
    if (!is_complete(&step))
        give_up(rewriter, path_name(planned->argv.items[0]));
    PUSH(&recipe->steps, step);
}

// The host compile waits for the stub's cicc and for cudafe++, and is as slow as either: those three start
// first.
typedef enum { TURN_STUB, TURN_CUDAFE, TURN_HOST, TURN_OTHER_CICC, TURN_REST, TURN_COUNT } StepOrder;

static StepOrder turn_of(const RecipeStep *step)
{
    if (step->tool == TOOL_CICC)
        return files_find(step->outputs, FILE_STUB) ? TURN_STUB : TURN_OTHER_CICC;
    if (step->tool == TOOL_CUDAFE)
        return TURN_CUDAFE;
    return files_find(step->inputs, FILE_HOST_SOURCE) ? TURN_HOST : TURN_REST;
}

static void sort_steps(Recipe *recipe)
{
    const Recipe unsorted = *recipe;
    memset(&recipe->steps, 0, sizeof recipe->steps);
    for (StepOrder turn = 0; turn < TURN_COUNT; turn++)
        EACH (step, unsorted.steps)
            if (turn_of(step) == turn)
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
            if (!map_add(&written, output->path))
                give_up(&rewriter, str_format("a second %s", path_name(step->argv.items[0])));
    }
    const bool lacks_stub = rewriter.used_stub && !map_get(&written, recipe_file(recipe, FILE_STUB).path);
    if (unread || lacks_stub || !recipe->result.path)
        give_up(&rewriter, "an unexpected flow of files");
    sort_steps(recipe);
}
