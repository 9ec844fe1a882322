// What one edge does: the tools that it runs, and what it reads and writes. In a rule, all strings are
// patterns.
#pragma once

#include "base/template.h"

typedef enum {
    STEP_FRONTEND, // cicc or cudafe++, behind its preprocessor
    STEP_HOST,     // the host half of a CUDA source
    STEP_COMPILE,  // C, C++, or plain nvcc
    STEP_GUARD,
    STEP_PTXAS,
    STEP_FATBIN,
    STEP_COPY,
    STEP_SASS,
    STEP_PARTIAL_LINK, // `ld -r`, of the host object and the fatbin
    STEP_EMBED,
    STEP_NVLINK,
    STEP_LINK, // the linker or the archiver
    STEP_COMMAND,
    STEP_KIND_COUNT
} StepKind;

typedef enum { FATBIN_WHOLE, FATBIN_RELOCATABLE, FATBIN_LINKED } FatbinKind;

// The editable PTX files that the guard must pass before the step's tool runs.
typedef struct {
    StrList editable;
    StrList unchecked;  // those that no ptxas step reads
    StrList leftovers;  // that the recipe no longer makes
    const char *pinned; // stands for their pins and what those are judged by; NULL if none
} GuardedPtx;

typedef struct {
    StepKind kind;
    StrList command;
    StrList inputs, outputs, scratch;
    StrList reads;       // the setting "inputs"
    StrList environment; // as in a Plan
    const char *tools;   // changes when one of its programs is replaced
    const char *launcher;
    // Under the nvcc wrapper, where the compiler has side files: what nvcc would have it write. They are
    // named after that. In a frontend step, the depfile that its preprocessor is asked for.
    const char *callers_file;
    GuardedPtx ptx;
    union {
        struct {
            const char *module;
            StrList preprocess;
            const char *stub; // the output that is one, or NULL
        } frontend;
        struct {
            const char *module;
            FatbinKind fatbin;
        } host;
        struct {
            bool has_no_headers;
        } compile;
        struct {
            bool only_checks;
        } ptxas;
        struct {
            FatbinKind fatbin;
            StrList assemble;
        } partial_link;
        struct {
            const char *symbol;
        } embed;
        struct {
            bool hides_module_ids; // see with_hidden_module_ids
            bool weakens;          // see with_weak_registration
        } copy;
        struct {
            const char *target;
            bool is_plain_nvcc, has_plain_objects;
        } nvlink;
        struct {
            StrList members; // the targets whose code it takes
            bool lists_inputs;
            // Where only the link can tell whether a device link is needed: the files that decide, and one
            // that lists the steps to run then, as a JSON list of arguments on each line.
            StrList unsure_inputs;
            const char *device_link;
        } link;
        struct {
            const char *folder; // where it runs; NULL for the root
        } user;
    };
} Step;

const char *step_kind_name(StepKind kind);
// The step as the arguments of `cuninja step`, and back.
StrList step_arguments(const Step *step);
bool step_parse(StrList arguments, Step *step);
Step step_fill(const Step *pattern, const Bindings *bindings);
