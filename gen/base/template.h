// Text with gaps to fill: the files under templates/, compiled into the program, and patterns.
#pragma once

#include "base/list.h"

#define TEMPLATES(X)                                                                                         \
    X(ninja_head, "head.ninja")                                                                              \
    X(ninja_rule, "rule.ninja")                                                                              \
    X(make_top, "top.mk")                                                                                    \
    X(make_head, "head.mk")                                                                                  \
    X(make_rule, "rule.mk")                                                                                  \
    X(make_tail, "tail.mk")                                                                                  \
    X(wrapper_deps, "deps.mk")                                                                               \
    X(exec_makefile, "exec.mk")                                                                              \
    X(toolkit_nvcc, "toolkit-nvcc.sh")                                                                       \
    X(sccache, "sccache.sh")                                                                                 \
    X(fatbin_wrapper, "fatbin-wrapper.in")                                                                   \
    X(fatbin_data, "fatbin-data.s")                                                                          \
    X(embedded_data, "embedded-data.s")                                                                      \
    X(clangd_prelude, "clangd-prelude.in")                                                                   \
    X(recorder, "recorder.c")                                                                                \
    X(swapper, "swapper.c")                                                                                  \
    X(replay_kernels, "replay.ptx")                                                                          \
    X(package_pc, "package.pc")                                                                              \
    X(package_cmake, "package.cmake")                                                                        \
    X(package_version, "package-version.cmake")                                                              \
    X(python_query, "python-query.py")                                                                       \
    X(find_packages, "find-packages.cmake")                                                                  \
    X(view_page, "view.html")                                                                                \
    X(view_style, "view.css")                                                                                \
    X(view_script, "view.js")                                                                                \
    X(starter, "starter.json")

#define DECLARE_TEMPLATE(name, file) extern const char template_##name[];
TEMPLATES(DECLARE_TEMPLATE)

// Replaces each {{name}}; `pairs` alternates names and values. Values are not searched again.
const char *template_fill(const char *text, StrList pairs) NEVER_NULL;

// A pattern has blanks, so that one command serves many sources. A blank is a control character, which users'
// text never holds.
typedef enum { BLANK_SOURCE, BLANK_SOURCE_PATH, BLANK_FOLDER, BLANK_STEM, BLANK_MODULE, BLANK_COUNT } Blank;

#define SOURCE_BLANK "\001"
#define SOURCE_PATH_BLANK "\002"
#define FOLDER_BLANK "\003"
#define STEM_BLANK "\004"
#define MODULE_BLANK "\005"
#define ALL_BLANKS SOURCE_BLANK SOURCE_PATH_BLANK FOLDER_BLANK STEM_BLANK MODULE_BLANK

typedef struct {
    const char *values[BLANK_COUNT];
} Bindings;

extern const char *const blank_names[BLANK_COUNT];

typedef const char *Spelling(const char *text);

bool pattern_has_blank(const char *pattern);
// Fills the blanks from `bindings`, and passes the text between them through `spell`.
const char *pattern_spell(const char *pattern, const Bindings *bindings, Spelling *spell) NEVER_NULL;
const char *pattern_fill(const char *pattern, const Bindings *bindings) NEVER_NULL;
StrList pattern_fill_all(StrList patterns, const Bindings *bindings);
