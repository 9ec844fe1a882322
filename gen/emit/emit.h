// The graph as files in the build folder.
#pragma once

#include "graph/graph.h"

// The first line of each rule file, by which gen knows what it may overwrite.
#define RULES_MARK "# Written by cuninja"
// JSON has no comments, but it has white space.
#define COMPILE_COMMANDS_MARK "[ \t \n"

typedef struct {
    const Graph *graph;
    const char *program; // cuninja itself
    size_t heavy_jobs;
    StrList watched; // whatever calls for another gen, from the build folder
} EmitInput;

typedef VEC(SupportFile) Emitted;

// These write nothing. The rule file that the back end reads first comes last.
bool emit_ninja(const EmitInput *input, Emitted *files);
bool emit_make(const EmitInput *input, Emitted *files);
// What `make clean` removes, one name a line.
void emit_outputs(const Graph *graph, Emitted *files);
void emit_compile_commands(const Graph *graph, Emitted *files);

// The rule's arguments for a shell, with each blank as `blanks` spells it.
const char *emit_arguments(const Rule *rule, const Bindings *blanks);
// Both back ends write a dollar sign twice.
const char *double_dollars(const char *text);
const char *emit_shell_word(const char *word);
