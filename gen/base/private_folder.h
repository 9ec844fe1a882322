// Folders on this machine in which the processes of one user meet, and which nobody else can enter.
#pragma once

#include <stdbool.h>

// Makes the one for `purpose`. Its path leaves room for a name in a socket's address. NULL if there is none.
const char *private_folder(const char *purpose);
bool folder_is_private(const char *folder);
// Fails at one that is there already, and is not private.
bool folder_make_private(const char *folder);
