// Preprocessed text, as a held cicc or cudafe++ reads it. Sources come to the same headers from other lines
// and through other headers, so the beginning goes without the line markers that no text follows.
#pragma once

#include "run/share/points.h"

typedef struct {
    Pieces pieces; // as far as the points go
    SharePoints points;
} NeutralText;

// `text` is the preprocessor's output for the source `name`. The neutral text begins with `alias` in its
// place.
NeutralText neutral_text_make(Bytes text, const char *name, const char *alias);
// The neutral text up to `point`.
Pieces neutral_text_head(const NeutralText *text, const SharePoint *point);
