// The graph of a whole project. Making it reads no file and runs no program.
#pragma once

#include "rules/graph/graph.h"
#include "rules/resolve/resolved.h"

Graph graph_of(const Resolved *resolved);
