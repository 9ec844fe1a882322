// nvcc's plan for a compile or a device link, rewritten to cuninja's files, with blanks for the source.
#pragma once

#include "model/toolchain/names.h"
#include "model/toolchain/planner.h"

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
    bool is_disguised; // see disguised_name
} Request;

typedef struct {
    PlanTool tool;
    const char *arch;   // "compute_90" for cicc; for ptxas and nvlink, what they make
    StrList argv;       // writes the drafts of the outputs; nvlink's holds PLAN_INPUTS
    StrList preprocess; // for cicc and cudafe++
    UnitFiles inputs, outputs;
    StrList scratch;
} RecipeStep;

typedef struct {
    const char *id;
    Request request;
    Plan plan;
    VEC(RecipeStep) steps; // the critical path first, and each after what it reads
    UnitFile result;
    bool relocatable, lto;
    const char *unknown;   // what keeps the plan from being split, or NULL
    StrList plain_command; // in that case, the one nvcc command that makes the result
} Recipe;

// For a role that has no architecture.
static inline UnitFile recipe_file(const Recipe *recipe, FileRole role)
{
    return (UnitFile){role, NULL, disguised_name(unit_file(role, NULL).path, recipe->request.is_disguised)};
}
