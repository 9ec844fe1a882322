// cJSON in the arena, for the files that cuninja writes and reads back.
#pragma once

#include "base/list.h"

#include <cJSON.h>

// Call before any other use of cJSON.
void json_use_arena(void);
// NULL if the file is missing or broken.
cJSON *json_load(const char *path);
// On one line.
const char *json_text(const cJSON *value) NEVER_NULL;
// For people: short lists on one line, two spaces a level.
const char *json_pretty(const cJSON *value) NEVER_NULL;

// These take a NULL object, and return NULL, false, 0 or nothing for a missing member.
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
bool json_bool(const cJSON *object, const char *key);
size_t json_size(const cJSON *object, const char *key);
StrList json_strings(const cJSON *object, const char *key);

void json_set(cJSON *object, const char *key, cJSON *value);
// A NULL `value` removes the member.
void json_set_string(cJSON *object, const char *key, const char *value);
void json_set_strings(cJSON *object, const char *key, StrList values);
// The member object `key`, added if it is missing.
cJSON *json_section(cJSON *object, const char *key);
cJSON *json_append_object(cJSON *array);
