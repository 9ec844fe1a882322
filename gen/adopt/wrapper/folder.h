// The stand-in's own folder. It serves one working folder, its owner.
#pragma once

#include "base/layout.h"

// For the working folder.
Layout stand_in_layout(void);
// For the working folder that `folder` was made for.
Layout stand_in_layout_at(const char *folder);
// Makes the folder. Changes `layout` if another working folder has claimed it meanwhile.
bool stand_in_prepare_folder(Layout *layout);
// What deps.mk asks for, each time that Make reads it.
bool stand_in_audit(const char *folder);
// The name under which the stand-in keeps what goes into `output`.
const char *stand_in_target(const Layout *layout, const char *output);
