// What to run and in which order, in no back end's syntax. Every rule runs `cuninja step`.
#pragma once

#include "base/layout.h"
#include "base/map.h"
#include "rules/graph/step.h"

// Marks an argument that names a file with further arguments, one a line.
#define SPILLED_PREFIX "@cuninja-arguments:"

// A step with blanks, and how to schedule it. All strings are patterns.
typedef struct {
    Step step;
    const char *label; // for the progress line
    StrList needs;     // inputs that the step need not be told of
    bool heavy;        // takes much memory
    bool protected;    // no tool but cuninja may delete its output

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
    StrList defaults;
    Map rules_by_name;
    bool launcher_is_remote; // so no rule that goes through it is heavy
} Graph;

// A file for a step to read. Its name changes with the content, and so does the command that names it.
const char *graph_add_arguments(Graph *graph, const char *content);
const Rule *graph_add_rule(Graph *graph, Rule rule);
// The pointer holds until the next edge is added.
Edge *graph_add_edge(Graph *graph, const Rule *rule, const Bindings *bindings);
Edge *graph_add_name(Graph *graph, const char *path, StrList inputs);
// Differs whenever the edge's command does.
const char *edge_fingerprint(const Edge *edge);
