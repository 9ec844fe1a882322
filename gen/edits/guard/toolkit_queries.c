// Asks the toolkit what the text of the PTX cannot tell: whether a base has really changed, and what changed
// it. The answers are kept in the build folder.
#include "edits/guard/editable.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "edits/guard/assemble.h"
#include "edits/guard/compile_log.h"
#include "model/toolchain/device_flags.h"
#include "model/unit/manifest.h"

#include <stdio.h>

// The source, compiled with a pin's flags.
typedef struct {
    const char *input;       // a hash of the preprocessed source; NULL if the preprocessor failed
    const PtxModule *module; // NULL until cicc has succeeded
    bool has_failed;
} OtherCompile;

typedef struct {
    Evidence evidence;
    const Editable *editable;
    Map inputs;         // StrList, by the address of a module
    Map other_compiles; // by their flags
    Map *answers;       // the set of "QUESTION yes" and "QUESTION no"; NULL until they are read
} Inquiry;

static Inquiry *inquiry_of(Evidence *evidence)
{
    return (Inquiry *)evidence;
}

static const char *answers_path(const Inquiry *inquiry)
{
    const EditStore *store = &inquiry->editable->store;
    return str_format("%s/edits/%s.answers", store->layout->state,
                      layout_step_id(store->layout, store->path));
}

static const char *answer_line(const char *question, bool answer)
{
    return str_concat(question, answer ? " yes" : " no");
}

static bool was_answered(Inquiry *inquiry, const char *question, bool answer)
{
    enum { MOST_ANSWERS = 10000 };
    if (!inquiry->answers) {
        const StrList lines = file_lines(answers_path(inquiry));
        inquiry->answers = NEW(Map);
        EACH (line, lines)
            map_add(inquiry->answers, *line);
        if (lines.count > MOST_ANSWERS)
            (void)file_remove(answers_path(inquiry));
    }
    return map_get(inquiry->answers, answer_line(question, answer));
}

// Returns `answer`. One that cannot be saved is only found out again.
static bool remember(Inquiry *inquiry, const char *question, bool answer)
{
    if (was_answered(inquiry, question, answer))
        return answer;
    const char *line = answer_line(question, answer);
    map_add(inquiry->answers, line);
    FILE *file = fopen(answers_path(inquiry), "ae");
    if (file) {
        fprintf(file, "%s\n", line);
        fclose(file);
    }
    return answer;
}

static StrList inputs_of(Evidence *evidence, const PtxModule *module)
{
    Inquiry *inquiry = inquiry_of(evidence);
    const EditStore *store = &inquiry->editable->store;
    const char *address = str_format("%p", (const void *)module);
    StrList *inputs = map_get(&inquiry->inputs, address);
    if (!inputs) {
        inputs = NEW(StrList);
        *inputs = compile_log_inputs(store->layout, compiled_ptx_path(store->path), module->text.data);
        map_put(&inquiry->inputs, address, inputs);
    }
    return *inputs;
}

static bool assemble_alike(Evidence *evidence, const char *a, const char *b, bool is_kernel)
{
    Inquiry *inquiry = inquiry_of(evidence);
    const Commands commands = ptxas_commands(&inquiry->editable->unit, inquiry->editable->store.path);
    if (!commands.count)
        return false;
    StrList command = list_copy(commands.items[0]);
    // In a whole program, ptxas drops a function that no kernel calls.
    if (!is_kernel && !list_has(command, "-c") && !list_has(command, "--compile-only"))
        ADD(&command, "-c");
    const char *question = hash_list(LIST(hash_list(command), file_signature(command.items[0]), a, b));
    if (was_answered(inquiry, question, true) || was_answered(inquiry, question, false))
        return was_answered(inquiry, question, true);
    const Bytes first = assemble_text(command, a).cubin;
    const Bytes second = assemble_text(command, b).cubin;
    return first.size && second.size && remember(inquiry, question, bytes_equal(first, second));
}

static StrList flags_from_json(const char *text)
{
    cJSON *object = cJSON_CreateObject();
    json_set(object, "flags", cJSON_Parse(text));
    return json_strings(object, "flags");
}

static bool run_quietly(StrList argv)
{
    return !process_run(argv, NULL, OUTPUT_CAPTURE_BOTH).status;
}

