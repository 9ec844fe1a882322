// The places at which a source's text can be parted into a beginning that others may share, and a rest.
#pragma once

#include "base/list.h"
#include "run/warm/protocol.h"

// Below this many bytes, a parse is quicker than sharing it.
enum { LEAST_SHARED_SIZE = 512 * 1024 };

typedef struct {
    const char *hash; // stands for the beginning
    size_t size;      // of the beginning as preprocessed text; 0 if that is not known
    size_t rest;      // where the rest starts in the source's own text
} SharePoint;

typedef VEC(SharePoint) SharePoints;

// Whether a point that lies `distance` after the last is worth having. `is_likely` says that sources often
// part here, so that any distance will do.
bool share_point_is_due(SharePoints points, size_t distance, bool is_likely);
// `added` is the text since the last point.
void share_points_add(SharePoints *points, Bytes added, size_t rest);
void pieces_add_replaced(Pieces *pieces, Bytes text, const char *from, const char *to);
