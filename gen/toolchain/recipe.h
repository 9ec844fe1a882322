// nvcc's plan for a compile or a device link, rewritten to cuninja's files, with blanks for the source.
#pragma once

#include "toolchain/names.h"
#include "toolchain/planner.h"

typedef enum {
    PRODUCT_OBJECT,
    PRODUCT_PTX,
    PRODUCT_CUBIN,
    PRODUCT_FATBIN,
    PRODUCT_OPTIXIR,
    PRODUCT_DEVICE_LINK,
} Product;

typedef struct {
    Product product;
    bool from_ptx;
    StrList nvcc_flags;
    // These reach their tools byte for byte, past nvcc's option parser and its shell.
    StrList includes, system_includes, defines, host_flags, ptxas_flags, nvlink_flags;
} Request;

typedef struct {
    PlanTool tool;
    const char *arch;   // "compute_90" for cicc; for ptxas and nvlink, what they make
    StrList argv;       // writes the drafts of the outputs; nvlink's holds PLAN_INPUTS
    StrList preprocess; // for cicc and cudafe++
    StrList inputs, outputs, scratch;
    const char *editable;    // the PTX that users edit in place of this step's
    StrList editable_inputs; // those among the inputs
} RecipeStep;

typedef struct {
    const char *id;
    Request request;
    Plan plan;
    VEC(RecipeStep) steps; // the critical path first, and each after what it reads
    const char *result;
    bool relocatable, lto;
    const char *unknown; // what keeps the plan from being split, or NULL
} Recipe;

bool recipe_get(Planner *planner, const Request *request, const Recipe **recipe);
// The one nvcc command that does all of it; `inputs` and `output` may be patterns.
bool recipe_whole_command(const Planner *planner, const Recipe *recipe, StrList inputs, const char *output,
                          StrList *command);
// Fails for a path that nvcc's own shell would misread.
bool nvcc_carries_path(const char *path);
const char *product_extension(Product product);

// cicc or cudafe++.
bool step_is_frontend(const RecipeStep *step);
// The cubin that a step writes, or NULL.
const char *step_cubin(const RecipeStep *step);
