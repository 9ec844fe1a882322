// Telling processes apart, and builds.
#pragma once

#include "base/list.h"

#include <sys/types.h>

// A name that no other process has or will get, or NULL if `pid` has ended.
const char *process_identity(pid_t pid);
// Whether it is suspended, as by Ctrl-Z.
bool process_is_stopped(pid_t pid);
// The name of its program, or "".
const char *process_name(pid_t pid);
// 0 if `pid` has ended.
pid_t process_parent(pid_t pid);
// The contents of its "cmdline" or "environ" in /proc.
StrList process_strings(pid_t pid, const char *file);
// The nearest Make or Ninja among this process's ancestors, or 0.
pid_t build_driver(void);
// The names of the programs between that one and this, by their files, whatever links they were called by.
StrList launcher_names(void);

// The same for all steps of one build.
const char *build_id(void);
// Makes this process, and all that it runs, one build.
void build_id_start(void);
// Makes them part of the build that runs this process, if there is one.
void build_id_join(void);
// Makes them part of the build of this name, whatever they start later.
void build_id_fix(const char *id);
