// Cycles that run through a built file which a target names in "sources" or "inputs".
#pragma once

#include "model/project/document.h"
#include "model/project/model.h"

bool cycles_check(const Document *document, const Project *project, Targets own, const Settings *defaults);
