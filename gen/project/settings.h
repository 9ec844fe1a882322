// How to compile and link: what one block of the description says, or several laid over each other.
// Settings share their lists: copy one before you add to it.
#pragma once

#include "project/scope.h"

typedef enum {
    INCLUDES,
    SYSTEM_INCLUDES,
    DEFINES,
    NVCC_FLAGS,
    HOST_FLAGS,
    PTXAS_FLAGS,
    C_FLAGS,
    CXX_FLAGS,
    NVLINK_FLAGS,
    LINK_FLAGS,
    LIBS,
    LIB_DIRS,
    INPUTS, // files, with their globs worked out, and each once
    LIST_SETTING_COUNT
} ListSetting;

typedef enum { LANGUAGE_UNSET, LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C, LANGUAGE_PTX } Language;
typedef enum { CUDART_UNSET, CUDART_STATIC, CUDART_SHARED, CUDART_NONE } Cudart;
typedef enum { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON } Switch;

typedef struct {
    const char *text;
    const cJSON *origin; // NULL for -D archs
} ArchSpelling;

typedef VEC(ArchSpelling) ArchSpellings;

typedef struct {
    StrList lists[LIST_SETTING_COUNT];
    const cJSON *origins[LIST_SETTING_COUNT]; // the last place that added to each list
    ArchSpellings archs;
    const char *std;
    Language language;
    Cudart cudart;
    Switch rdc, lto;
} Settings;

typedef VEC(const Settings *) SettingsLayers;

// Lays the settings in `block`, which may be NULL, over `settings`. All but "inputs", which may name any
// target's output, and so are left to sources_read_inputs.
bool settings_read(Scope *scope, const cJSON *block, Settings *settings);
void settings_apply(Settings *settings, const Settings *over);
// The same for each in turn, with one copy of each list.
void settings_apply_all(Settings *settings, SettingsLayers layers);
const char *list_setting_key(ListSetting setting);
// Whether an item of "libs" names a file.
bool lib_is_path(const char *lib);
