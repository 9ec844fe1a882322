#include "adopt/wrapper/plain_outputs.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "edits/changes/pin.h"
#include "edits/guard/delivery.h"
#include "edits/pins/pin_files.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/module_id.h"
#include "model/unit/pin_places.h"

#include <string.h>
#include <unistd.h>

#define DEVICE_EXTENSIONS ".ptx .cubin .fatbin"

// NULL if the name differs from build to build.
static const char *function_of(const char *path)
{
    const Pin *pin = pin_read(path, NEUTRAL_MODULE_ID);
    const bool is_kernel = pin && pin->key && changes_find(pin->changes, pin->key) &&
                           change_is_kernel(changes_find(pin->changes, pin->key));
    return is_kernel && !module_id_in(pin->key) ? key_symbol(pin->key) : NULL;
}

static void add_sources(const char *root, PinnedSources *sources)
{
    FOLDER_VISIT(visit, root);
    if (!visit.is_inside || file_exists("cuninja.json"))
        return;
    const Layout layout = layout_for_wrapper(root, STATE_FOLDER);
    Globber globber = {.watched = &(StrList){0}};
    const StrList pins = glob_search(&globber, PINS_FOLDER "/**/*" PINS_ENDING "/*.ptx");
    EACH (pin, pins) {
        const char *source =
            path_real(pin_folder_source(&(PinSearch){.layout = &layout}, root, path_folder(*pin)));
        if (!file_exists(source))
            continue;
        if (!sources->count || !str_equal(LAST(*sources).path, source))
            PUSH(sources, {.path = source});
        ADD(&LAST(*sources).functions, function_of(*pin));
    }
}

PinnedSources pinned_sources(StrList pin_folders)
{
    PinnedSources sources = {0};
    EACH (folder, pin_folders)
        add_sources(path_folder(*folder), &sources);
    return sources;
}

// Reading all programs and libraries is slow, and is needed only while nothing is known of the source.
static bool is_worth_reading(const char *path, const PinnedSource *source)
{
    const char *extension = path_extension(path);
    if (source->is_known)
        return str_equal(extension, ".o") && strstr(path_name(path), path_stem(source->path));
    return str_among(extension, ".o .obj .a .so .rlib " DEVICE_EXTENSIONS) || access(path, X_OK) == 0;
}

static bool is_made_of(const char *path, Bytes content, const PinnedSource *source)
{
    const char *stem = path_stem(source->path);
    const bool is_device_file = str_among(path_extension(path), DEVICE_EXTENSIONS);
    // Its names may be compressed.
    if (is_device_file && str_starts(path_name(path), str_concat(stem, ".")))
        return true;
    if (!is_device_file && !fatbin_hashes(content).count)
        return false;
    // The symbol table names nvcc's temporary file, until it is stripped.
    const bool names_source =
        bytes_contain(content, "tmpxft_") && bytes_contain(content, str_format("_%s.cudafe1.cpp", stem));
    if (source->is_known && !names_source)
        return false;
    EACH (function, source->functions) {
        // Any source may instantiate a template.
        const bool is_telling = names_source || !is_template_kernel(*function);
        if (is_telling && bytes_contain(content, *function))
            return true;
    }
    return names_source && !source->functions.count;
}

// NULL if there is none.
static const PinnedSource *source_of(const char *path, PinnedSources sources, int64_t since)
{
    Bytes content = {0};
    EACH (source, sources) {
        if (!is_worth_reading(path, source) || str_equal(path, source->path))
            continue;
        const FileInfo info = file_info(path);
        if (!content.data && (!info.is_regular || info.changed < since || !file_read(path, &content)))
            return NULL;
        if (is_made_of(path, content, source))
            return source;
    }
    return NULL;
}

PlainOutputs plain_outputs(PinnedSources sources, StrList folders, int64_t since)
{
    PlainOutputs outputs = {0};
    EACH (folder, folders) {
        const bool holds_pins = str_ends(*folder, PINS_ENDING);
        const StrList names = sources.count && !holds_pins ? folder_names(*folder) : (StrList){0};
        EACH (name, names) {
            const char *path = path_join(*folder, *name);
            ArenaMark *mark = arena_mark();
            const PinnedSource *source = source_of(path, sources, since);
            arena_release(mark);
            if (source)
                PUSH(&outputs, {path, source});
        }
    }
    return outputs;
}
