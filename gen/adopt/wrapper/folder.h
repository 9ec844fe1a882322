// The nvcc wrapper's own folder. It serves one working folder, its owner.
#pragma once

#include "base/layout.h"

// For the working folder.
Layout wrapper_layout(void);
// For the working folder that `folder` was made for.
Layout wrapper_layout_at(const char *folder);
// Makes the folder. Changes `layout` if another working folder has claimed it meanwhile.
bool wrapper_prepare_folder(Layout *layout);
// What deps.mk asks for, each time that Make reads it.
bool wrapper_audit(const char *folder);
// The name under which the nvcc wrapper keeps what goes into `output`.
const char *wrapper_target(const Layout *layout, const char *output);

// names.c. The folder for `name`, a target or "TARGET.dir/SOURCE".
const char *wrapper_files_folder(const Layout *layout, const char *name);

// prune.c. Removes all that the folder keeps for sources that have gone, unless that holds an edit or has a
// pin. Call in the root.
bool wrapper_prune(const Layout *layout);
