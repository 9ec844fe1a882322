// The pkg-config file and the CMake package. Both find the prefix from their own place.
#include "rules/package/consumer.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/template.h"

#include <string.h>

// Naming the compiler's own folder would break its #include_next.
static StrList toolkit_includes(const Toolchain *toolchain)
{
    StrList folders = {0};
    EACH (folder, toolchain->include_folders)
        if (file_exists(*folder) && !str_equal(path_real(*folder), "/usr/include"))
            list_add_unique(&folders, path_real(*folder));
    return folders;
}

static void add_prefixed(StrList *words, const char *prefix, StrList values)
{
    EACH (value, values)
        ADD(words, str_concat(prefix, *value));
}

static const char *pkg_config_words(StrList words)
{
    Buffer text = {0};
    EACH (word, words) {
        if (text.size)
            buffer_add_char(&text, ' ');
        // The backslash also keeps "${" from being a variable.
        buffer_add_escaped(&text, *word, " \t\"'\\#{", '\\');
    }
    return str_replace(buffer_text(&text), PREFIX_MARK, "${prefix}");
}

// pkg-config moves a path past the flags around it, but keeps the order of -l.
static const char *as_option(const char *word)
{
    const char *name = str_after(word, PREFIX_MARK "/lib/");
    if (!name)
        return word;
    if (str_starts(name, "lib") && str_among(path_extension(name), ".a .so"))
        return str_concat("-l", str_after(path_stem(name), "lib"));
    return str_concat("-l:", name);
}

// CMake and pkg-config drop a flag that they have seen, so a library and its mode go into one word.
static const char *with_mode(LinkMode mode, const char *library)
{
    if (link_mode_is_plain(mode))
        return library;
    return str_format("%s,%s,--pop-state", link_mode_enclose(mode, library).items[0], library);
}

// The flag would also override a consumer's own later standard, so one that compilers default to is left out.
static bool needs_std_flag(const char *std)
{
    return std && str_matches(std, "^(c|gnu)\\+\\+[2-8][0-9a-z]$");
}

static bool has_shared_namesake(const Resolved *resolved, const Consumer *library)
{
    const char *namesake = path_with_extension(path_name(library->link_name), ".so");
    EACH (other, resolved->targets)
        if (other->target->type == TARGET_SHARED &&
            str_equal(path_name(consumer_of(other).link_name), namesake))
            return true;
    return false;
}

const char *pkg_config_text(const Resolved *resolved, const Consumer *library)
{
    const Toolchain *toolchain = resolved->toolchain;
    const Part *project = library->target->part;
    StrList cflags = {0};
    add_prefixed(&cflags, "-I", library->includes);
    add_prefixed(&cflags, "-I", toolkit_includes(toolchain));
    add_prefixed(&cflags, "-D", library->defines);
    if (needs_std_flag(library->std))
        ADD(&cflags, str_concat("-std=", library->std));
    list_extend(&cflags, library->cxx_flags);

    StrList folders = LIST(PREFIX_MARK "/lib");
    list_extend(&folders, library->lib_dirs);
    list_extend(&folders, toolchain->lib_folders);
    StrList libs = {0};
    add_prefixed(&libs, "-L", folders);
    add_prefixed(&libs, "-L", toolchain->stub_folders);
    EACH (folder, folders)
        if (!folder_holds_stubs(*folder))
            ADD(&libs, str_concat("-Wl,-rpath,", *folder));
    // A static library may have a shared one of the same name beside it.
    const char *plain = as_option(str_concat(PREFIX_MARK "/", library->link_name));
    const char *own = plain;
    if (library->target->type == TARGET_STATIC)
        own = str_concat("-l:", path_name(library->link_name));
    ADD(&libs, with_mode((LinkMode){.whole_archive = library->is_whole}, own));
    // nvlink finds relocatable code by this form alone.
    if (!str_equal(own, plain) && !has_shared_namesake(resolved, library))
        ADD(&libs, plain);
    EACH (group, library->libraries)
        EACH (word, group->words)
            ADD(&libs, with_mode(group->mode, as_option(*word)));
    return template_fill(template_package_pc,
                         LIST("name", library->target->name, "project", project->name, "version",
                              str_or(project->version, "0"), "std", str_or(library->std, ""), "cflags",
                              pkg_config_words(cflags), "libs", pkg_config_words(libs)));
}

// One argument, and one item of a list.
static const char *cmake_quote(const char *text)
{
    Buffer quoted = {0};
    buffer_add_escaped(&quoted, text, "\\\"$;", '\\');
    return str_format("\"%s\"", str_replace(buffer_text(&quoted), PREFIX_MARK, "${_prefix}"));
}

static const char *cmake_list(StrList items)
{
    StrList quoted = {0};
    EACH (item, items)
        ADD(&quoted, cmake_quote(*item));
    return list_join(quoted, " ");
}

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
        buffer_format(text, "  set_property(TARGET %s PROPERTY %s %s)\n", target, property, values);
}

