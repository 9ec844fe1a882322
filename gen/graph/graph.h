// What to run and in which order, in no back end's syntax. Every rule runs `cuninja step`.
#pragma once

#include "base/map.h"
#include "base/template.h"
#include "unit/unit.h"

// Marks an argument that names a file with further arguments, one a line.
#define SPILLED_PREFIX "@cuninja-arguments:"
// Stands between the two commands of one step.
#define THEN "--then"

typedef enum {
    STEP_FRONTEND,
    STEP_HOST,
    STEP_COMPILE,
    STEP_GUARD,
    STEP_PTXAS,
    STEP_FATBIN,
    STEP_COPY,
    STEP_SASS,
    STEP_MERGE,
    STEP_EMBED,
    STEP_NVLINK,
    STEP_LINK,
    STEP_COMMAND,
    STEP_KIND_COUNT
} StepKind;

extern const char *const step_kind_names[STEP_KIND_COUNT];

// All strings are patterns.
typedef struct {
    StepKind kind;
    const char *label; // for the progress line
    StrList options, command;
    StrList inputs, outputs;
    StrList needs;  // inputs that the step need not be told of
    bool heavy;     // takes much memory
    bool protected; // no tool but cuninja may delete its output

    // Set by graph_add_rule.
    const char *name;
    StrList arguments;
    bool uses[BLANK_COUNT];
} Rule;

typedef struct {
    const Rule *rule; // NULL for a name that only stands for its inputs
    const Bindings *bindings;
    StrList outputs, inputs;
    StrList after; // must be made first, but does not make this stale
    bool urgent;   // of a name: what it stands for should start before other work
    bool public;   // of a name: users ask for it
} Edge;

typedef struct {
    const char *path, *content;
} SupportFile;

// For editors.
typedef struct {
    StrList command; // without the source
    const char *source;
} Compilation;

// For a Makefile that links by itself.
typedef struct {
    const char *name;
    StrList objects, device_link, ptx;
    StrList link_flags; // paths in them are absolute
} Export;

typedef struct {
    const Layout *layout;
    VEC(const Rule *) rules;
    VEC(Edge) edges;
    VEC(SupportFile) files;
    VEC(Compilation) compilations;
    VEC(Export) exports;
    Units units;
    StrList defaults;
    StrList watched; // whatever calls for another gen
    bool always_regenerate;
    Map rules_by_name;
} Graph;

// "CUBIN k.cu sm_90"; `arch` may be NULL.
const char *rule_label(const char *action, const char *arch);
const Rule *graph_add_rule(Graph *graph, Rule rule);
// The pointer holds until the next edge is added.
Edge *graph_add_edge(Graph *graph, const Rule *rule, const Bindings *bindings);
Edge *graph_add_name(Graph *graph, const char *path, StrList inputs);
// Differs whenever the edge's command does.
const char *edge_fingerprint(const Edge *edge);
