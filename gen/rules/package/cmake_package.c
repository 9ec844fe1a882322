// The CMake package. It finds the prefix from its own place, and takes the toolkit of the project that uses
// it.
#include "rules/package/consumer.h"

#include "base/path.h"
#include "base/shell.h"
#include "base/template.h"

#include <string.h>

// For properties that take generator expressions.
static const char *as_plain_text(const char *text)
{
    Buffer plain = {0};
    for (const char *c = text; *c; c++) {
        if (*c == '>')
            buffer_add(&plain, "$<ANGLE-R>");
        else if (*c == '$' && c[1] == '<')
            buffer_add(&plain, "$<1:$>");
        else
            buffer_add_char(&plain, *c);
    }
    return buffer_text(&plain);
}

static void add_property(Buffer *text, const char *target, const char *property, const char *values)
{
    if (*values)
        buffer_format(text, "    set_property(TARGET %s PROPERTY %s %s)\n", target, property, values);
}

static void add_options(StrList *options, const char *language, StrList flags)
{
    if (flags.count)
        ADD(options,
            str_format("$<$<COMPILE_LANGUAGE:%s>:SHELL:%s>", language, as_plain_text(shell_join(flags))));
}

// CUDA::toolkit brings the folder of libraries, also onto the run path, so it serves only where it must.
static void add_toolkit_library(StrList *items, LinkGroup group)
{
    const char *name = group.toolkit_name;
    const char *option = str_concat("-l", name);
    if (link_mode_is_plain(group.mode) && str_equal(name, str_identifier(name)))
        ADD(items, str_format("$<IF:$<TARGET_EXISTS:CUDA::%s>,CUDA::%s,%s>", name, name, option),
            str_format("$<$<NOT:$<TARGET_EXISTS:CUDA::%s>>:CUDA::toolkit>", name));
    else
        ADD(items, as_plain_text(link_word(group.mode, shell_quote(option))), "CUDA::toolkit");
}

// CMake takes an item that starts with "-" as part of a command line, and any other as a library.
static const char *as_flags(StrList words)
{
    const char *line = shell_join(words);
    const char *quoted = str_after(line, "'-");
    return quoted ? str_concat("-'", quoted) : line;
}

static void add_link_items(StrList *items, LinkGroup group)
{
    const char *first = group.words.items[0];
    const bool is_path = group.words.count == 1 && *first != '-';
    if (!link_mode_is_plain(group.mode))
        ADD(items, as_plain_text(link_word(group.mode, shell_quote(first))));
    else if (!is_path)
        ADD(items, as_plain_text(as_flags(group.words)));
    // Also after that word, in which CMake sees neither a dependency nor an input of its device link.
    if (is_path)
        ADD(items, first);
}

static StrList link_items(const Resolved *resolved, const Consumer *consumer)
{
    StrList items = {0};
    if (consumer->is_whole)
        add_link_items(&items, (LinkGroup){LIST(consumer->file), .mode = {.whole_archive = true}});
    EACH (group, consumer->libraries) {
        if (group->toolkit_name)
            add_toolkit_library(&items, *group);
        else
            add_link_items(&items, *group);
    }
    EACH (import, consumer->imports) {
        const char *name = (*import)->name;
        list_add_unique(
            &items, list_has(consumer->public_imports, name) ? name : str_format("$<LINK_ONLY:%s>", name));
    }
    // The library itself does not tell the linker where those of the toolkit are.
    if (resolved->project->install.no_absolute_rpath && consumer->target->type == TARGET_SHARED)
        ADD(&items, "CUDA::toolkit");
    return items;
}

// The description may name the toolkit's folders too, as those of a Makefile do.
static StrList outside_toolkit(StrList folders, StrList toolkits)
{
    StrList outside = {0};
    EACH (folder, folders) {
        bool is_toolkits = false;
        EACH (own, toolkits)
            if (**folder == '/' && !folder_is_systems(*own) && !str_equal(*own, "/usr/include") &&
                path_below(path_real(*folder), *own))
                is_toolkits = true;
        if (!is_toolkits && !folder_holds_stubs(*folder))
            ADD(&outside, *folder);
    }
    return outside;
}

// CMake drops a definition with a # or with parameters, and nvcc would split one at a comma.
static bool must_be_option(const char *define)
{
    return strpbrk(define, "#,") || define[strcspn(define, "=(")] == '(';
}

