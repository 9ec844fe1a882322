// The page of `cuninja view`: templates/view.html, with the style, the script and the data in it.
#pragma once

#include "inspect/diff/kernels.h"
#include "inspect/view/code_map.h"
#include "inspect/view/profile.h"

typedef struct {
    const char *title;
    const char *prefix; // before the checkout's paths, in a revision's copy; else ""
    const char *start;  // the folder from which sources are named
    CodeMap map;
    SideKernel kernel;
    const char *why_no_source; // or NULL
} CodeVersion;

typedef struct {
    const char *place; // "app: src/k.cu"
    CodeVersion now;
    CodeVersion *other; // or NULL
    Profile profile;    // of `now`
} KernelView;

bool page_text(const KernelView *view, const char **html);
