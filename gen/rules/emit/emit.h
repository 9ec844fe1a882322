// The graph as files in the build folder.
#pragma once

#include "rules/graph/graph.h"

// The first line of each rule file, by which gen knows what it may overwrite.
#define RULES_MARK "# Written by cuninja"
// Rules pass this to each step, which thus knows those of another release. Raise it when the rules' own work
// changes.
#define RULES_VERSION "3"
// JSON has no comments, but it has white space.
#define COMPILE_COMMANDS_MARK "[ \t \n"

// Ends the line of a step that the default targets need, in the list of steps.
#define DEFAULT_STEP_MARK "default"
// In the state folder, for `cuninja build`, which has audited already: Ninja's rules without the audit, and
// rules with nothing to do. The former is absent if Ninja must first make a file that gen reads.
#define AUDITED_RULES "audited.ninja"
#define IDLE_RULES "idle.ninja"
// There too, for a back end that does not count its steps.
#define EDGE_LIST "edge-list"

typedef struct {
    const Graph *graph;
    const char *program;    // cuninja itself
    StrList watched;        // whatever calls for another gen, from the build folder
    Map makers;             // the edge that makes each file
    const bool *is_default; // for each edge, whether a build of the default targets needs it
} EmitInput;

EmitInput emit_input(const Graph *graph, const char *program, StrList watched);

typedef VEC(SupportFile) Emitted;

// These write nothing. The rule file that the back end reads first comes last.
bool emit_ninja(const EmitInput *input, Emitted *files);
bool emit_make(const EmitInput *input, Emitted *files);
// What `make clean` removes, one name a line.
void emit_outputs(const Graph *graph, Emitted *files);
// For each step a line: its id, the fingerprint of its command, and DEFAULT_STEP_MARK or "other".
void emit_steps(const EmitInput *input, Emitted *files);
// For each edge a line: its id if it is a step of the default targets, or else "-"; and the numbers of the
// lines of those that make its inputs.
void emit_edge_list(const EmitInput *input, Emitted *files);
void emit_compile_commands(const Graph *graph, Emitted *files);

// With the change markers, if it runs a command.
StrList emit_edge_outputs(const Layout *layout, const Edge *edge);
// Those of the watched files that the rules make.
StrList emit_made_inputs(const EmitInput *input);
// The rule's arguments for a shell, with each blank as `blanks` spells it.
const char *emit_arguments(const Rule *rule, const Bindings *blanks);
// Both back ends write a dollar sign twice.
const char *double_dollars(const char *text);
const char *emit_shell_word(const char *word);