// Runs only the preprocessor, unless `wants_ptx`.
static const OtherCompile *compile_with(Inquiry *inquiry, const char *flags, bool wants_ptx)
{
    const Editable *editable = inquiry->editable;
    const Unit *unit = &editable->unit;
    if (!map_get(&inquiry->other_compiles, flags))
        map_put(&inquiry->other_compiles, flags, NEW(OtherCompile));
    OtherCompile *other = map_get(&inquiry->other_compiles, flags);
    const CiccCall *own = unit_cicc_call(unit, editable->arch);
    if (!own || other->has_failed || other->module || (other->input && !wants_ptx))
        return other;
    const char *folder = folder_make_temporary();
    if (!folder)
        return other;
    const CiccCall call = cicc_call_into(
        cicc_call_with_flags(*own, flags_from_json(unit->flags), flags_from_json(flags)), folder);
    if (run_quietly(call.preprocess))
        other->input = hash_list(LIST(hash_list(own->command), hash_file(argv_value(call.preprocess, "-o"))));
    if (other->input && wants_ptx &&
        file_write(path_join(folder, MODULE_ID_NAME), bytes_of(unit->module_id)) &&
        run_quietly(cicc_call_command(&call)))
        other->module =
            ptx_parse(editable->store.path, str_or(file_text(argv_value(call.command, "-o")), ""));
    other->has_failed = !other->input || (wants_ptx && !other->module);
    folder_remove(folder);
    return other;
}

// That compile stops the build if the pin is stale. The wrapper cannot tell which of its compiles still
// happen.
static bool has_compile_of_its_own(const Editable *editable, const Pin *pin)
{
    const Layout *layout = editable->store.layout;
    const Units units =
        layout->kind.knows_all_sources ? manifest_read(layout, editable->unit.source) : (Units){0};
    EACH (unit, units)
        if (str_equal(unit->source, editable->unit.source) && list_has(pin->flags, unit->flags) &&
            !unit->frozen && pin_is_for(pin, unit) && files_find_arch(unit->ptx, editable->arch))
            return true;
    return false;
}

static bool explained_by(Inquiry *inquiry, const Pin *pin, const char *flags, const PtxModule *compiled)
{
    const char *own_flags = inquiry->editable->unit.flags;
    // No optimised code is ever like the code of -G.
    if (list_has(flags_from_json(flags), "-g") != list_has(flags_from_json(own_flags), "-g"))
        return true;
    const char *subject = hash_list(LIST(hash_file(pin->path), pin->key, flags, own_flags));
    // While the user only edits PTX, not even the preprocessor need run.
    const StrList inputs = inputs_of(&inquiry->evidence, compiled);
    const char *quick_question = inputs.count ? hash_list(LIST(subject, LAST(inputs))) : NULL;
    if (quick_question && was_answered(inquiry, quick_question, true))
        return true;
    const char *input = compile_with(inquiry, flags, false)->input;
    const char *question = hash_list(LIST(subject, input, ptx_toolkit(compiled)));
    if (!input || was_answered(inquiry, question, false))
        return false;
    if (!was_answered(inquiry, question, true)) {
        const PtxModule *other = compile_with(inquiry, flags, true)->module;
        if (!other ||
            !remember(inquiry, question, pin_is_for_other_code(pin, other, compiled, &inquiry->evidence)))
            return false;
    }
    return !quick_question || remember(inquiry, quick_question, true);
}

static bool flags_explain(Evidence *evidence, const Pin *pin, const PtxModule *compiled)
{
    Inquiry *inquiry = inquiry_of(evidence);
    if (inquiry->editable->unit.frozen || has_compile_of_its_own(inquiry->editable, pin))
        return true;
    EACH (flags, pin->flags)
        if (explained_by(inquiry, pin, *flags, compiled))
            return true;
    return false;
}

PinContext pin_context(const Editable *editable)
{
    Inquiry *inquiry = NEW(Inquiry);
    *inquiry = (Inquiry){.evidence = {inputs_of, assemble_alike, flags_explain}, .editable = editable};
    return (PinContext){editable->unit.flags, editable->unit.options, &inquiry->evidence};
}
