// Giving a unit its files, from its recipe and from what lies on disk. Descriptions and the nvcc wrapper both
// come here.
#pragma once

#include "model/unit/pin_places.h"
#include "model/unit/unit.h"

typedef struct {
    const Layout *layout;
    bool use_pins;
    const char *ptxas; // NULL for the toolkit's
    StrList watched;   // files and folders whose change would give other units
    Map announced;     // the unknown steps that have been mentioned
    PinSearch search;
    Map watched_roots;
    Map flags; // by recipe and folder
} UnitSetup;

// The unit's recipe, target, source, variant and output must be set. Its files go into `folder`.
bool unit_set_up(UnitSetup *setup, Unit *unit, const char *folder, const char *module_seed);
// That leaves them out where they would only make the manifest larger.
void unit_list_cicc_calls(Unit *unit);
