// The edges that turn a target's sources and embeddings into its objects, or into its one product.
#pragma once

#include "graph/builder.h"

bool compile_target(Builder *builder, const Target *target);
const char *clangd_prelude_path(const Layout *layout);
