#include "adopt/wrapper/caller.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "edits/guard/editable.h"
#include "model/unit/manifest.h"

#include <string.h>

static bool is_in_probe_folder(const char *path)
{
    return strstr(path, "/CMakeFiles/CMakeScratch/") || strstr(path, "/CMakeFiles/CMakeTmp/") ||
           strstr(path, "/CompilerIdCUDA/") || strstr(path, "/meson-private/");
}

bool caller_is_probing(const WrapperCall *call)
{
    const char *root = call->layout.root;
    return is_in_probe_folder(str_concat(root, "/")) ||
           is_in_probe_folder(path_join(root, LAST(call->invocation.inputs)));
}

static bool preprocesses(const Invocation *invocation)
{
    EACH (arg, invocation->args)
        if (str_among(arg->words.items[0], "-E --preprocess"))
            return true;
    return false;
}

// If the preprocessor fails, or a compile leaves no output, ccache stores nothing and puts the compiler in
// its own place. That call has no ccache above it.
static bool turn_ccache_away(const WrapperCall *call, const char *source, int *status)
{
    const Invocation *invocation = &call->invocation;
    if (preprocesses(invocation)) {
        *status = !fail("ccache cannot keep what the nvcc wrapper makes of %s", source);
        return true;
    }
    const char *output = invocation_output(invocation, source);
    if (invocation->mode == NVCC_UNSPLIT_MODE || (file_exists(output) && !file_info(output).is_regular))
        return false;
    *status = !file_remove(output);
    return true;
}

// For any output, since the preprocessor is not told which. NULL if there is none.
static const char *edit_or_pin_of(const Layout *layout, const char *source)
{
    PinSearch search = {.layout = layout};
    StrList pins = pins_in(pin_folders(&search, source), NULL);
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units) {
        if (!unit->source || !str_equal(path_real(unit->source), path_real(source)))
            continue;
        EACH (ptx, unit->ptx) {
            if (editable_path_is_edited(layout, ptx->path))
                return ptx->path;
            list_extend(&pins, unit_pins(&search, unit, ptx->arch));
        }
    }
    return pins.count && wrapper_uses_pins() ? pins.items[0] : NULL;
}

// sccache asks for the preprocessed source, and then runs nvcc's steps by itself.
static bool turn_sccache_away(const WrapperCall *call, const char *source, int *status)
{
    const char *edit = preprocesses(&call->invocation) ? edit_or_pin_of(&call->layout, source) : NULL;
    if (!edit)
        return false;
    fail("sccache would compile %s without the PTX edit in %s", source, edit);
    hint("call nvcc without sccache, or run the build under `cuninja exec` and name sccache without a path");
    *status = 1;
    return true;
}

bool caller_is_turned_away(const WrapperCall *call, int *status)
{
    const Invocation *invocation = &call->invocation;
    if (invocation->inputs.count != 1)
        return false;
    const char *source = invocation->inputs.items[0];
    if (invocation_language(invocation, source) != LANGUAGE_CUDA)
        return false;
    const StrList launchers = launcher_names();
    if (list_has(launchers, "ccache"))
        return turn_ccache_away(call, source, status);
    return list_has(launchers, "sccache") && turn_sccache_away(call, source, status);
}
