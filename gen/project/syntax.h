// Reading JSON with cJSON, and saying what is wrong with it: also where cJSON would misread it quietly.
#pragma once

#include "base/json.h"

#define JSON_BLANKS " \t\r\n"

// NULL on failure. A NUL must follow `text`. Each number keeps its spelling as its `valuestring`.
const cJSON *syntax_parse(const char *shown_path, Bytes text);
