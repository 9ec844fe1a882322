// The pkg-config file. It finds the prefix from its own place.
#include "rules/package/consumer.h"

#include "base/file.h"
#include "base/path.h"
#include "base/template.h"

#include <string.h>

// They start a path below the toolkit's folders, which a consumer can replace with its own.
#define CUDA_INCLUDEDIR_MARK "\003"
#define CUDA_LIBDIR_MARK "\004"

// Naming the compiler's own folder would break its #include_next.
static StrList toolkit_includes(const Toolchain *toolchain)
{
    StrList folders = {0};
    EACH (folder, toolchain->include_folders)
        if (file_exists(*folder) && !str_equal(path_real(*folder), "/usr/include"))
            list_add_unique(&folders, path_real(*folder));
    return folders;
}

// Those that lie in the first of `toolkits` start with the mark.
static StrList marked_folders(StrList folders, StrList toolkits, const char *mark)
{
    StrList marked = {0};
    EACH (folder, folders) {
        const char *rest = NULL;
        if (toolkits.count && **folder == '/' && !folder_is_systems(toolkits.items[0]))
            rest = path_below(path_real(*folder), toolkits.items[0]);
        ADD(&marked, rest ? path_join(mark, rest) : *folder);
    }
    return marked;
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
    const char *line = str_replace(buffer_text(&text), PREFIX_MARK, "${prefix}");
    line = str_replace(line, LIBDIR_MARK, "${libdir}");
    line = str_replace(line, CUDA_INCLUDEDIR_MARK, "${cuda_includedir}");
    return str_replace(line, CUDA_LIBDIR_MARK, "${cuda_libdir}");
}

static const char *first_word(StrList words)
{
    return words.count ? pkg_config_words(LIST(words.items[0])) : "";
}

static bool has_plain_name(const char *file)
{
    return str_starts(file, "lib") && str_among(path_extension(file), ".a .so");
}

// pkg-config and CMake move a path past the flags around it, but keep the order of -l.
static const char *as_option(const char *word)
{
    const char *name = str_after(word, LIBDIR_MARK "/");
    if (!name)
        return word;
    if (has_plain_name(name))
        return str_concat("-l", str_after(path_stem(name), "lib"));
    return str_concat("-l:", name);
}

// The flag would also override a consumer's own later standard, so one that compilers default to is left out.
static bool needs_std_flag(const char *std)
{
    return std && str_matches(std, "^(c|gnu)\\+\\+[2-8][0-9a-z]$");
}

// One may also be left from an earlier install.
static bool has_shared_namesake(const Resolved *resolved, const char *archive)
{
    const InstallOptions *install = &resolved->project->install;
    const char *namesake = path_with_extension(archive, ".so");
    EACH (other, resolved->project->targets)
        if ((*other)->type == TARGET_SHARED && str_equal(target_link_name(*other), namesake))
            return true;
    return install->destination &&
           file_exists(path_join(path_join(install->destination, install_libdir(install)), namesake));
}

const char *pkg_config_alias(const Resolved *resolved, const Target *target)
{
    const char *file = target_link_name(target);
    if (target->type != TARGET_STATIC || (has_plain_name(file) && !has_shared_namesake(resolved, file)))
        return NULL;
    return str_format("lib%s-static.a", target->name);
}

// pkgconf joins neighbouring -Wl flags, and then does not escape their spaces. So this is one word.
static const char *run_path_flag(const InstallOptions *install, StrList others)
{
    if (install->no_absolute_rpath && !others.count)
        return NULL;
    StrList folders = {0};
    // A relative PKG_CONFIG_PATH makes the first relative, but for the slash. The second serves then.
    if (!install->no_absolute_rpath)
        ADD(&folders, "/" LIBDIR_MARK);
    if (!install->no_absolute_rpath && install->prefix && str_equal(install->prefix, install->destination))
        ADD(&folders, path_join(install->prefix, install_libdir(install)));
    list_extend(&folders, others);
    const char *option = install->no_absolute_rpath ? "-rpath-link" : "-rpath";
    const char *path = list_join(folders, ":");
    if (strchr(path, ','))
        return str_format("--for-linker=%s=%s", option, path);
    return str_format("-Wl,%s,%s", option, path);
}

static void add_library_folders(const Resolved *resolved, const Consumer *library, StrList *libs)
{
    StrList folders = list_copy(library->lib_dirs);
    list_extend(&folders, resolved->toolchain->lib_folders);
    list_extend(&folders, resolved->toolchain->stub_folders);
    StrList loaded = {0};
    EACH (folder, folders)
        if (!folder_holds_stubs(*folder) && !folder_is_systems(*folder))
            list_add_unique(&loaded, *folder);
    loaded = marked_folders(loaded, resolved->toolchain->lib_folders, CUDA_LIBDIR_MARK);
    folders = marked_folders(folders, resolved->toolchain->lib_folders, CUDA_LIBDIR_MARK);
    ADD(libs, run_path_flag(&resolved->project->install, loaded), "-L" LIBDIR_MARK);
    EACH (folder, folders)
        ADD(libs, str_concat("-L", *folder));
}

static StrList link_words(const Resolved *resolved, const Consumer *library)
{
    const Target *target = library->target;
    const char *own = str_or(pkg_config_alias(resolved, target), target_link_name(target));
    StrList libs = {0};
    add_library_folders(resolved, library, &libs);
    // By its path, since CMake drops the -L of such a flag. nvlink needs the -l all the same.
    if (library->is_whole)
        ADD(&libs, link_word((LinkMode){.whole_archive = true}, library->file));
    ADD(&libs, as_option(str_concat(LIBDIR_MARK "/", own)));
    EACH (group, library->libraries)
        EACH (word, group->words)
            ADD(&libs, link_mode_is_plain(group->mode) ? as_option(*word) : link_word(group->mode, *word));
    return libs;
}

const char *pkg_config_text(const Resolved *resolved, const Consumer *library, Language language)
{
    const Part *project = library->target->part;
    const char *libdir = install_libdir(&resolved->project->install);
    StrList includes = list_copy(library->includes);
    const StrList toolkit = toolkit_includes(resolved->toolchain);
    list_extend(&includes, toolkit);
    includes = marked_folders(includes, toolkit, CUDA_INCLUDEDIR_MARK);
    StrList cflags = {0};
    EACH (folder, includes)
        ADD(&cflags, str_concat("-I", *folder));
    EACH (define, library->defines)
        ADD(&cflags, str_concat("-D", *define));
    if (language == LANGUAGE_CXX && needs_std_flag(library->std))
        ADD(&cflags, str_concat("-std=", library->std));
    list_extend(&cflags, language == LANGUAGE_CXX ? library->cxx_flags : library->c_flags);
    return template_fill(template_package_pc,
                         LIST("name", library->target->name, "project", project->name, "version",
                              str_or(project->version, "0"), "std", str_or(library->std, ""), "up",
                              way_to_prefix(path_join(libdir, "pkgconfig")), "libdir",
                              pkg_config_words(LIST(libdir)), "cuda_includedir", first_word(toolkit),
                              "cuda_libdir", first_word(resolved->toolchain->lib_folders), "cflags",
                              pkg_config_words(cflags), "libs",
                              pkg_config_words(link_words(resolved, library))));
}
