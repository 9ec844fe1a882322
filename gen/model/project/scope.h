// Options and vars, and strings with ${NAME} in them. A scope serves one description in one gen, in the
// outermost's folder: scope_declare comes first, and each var is worked out at most once.
#pragma once

#include "base/glob.h"
#include "base/layout.h"
#include "base/map.h"
#include "model/probe/probe.h"
#include "model/project/document.h"
#include "model/project/install_options.h"
#include "model/project/part.h"
#include "model/toolchain/toolchain.h"

// The variables that can change a probe's answer between two builds.
#define PROBE_VARIABLES "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH"

typedef struct Scope Scope;
typedef struct CmakePackages CmakePackages;

// Works out a check, a tools.KEY or a found.NAME. Those expand strings in turn, so the scope is handed this.
typedef bool FactFinder(Scope *scope, const char *name, const cJSON *at, const char **value);

struct Scope {
    const Document *document;
    const Layout *layout; // of the whole build
    cJSON *remembered;    // the outputs of var commands, by name
    bool repeat_always;   // false when this build has already run the "always" commands
    Map locals;           // StrList by name: what "foreach" and "matrix" give the target being read
    const char *cuda;     // the toolkit's version, once it is known
    Part *part;           // NULL at first for the outermost
    Scope *parent;        // NULL unless it is a subproject
    Map subprojects;      // Scope by each key of "projects"
    Map declared;         // Target by its own name; one that its "if" drops has no blocks
    Scope *original;      // of the copy in which a check reads "defaults"; else NULL

    // In the outermost, once the tools are chosen.
    Toolchain *toolchain;
    const char **native; // see archs_add
    FactFinder *find_fact;
    bool has_probes;
    InstallOptions install;

    const cJSON *given;   // the -D values
    CmakePackages *cmake; // NULL until they are looked for
    Map values;           // StrList by name
    Map answers;          // pkg-config's, by question
    Map packages;         // those whose .pc files are watched
    Map noted;            // the flags that have had a note
    cJSON *options;
    StrList watched; // files and folders whose change calls for another gen
    Globber globber;
    bool has_always;
    size_t expanded_size, depth;
};

// `given` holds the -D values. Those named in `fresh` come from this command line, so a wrong one is an
// error.
bool scope_declare(Scope *scope, const cJSON *given, StrList fresh);
Scope *scope_outermost(Scope *scope);
// With its folder, and a question that stands for the toolchain.
Probe scope_probe(Scope *scope, const char *name);
// As in -D m:name=value.
bool option_is_of_project(const char *name);
// Whether a member's key can name an option, a var or an axis of a matrix.
bool scope_check_name(const Scope *scope, const cJSON *member);
// NULL for a name that is no option or var. `at` is blamed for what goes wrong.
bool scope_lookup(Scope *scope, const char *name, const cJSON *at, const StrList **values);
bool scope_refuse_name(const Scope *scope, const char *name, Place place);

// Empty for an option that takes any value.
StrList option_choices(const cJSON *option);

// A scalar as text.
const char *value_text(const cJSON *value);
// The first item of `list` that starts with `text`, or else the list: the place to blame for it.
const cJSON *item_starting(const cJSON *list, const char *text);
// A string that expands to `text`.
const char *as_literal(const char *text);
// Appends what a scalar stands for: one item, or one for each item of a list var in it.
bool expand_items(Scope *scope, const cJSON *value, StrList *items);
bool expand_string(Scope *scope, const cJSON *value, const char **text);
// The same with line breaks, for text that goes into no rule. A list var gives its items with spaces between.
bool expand_text(Scope *scope, const cJSON *value, const char **text);
// For a list of scalars, which may be NULL. An item that a variable leaves empty is dropped.
bool expand_list(Scope *scope, const cJSON *list, StrList *items);
// Expands a string that must be one of the key's choices, and gives its position among them.
bool expand_choice(Scope *scope, const cJSON *value, const char *choices, size_t *position);
// Numbers with dots between them.
bool expand_version(Scope *scope, const cJSON *value, const char **version);
// "true" or "false" for any spelling that -D takes; otherwise `value`.
const char *as_switch(const char *value);
bool expand_switch(Scope *scope, const cJSON *value, bool *on);
