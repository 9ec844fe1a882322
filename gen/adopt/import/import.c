#include "adopt/import/import.h"

#include "adopt/import/flags.h"
#include "adopt/import/imported.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "model/project/sources.h"

#include <string.h>

#define IMPLIED_LIBS "cudadevrt cudart_static rt pthread dl stdc++ m"

typedef struct {
    Imported *imported;
    Map objects, products, device_links; // by output
    StrList object_paths;
} Importer;

static void add_flags(ImportedFlags *flags, ImportedFlags more, Language language)
{
    EACH (flag, more) {
        if (language == LANGUAGE_C && str_equal(flag->key, "std"))
            continue;
        if (language == LANGUAGE_C && str_equal(flag->key, "cxx_flags"))
            PUSH(flags, {"c_flags", flag->words});
        else
            PUSH(flags, *flag);
    }
}

static void note_compiler(Imported *imported, const Call *call)
{
    const char *program = call->argv.items[0];
    if (str_among(program, "gcc cc g++ c++"))
        return;
    if (call->kind == CALL_CC)
        imported->cc = import_program(imported, program);
    else if (call->kind == CALL_CXX)
        imported->cxx = import_program(imported, program);
}

// NULL if `input` is no source, or was only a probe that the build has removed again.
static ImportedSource *read_source(const Importer *importer, const Call *call, const CallFlags *flags,
                                   const char *input)
{
    Imported *imported = importer->imported;
    ImportedSource *source = NEW(ImportedSource);
    *source = (ImportedSource){import_path(imported, input),
                               .language = invocation_language(&flags->invocation, input)};
    if (source->language == LANGUAGE_C && call->kind == CALL_CXX &&
        !nvcc_args_find(flags->invocation.args, NVCC_LANGUAGE))
        source->language = LANGUAGE_CXX;
    if (!source->language || !file_info(input).is_regular)
        return NULL;
    const bool is_device = source->language == LANGUAGE_CUDA || source->language == LANGUAGE_PTX;
    add_flags(&source->flags, flags->any, source->language);
    add_flags(&source->flags, source->language == LANGUAGE_C ? flags->c : flags->not_c, source->language);
    add_flags(&source->flags, is_device ? flags->cuda : flags->host, source->language);
    static const char *const language_names[] = {
        [LANGUAGE_CUDA] = "cuda", [LANGUAGE_CXX] = "c++", [LANGUAGE_C] = "c", [LANGUAGE_PTX] = "cuda"};
    if (source->language != source_language(input))
        PUSH(&source->flags, {"language", LIST(language_names[source->language])});
    note_compiler(imported, call);
    return source;
}

// A product that is made again starts afresh, unless it is an archive that grows.
static ImportedProduct *product_for(Importer *importer, const char *output, TargetType type)
{
    ImportedProduct *product = map_get(&importer->products, output);
    if (!product) {
        product = NEW(ImportedProduct);
        map_put(&importer->products, output, product);
        PUSH(&importer->imported->products, product);
    }
    if (product->type != TARGET_STATIC)
        *product = (ImportedProduct){.output = output, .type = type};
    return product;
}

static void add_source(ImportedProduct *product, ImportedSource *source)
{
    if (list_has(source->users, product->output))
        return;
    ADD(&source->users, product->output);
    PUSH(&product->sources, source);
}

// One that cuninja does not add by itself.
static bool is_prebuilt_input(const char *path)
{
    const bool is_runtime =
        str_starts(path_name(path), "libcudart") || str_starts(path_name(path), "libcudadevrt");
    const bool is_text = source_language(path) || source_is_header(path);
    return lib_is_path(path) && !is_runtime && !is_text;
}

static bool has_link_flag(const ImportedProduct *product, const char *word)
{
    EACH (flag, product->flags)
        if (str_equal(flag->key, "link_flags") && list_has(flag->words, word))
            return true;
    return false;
}

