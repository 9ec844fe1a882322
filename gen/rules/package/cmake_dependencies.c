// The packages that an installed CMake package finds for its own imported targets.
#include "rules/package/consumer.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/cmake_query.h"

typedef VEC(const CmakeSearch *) Searches;

static Searches searches_of(Consumers consumers)
{
    Searches searches = {0};
    // Every package finds that one.
    Map seen = {0};
    map_add(&seen, "CUDAToolkit");
    EACH (consumer, consumers)
        EACH (import, consumer->imports)
            if (map_add(&seen, (*import)->search->name))
                PUSH(&searches, (*import)->search);
    return searches;
}

// The project's own FindNAME.cmake, or NULL.
static const char *own_module(const Layout *layout, const CmakeSearch *search)
{
    for (size_t i = 0; i < search->variables.count; i += 2) {
        if (!str_equal(search->variables.items[i], "CMAKE_MODULE_PATH"))
            continue;
        const StrList folders = list_split(search->variables.items[i + 1], ";");
        EACH (folder, folders) {
            const char *module = str_format("%s/Find%s.cmake", *folder, search->name);
            if (path_below(module, layout->root) && file_exists(module))
                return layout_path(layout, module);
        }
    }
    return NULL;
}

StrList cmake_dependency_modules(const Layout *layout, Consumers consumers)
{
    StrList modules = {0};
    const Searches searches = searches_of(consumers);
    EACH (search, searches)
        ADD(&modules, own_module(layout, *search));
    return modules;
}

// A place on this machine is only a suggestion, and one in the project will be gone.
static void add_variable(Buffer *text, const Layout *layout, const char *name, const char *value)
{
    const StrList items = list_split(value, ";");
    StrList lasting = {0};
    EACH (item, items)
        if (!path_below(*item, layout->root) && !path_below(*item, layout->build))
            ADD(&lasting, *item);
    if (*value != '/')
        buffer_format(text, "  set(%s %s)\n", name, items.count ? cmake_list(items) : "\"\"");
    else if (lasting.count && str_matches(name, "^CMAKE_[A-Z]+_PATH$"))
        buffer_format(text, "  list(APPEND %s %s)\n", name, cmake_list(lasting));
    else if (lasting.count)
        buffer_format(text, "  if(NOT DEFINED %s)\n    set(%s %s)\n  endif()\n", name, name,
                      cmake_list(lasting));
}

const char *cmake_dependencies_text(const Layout *layout, Consumers consumers)
{
    Buffer text = {0};
    const Searches searches = searches_of(consumers);
    EACH (each, searches) {
        const CmakeSearch *search = *each;
        if (own_module(layout, search))
            buffer_add(&text, "  list(INSERT CMAKE_MODULE_PATH 0 \"${CMAKE_CURRENT_LIST_DIR}\")\n");
        for (size_t i = 0; i < search->variables.count; i += 2)
            add_variable(&text, layout, search->variables.items[i], search->variables.items[i + 1]);
        StrList arguments = LIST(search->name, search->version);
        if (search->components.count)
            ADD(&arguments, "COMPONENTS", list_join(search->components, " "));
        buffer_format(
            &text,
            "  set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE \"It needs the package %s.\" PARENT_SCOPE)\n"
            "  find_dependency(%s)\n",
            search->name, list_join(arguments, " "));
    }
    return buffer_text(&text);
}
