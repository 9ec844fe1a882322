// The edges that archive and link a target's objects, if it has any.
#pragma once

#include "graph/builder.h"

bool link_target(Builder *builder, const Target *target);
