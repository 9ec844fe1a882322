// What the library that `cuninja exec` preloads shares with the programs.
#pragma once

// Its name in a toolkit folder.
#define INTERCEPT_LIBRARY_NAME ".intercept.so"
// Holds the path of cuninja-nvcc.
#define WRAPPER_VARIABLE "CUNINJA_STAND_IN"
// Comes before a linker's command line.
#define LINK_ARGUMENT "--cuninja-link"
