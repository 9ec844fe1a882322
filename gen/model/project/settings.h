// How to compile and link: what one block of the description says, or several laid over each other.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

typedef VEC(const Settings *) SettingsLayers;

// Lays the settings in `block`, which may be NULL, over `settings`. All but "inputs", which may name any
// target's output, and so are left to sources_read_inputs.
bool settings_read(Scope *scope, const cJSON *block, Settings *settings);
// The blocks of "defaults" that apply, and then -D archs.
bool settings_read_defaults(Scope *scope, Blocks blocks, Settings *defaults);
void settings_apply(Settings *settings, const Settings *over);
// The same for each in turn, with one copy of each list.
void settings_apply_all(Settings *settings, SettingsLayers layers);
const char *list_setting_key(ListSetting setting);

// pkg_config.c. Adds what pkg-config says. `packages` is the value of "pkg_config", or NULL.
bool pkg_config_add(Scope *scope, const cJSON *packages, Settings *settings);