static void add_built(ImportedProduct *product, const ImportedProduct *built, LinkMode mode)
{
    // To link an archive whole is to link its objects.
    if (built->type == TARGET_STATIC && mode.whole_archive && built != product) {
        EACH (source, built->sources)
            add_source(product, *source);
        EACH (flag, built->flags)
            PUSH(&product->flags, *flag);
        return;
    }
    list_add_unique(&product->deps, built->output);
    // "link_flags" come before all shared "deps", so one that must stay keeps the others too.
    if (built->type != TARGET_SHARED || mode.as_needed == SWITCH_UNSET ||
        has_link_flag(product, "-Wl,--no-as-needed"))
        return;
    const char *flag = mode.as_needed == SWITCH_ON ? "-Wl,--as-needed" : "-Wl,--no-as-needed";
    if (!has_link_flag(product, flag))
        PUSH(&product->flags, {"link_flags", LIST(flag)});
}

// Also through a link, such as libNAME.so.
static const ImportedProduct *built_file(const Importer *importer, const char *input)
{
    const Imported *imported = importer->imported;
    const ImportedProduct *built = map_get(&importer->products, import_path(imported, input));
    if (built || !file_link_target(input))
        return built;
    EACH (each, imported->products)
        if (str_equal(path_real(path_join(imported->root, (*each)->output)), path_real(input)))
            return *each;
    return NULL;
}

static void add_file(const Importer *importer, ImportedProduct *product, const char *input, LinkMode mode)
{
    const char *path = import_path(importer->imported, input);
    ImportedSource *source = map_get(&importer->objects, path);
    const ImportedProduct *built = built_file(importer, input);
    if (source)
        add_source(product, source);
    else if (map_get(&importer->device_links, path))
        product->device_link = product->type == TARGET_STATIC;
    else if (built)
        add_built(product, built, mode);
    else if (str_starts(path_name(path), "libcudart.so"))
        PUSH(&product->flags, {"cudart", LIST("shared")});
    else if (is_prebuilt_input(path))
        PUSH(&product->flags, {"libs", link_mode_enclose(mode, path)});
    else if (!source_is_header(path) && !str_starts(path_name(path), "libcuda"))
        ADD(&importer->imported->lost, str_format("%s, an input of %s", path, product->output));
}

// -lname may well mean a library of this very build. As for the linker, a shared one comes first.
static const ImportedProduct *built_library(const Importer *importer, const char *name, LinkMode mode)
{
    const ImportedProduct *found = NULL;
    EACH (each, importer->imported->products) {
        const ImportedProduct *other = *each;
        const char *file = path_name(other->output);
        const bool is_named =
            str_starts(file, str_format("lib%s.", name)) || str_equal(file, str_after(name, ":"));
        if (!is_named)
            continue;
        if (other->type == TARGET_SHARED && !mode.only_static)
            found = other;
        if (other->type == TARGET_STATIC && (!found || found->type == TARGET_STATIC))
            found = other;
    }
    return found;
}

static void add_library(const Importer *importer, ImportedProduct *product, const char *name, LinkMode mode)
{
    const ImportedProduct *built = built_library(importer, name, mode);
    const bool is_implied = str_among(name, IMPLIED_LIBS) && !mode.only_static && !mode.whole_archive;
    if (built)
        add_built(product, built, mode);
    else if (str_equal(name, "cudart"))
        PUSH(&product->flags, {"cudart", LIST("shared")});
    else if (!is_implied)
        PUSH(&product->flags, {"libs", link_mode_enclose(mode, name)});
}

static void add_libraries(const Importer *importer, ImportedProduct *product, const CallFlags *flags)
{
    EACH (flag, flags->link)
        PUSH(&product->flags, *flag);
    EACH (item, flags->line.items)
        if (item->kind == LINK_LIBRARY)
            add_library(importer, product, item->words.items[0], item->mode);
}

static TargetType target_type(const Invocation *invocation)
{
    switch (invocation->mode) {
    case NVCC_PTX:
        return TARGET_PTX;
    case NVCC_CUBIN:
        return TARGET_CUBIN;
    case NVCC_FATBIN:
        return TARGET_FATBIN;
    case NVCC_OPTIXIR:
        return TARGET_OPTIXIR;
    case NVCC_ARCHIVE:
        return TARGET_STATIC;
    default:
        if (nvcc_args_find(invocation->args, NVCC_SHARED))
            return TARGET_SHARED;
        return TARGET_EXECUTABLE;
    }
}

