// Which sources of a call go through the split pipeline, and by what recipe.
#include "adopt/wrapper/call.h"

#include "adopt/wrapper/folder.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "edits/guard/editable.h"
#include "model/toolchain/recipe.h"
#include "model/unit/manifest.h"

bool wrapper_uses_pins(void)
{
    return !str_equal(environment_get("CUNINJA_PINS"), "false");
}

static bool is_split(const Invocation *invocation, const char *input)
{
    const Language language = invocation_language(invocation, input);
    if (language == LANGUAGE_PTX)
        return invocation->mode == NVCC_COMPILE && invocation->relocatable;
    return language == LANGUAGE_CUDA && (invocation->mode != NVCC_DEVICE_LINK || invocation->relocatable);
}

// As they are written, so that nvcc refuses what it would refuse in the call. A link has its own turn at
// that.
static StrList compile_flags(const Invocation *invocation)
{
    StrList flags = {0};
    EACH (arg, invocation->args) {
        const bool is_idle = nvcc_option_is_for_link(arg->role) && !invocation_links(invocation);
        const bool sets_rdc = arg->role == NVCC_COMPILE_RELOCATABLE || arg->role == NVCC_COMPILE_WHOLE;
        if (is_idle || sets_rdc || nvcc_option_shapes_compile(arg->role))
            list_extend(&flags, arg->words);
    }
    return flags;
}

static bool reaches_host_compiler(const Plan *plan, const char *option)
{
    const PlanStep *host = plan_host_step(plan);
    StrList words = {0};
    // nvcc pastes it into a shell's command.
    return host && shell_split(option, NULL, &words) && words.count && list_has(host->argv, words.items[0]);
}

// An option that is not in the table may be a later nvcc's own, even if nvcc forwards those that are not.
// Only the plan tells; it is NULL before nvcc is asked.
static bool knows_options(WrapperCall *call, const Plan *plan)
{
    const bool forwards = nvcc_args_forward_unknown(call->invocation.args);
    EACH (arg, call->invocation.args) {
        const char *option = arg->words.items[0];
        const bool may_be_forwarded = forwards && (!plan || reaches_host_compiler(plan, option));
        if (!nvcc_arg_is_known(arg) && !may_be_forwarded) {
            call->unknown_option = option;
            return fail("cuninja does not know the option %s", option);
        }
    }
    return true;
}

bool wrapper_plan(WrapperCall *call, Compiled *compiled)
{
    const Invocation *invocation = &call->invocation;
    EACH (input, invocation->inputs) {
        const char *output = invocation_output(invocation, *input);
        if (is_split(invocation, *input))
            PUSH(&compiled->sources, {.source = path_argument(*input),
                                      .output = output,
                                      .target = wrapper_target(&call->layout, output)});
    }
    if (!compiled->sources.count)
        return true;
    if (!knows_options(call, NULL) || (!call->is_repeated && !wrapper_prepare_folder(&call->layout)) ||
        !planner_init(&compiled->planner, call->nvcc, NULL, layout_in_state(&call->layout, "plans")))
        return false;
    EACH (source, compiled->sources) {
        const Request request = {invocation_product(invocation),
                                 invocation_language(invocation, source->source) == LANGUAGE_PTX,
                                 .nvcc_flags = compile_flags(invocation), .is_disguised = true};
        if (!recipe_get(&compiled->planner, &request, &source->unit.gen.recipe) ||
            !knows_options(call, &source->unit.gen.recipe->plan))
            return false;
    }
    return true;
}

// The first pin or edit of `input`, or NULL.
static const char *find_edit(const Layout *layout, const char *input, const char *target)
{
    StrList folders = pin_folders(&(PinSearch){.layout = layout}, input);
    ADD(&folders, str_format(PINS_FOLDER "/%s/%s", target, wrapper_target(layout, input)));
    const StrList pins = pins_in(folders, NULL);
    if (pins.count && wrapper_uses_pins())
        return pins.items[0];
    const Units units = manifest_read(layout, target);
    EACH (unit, units)
        EACH (ptx, unit->ptx)
            if (editable_path_is_edited(layout, ptx->path))
                return ptx->path;
    return NULL;
}

bool wrapper_check_unsplit(const WrapperCall *call)
{
    const Layout *layout = &call->layout;
    EACH (input, call->invocation.inputs) {
        if (!is_split(&call->invocation, *input))
            continue;
        const char *output = invocation_output(&call->invocation, *input);
        const char *edited = find_edit(layout, *input, wrapper_target(layout, output));
        if (!edited)
            continue;
        fail("only the real nvcc can take this call, and it would leave out the PTX edit in %s", edited);
        if (call->unknown_option)
            return hint("cuninja does not know the option %s; CUNINJA_PINS=false leaves the pins out",
                        call->unknown_option);
        return hint("check the flags, and leave out -run, --keep, -v and --time; CUNINJA_PINS=false leaves "
                    "the pins out");
    }
    return true;
}
