// Declarations of variables and kernel parameters, read by PTX's grammar.
#pragma once

#include "formats/ptx/module.h"

typedef struct {
    const char *name;
    const char *space; // "global", "const", "param" and so on
    size_t size, alignment;
    const char *opaque_type; // such as "texref", which has no size; or NULL
    bool is_extern, is_managed;
} PtxVariable;

typedef VEC(PtxVariable) DeclaredList;

// Each name that a variable's item declares.
DeclaredList variables_of(const PtxItem *item);
DeclaredList parameters_of(const PtxItem *kernel);
// The text of `edited`, with one declaration for each name wherever it declares variables otherwise than
// `written` does. No line moves.
const char *with_split_declarations(const PtxModule *edited, const PtxModule *written);
