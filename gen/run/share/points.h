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

// Adds the point after `added`, which is the text since the last point. Returns false if that is too close:
// `is_likely` says that sources often part here, so that any distance will do.
bool share_points_add(SharePoints *points, Bytes added, size_t rest, bool is_likely);
void buffer_add_replaced(Buffer *buffer, Bytes text, const char *from, const char *to);