static void add_definitions(Buffer *text, const char *name, const Consumer *consumer)
{
    StrList defines = {0};
    StrList c_flags = list_copy(consumer->c_flags);
    StrList cxx_flags = list_copy(consumer->cxx_flags);
    StrList nvcc_flags = list_copy(consumer->nvcc_flags);
    EACH (define, consumer->defines) {
        const char *flag = str_concat("-D", *define);
        if (must_be_option(*define)) {
            ADD(&c_flags, flag);
            ADD(&cxx_flags, flag);
            ADD(&nvcc_flags, str_replace(flag, ",", "\\,"));
        } else {
            ADD(&defines, as_plain_text(*define));
        }
    }
    StrList options = {0};
    add_options(&options, "C", c_flags);
    add_options(&options, "CXX", cxx_flags);
    add_options(&options, "CUDA", nvcc_flags);
    add_property(text, name, "INTERFACE_COMPILE_DEFINITIONS", cmake_list(defines));
    add_property(text, name, "INTERFACE_COMPILE_OPTIONS", cmake_list(options));
}

// Each only where its language is enabled. nvcc knows no standard after C++20.
static void add_standard(Buffer *text, const char *name, const char *std)
{
    if (!std || !str_matches(std, "^(c|gnu)\\+\\+[0-2][0-9]$"))
        return;
    const char *year = strrchr(std, '+') + 1;
    const bool is_late = strcmp(year, "20") >= 0;
    const char *cxx =
        str_format("\"$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_%s>\"", str_replace(year, "03", "98"));
    const char *cuda = str_format("\"$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_%s>\"", year);
    add_property(text, name, "INTERFACE_COMPILE_FEATURES",
                 list_join(LIST(cxx, is_late ? "${cuda_20_feature}" : cuda), " "));
    if (is_late)
        buffer_format(
            text, "    set_property(TARGET %s APPEND PROPERTY INTERFACE_COMPILE_OPTIONS ${cuda_20_option})\n",
            name);
}

static void add_interface(Buffer *text, const char *name, const Resolved *resolved, const Consumer *consumer)
{
    const Toolchain *toolchain = resolved->toolchain;
    const StrList includes = outside_toolkit(consumer->includes, toolchain->include_folders);
    add_property(text, name, "INTERFACE_INCLUDE_DIRECTORIES",
                 str_concat(cmake_list(includes), " ${toolkit_includes}"));
    add_definitions(text, name, consumer);
    add_standard(text, name, consumer->std);
    add_property(text, name, "INTERFACE_LINK_DIRECTORIES",
                 cmake_list(outside_toolkit(consumer->lib_dirs, toolchain->lib_folders)));
    add_property(text, name, "INTERFACE_LINK_OPTIONS", "${search}");
    add_property(text, name, "INTERFACE_LINK_LIBRARIES", cmake_list(link_items(resolved, consumer)));
}

static void add_target(Buffer *text, const Resolved *resolved, const Consumer *consumer)
{
    const Target *target = consumer->target;
    const char *name = str_format("%s::%s", target->part->name, target->name);
    const char *type = target->type == TARGET_SHARED ? "SHARED" : "STATIC";
    buffer_format(text, "\n  if(NOT TARGET %s)\n", name);
    if (target->type == TARGET_EXECUTABLE)
        buffer_format(text, "    add_executable(%s IMPORTED)\n", name);
    else
        buffer_format(text, "    add_library(%s %s IMPORTED)\n", name,
                      consumer->is_whole ? "INTERFACE" : type);
    if (!consumer->is_whole)
        add_property(text, name, "IMPORTED_LOCATION", cmake_quote(consumer->file));
    if (target->type == TARGET_SHARED)
        add_property(text, name, "IMPORTED_SONAME", cmake_quote(target_soname(target)));
    if (target->type != TARGET_EXECUTABLE)
        add_interface(text, name, resolved, consumer);
    buffer_add(text, "  endif()\n");
}

const char *cmake_config_text(const Resolved *resolved, Consumers targets, const char *folder)
{
    const char *name = resolved->project->parts.items[0]->name;
    const char *cuda = resolved->toolchain->version;
    Buffer text = {0};
    StrList components = {0};
    EACH (consumer, targets) {
        add_target(&text, resolved, consumer);
        ADD(&components, consumer->target->name);
    }
    return template_fill(template_package_cmake,
                         LIST("name", name, "identifier", str_identifier(name), "cuda", cuda, "major",
                              str_copy(cuda, strcspn(cuda, ".")), "dependencies",
                              cmake_dependencies_text(resolved->layout, targets), "components",
                              list_join(components, " "), "up", way_to_prefix(folder), "libdir",
                              install_libdir(&resolved->project->install), "targets", buffer_text(&text)));
}

const char *cmake_version_text(const char *version)
{
    return template_fill(template_package_version,
                         LIST("version", version, "major", str_copy(version, strcspn(version, "."))));
}
