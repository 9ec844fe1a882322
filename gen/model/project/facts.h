// The values that only the toolchain can tell: ${tools.KEY}, ${found.NAME} and feature checks.
#pragma once

#include "model/project/scope.h"

FactFinder fact_find;
