// The graph of a whole project. Making it reads no file and runs no program.
#pragma once

#include "graph/graph.h"
#include "resolve/resolved.h"

Graph graph_of(const Resolved *resolved);