static void add_options(StrList *options, const char *language, StrList flags)
{
    if (flags.count)
        ADD(options,
            str_format("$<$<COMPILE_LANGUAGE:%s>:SHELL:%s>", language, as_plain_text(shell_join(flags))));
}

// CMake takes an item that starts with "-" as part of a command line, and any other as a path.
static void add_link_items(StrList *items, LinkGroup group)
{
    const char *first = group.words.items[0];
    const bool is_path = group.words.count == 1 && *first != '-';
    if (!link_mode_is_plain(group.mode))
        ADD(items, as_plain_text(with_mode(group.mode, shell_quote(first))));
    else if (!is_path)
        ADD(items, as_plain_text(shell_join(group.words)));
    // Also after that word, in which CMake sees neither a dependency nor an input of its device link.
    if (is_path)
        ADD(items, first);
}

static StrList link_items(const Consumer *consumer)
{
    StrList items = {0};
    if (consumer->is_whole)
        add_link_items(
            &items, (LinkGroup){LIST(str_concat(PREFIX_MARK "/", consumer->file)), {.whole_archive = true}});
    EACH (group, consumer->libraries)
        add_link_items(&items, *group);
    return items;
}

static void add_interface(Buffer *text, const char *name, const Consumer *consumer)
{
    StrList defines = {0};
    EACH (define, consumer->defines)
        ADD(&defines, as_plain_text(*define));
    StrList options = {0};
    add_options(&options, "C", consumer->c_flags);
    add_options(&options, "CXX", consumer->cxx_flags);
    add_options(&options, "CUDA", consumer->nvcc_flags);
    add_property(text, name, "INTERFACE_INCLUDE_DIRECTORIES",
                 str_concat(cmake_list(consumer->includes), " ${_cuda_includes}"));
    add_property(text, name, "INTERFACE_COMPILE_DEFINITIONS", cmake_list(defines));
    add_property(text, name, "INTERFACE_COMPILE_OPTIONS", cmake_list(options));
    if (consumer->std && str_matches(consumer->std, "^c\\+\\+[0-9][0-9]$"))
        add_property(text, name, "INTERFACE_COMPILE_FEATURES",
                     str_concat("cxx_std_", str_after(consumer->std, "c++")));
    add_property(text, name, "INTERFACE_LINK_DIRECTORIES",
                 str_concat(cmake_list(consumer->lib_dirs), " ${_cuda_libraries}"));
    // CMake puts link directories on the run path, where the driver's stub must never be.
    add_property(text, name, "INTERFACE_LINK_OPTIONS", "${_cuda_stubs}");
    StrList items = link_items(consumer);
    // For a project that links as C.
    if (consumer->target->type == TARGET_STATIC)
        ADD(&items, "-lstdc++", "-lm");
    add_property(text, name, "INTERFACE_LINK_LIBRARIES", cmake_list(items));
}

static void add_target(Buffer *text, const Consumer *consumer)
{
    const Target *target = consumer->target;
    const char *name = str_format("%s::%s", target->part->name, target->name);
    const char *type = target->type == TARGET_SHARED ? "SHARED" : "STATIC";
    buffer_format(text, "\nif(NOT TARGET %s)\n", name);
    if (target->type == TARGET_EXECUTABLE)
        buffer_format(text, "  add_executable(%s IMPORTED)\n", name);
    else
        buffer_format(text, "  add_library(%s %s IMPORTED)\n", name, consumer->is_whole ? "INTERFACE" : type);
    if (!consumer->is_whole)
        add_property(text, name, "IMPORTED_LOCATION",
                     cmake_quote(str_concat(PREFIX_MARK "/", consumer->file)));
    if (target->type == TARGET_SHARED)
        add_property(text, name, "IMPORTED_SONAME", cmake_quote(target_soname(target)));
    if (target->type != TARGET_EXECUTABLE)
        add_interface(text, name, consumer);
    buffer_add(text, "endif()\n");
}

const char *cmake_config_text(const Resolved *resolved, Consumers targets)
{
    const Toolchain *toolchain = resolved->toolchain;
    Buffer text = {0};
    EACH (consumer, targets)
        add_target(&text, consumer);
    StrList stubs = {0};
    add_prefixed(&stubs, "-L", toolchain->stub_folders);
    return template_fill(template_package_cmake,
                         LIST("includes", cmake_list(toolkit_includes(toolchain)), "libraries",
                              cmake_list(toolchain->lib_folders), "stubs", cmake_list(stubs), "nvcc",
                              cmake_quote(toolchain->programs[PROGRAM_NVCC]), "targets", buffer_text(&text)));
}

const char *cmake_version_text(const char *version)
{
    return template_fill(template_package_version,
                         LIST("version", version, "major", str_copy(version, strcspn(version, "."))));
}