static void import_link(Importer *importer, const Call *call, const CallFlags *flags, const char *output)
{
    const Invocation *invocation = &flags->invocation;
    ImportedProduct *product = product_for(importer, output, target_type(invocation));
    product->folder = call->folder;
    EACH (item, flags->line.items) {
        if (item->kind == LINK_FLAG)
            PUSH(&product->flags, {"link_flags", item->words});
        if (item->kind != LINK_FILE)
            continue;
        const char *input = item->words.items[0];
        ImportedSource *source = read_source(importer, call, flags, input);
        const CallFlags *device_link =
            map_get(&importer->device_links, import_path(importer->imported, input));
        if (source)
            add_source(product, source);
        else
            add_file(importer, product, input, item->mode);
        if (device_link)
            add_libraries(importer, product, device_link);
    }
    add_libraries(importer, product, flags);
}

static void import_compiler_call(Importer *importer, const Call *call)
{
    CallFlags *flags = NEW(CallFlags);
    if (!call_flags(importer->imported, call, flags))
        return;
    const Invocation *invocation = &flags->invocation;
    EACH (input, invocation->inputs) {
        const char *output = import_path(importer->imported, invocation_output(invocation, *input));
        if (str_starts(output, "/dev/") || str_equal(*input, "-"))
            return;
        if (invocation->mode == NVCC_DEVICE_LINK) {
            map_put(&importer->device_links, output, flags);
            return;
        }
        if (invocation_links(invocation)) {
            import_link(importer, call, flags, output);
            return;
        }
        ImportedSource *source = read_source(importer, call, flags, *input);
        if (source && invocation_product(invocation) != PRODUCT_OBJECT) {
            add_source(product_for(importer, output, target_type(invocation)), source);
        } else if (source) {
            map_put(&importer->objects, output, source);
            ADD(&importer->object_paths, output);
        } else if (file_exists(*input) && !source_is_header(*input)) {
            ADD(&importer->imported->lost, str_format("%s, whose language cuninja does not compile",
                                                      import_path(importer->imported, *input)));
        }
    }
}

static void import_archiver_call(Importer *importer, const Call *call)
{
    StrList files = {0};
    for (size_t i = 2; i < call->argv.count; i++)
        if (*call->argv.items[i] != '-')
            ADD(&files, call->argv.items[i]);
    if (files.count < 2 || !strpbrk(call->argv.items[1], "rqc"))
        return;
    ImportedProduct *product =
        product_for(importer, import_path(importer->imported, files.items[0]), TARGET_STATIC);
    for (size_t i = 1; i < files.count; i++)
        add_file(importer, product, files.items[i], (LinkMode){0});
}

// CMake and Meson try the compilers in these folders, and autoconf on this file.
static bool is_probe(const Call *call)
{
    static const char places[] = "(^|/)(CMakeFiles/([0-9][^/]*|CMakeScratch|CMakeTmp|_CMakeLTOTest[^/"
                                 "]*|Find[A-Za-z]+)|meson-private)(/|$)";
    if (str_matches(call->folder, places))
        return true;
    EACH (word, call->argv)
        if (str_matches(*word, places) || str_equal(path_stem(*word), "conftest") ||
            (call->kind == CALL_OTHER_TOOL && call->argv.count == 2 &&
             str_among(*word, "-v -V --version --help")))
            return true;
    return false;
}

Imported import_calls(Calls calls, const char *root)
{
    Imported imported = {.root = root};
    Importer importer = {.imported = &imported};
    EACH (call, calls) {
        if (is_probe(call))
            continue;
        FOLDER_VISIT(visit, call->folder);
        if (!visit.is_inside || call->kind == CALL_OTHER_TOOL)
            ADD(&imported.lost, str_concat("the call ", shell_join(call->argv)));
        else if (call->kind == CALL_AR)
            import_archiver_call(&importer, call);
        else
            import_compiler_call(&importer, call);
    }
    EACH (path, importer.object_paths) {
        ImportedSource *source = map_get(&importer.objects, *path);
        if (source->users.count)
            continue;
        ImportedProduct *unused = map_get(&importer.products, "objects");
        if (!unused)
            unused = product_for(&importer, "objects", TARGET_OBJECTS);
        add_source(unused, source);
    }
    // A probe's program has lost its source by now.
    const Imported all = imported;
    memset(&imported.products, 0, sizeof imported.products);
    EACH (product, all.products)
        if ((*product)->sources.count || (*product)->deps.count)
            PUSH(&imported.products, *product);
    settle_loading(&imported);
    if (calls.count)
        note_generated_inputs(&imported, calls.items[0].build_start);
    return imported;
}
