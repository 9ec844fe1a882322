// How cuninja and the library that it injects talk: through the files of the folder that FOLDER_VARIABLE
// names.
//
// PLAN_FILE says what to save:
//   cupti PATH
//   launches N      of each kernel and shape, the first N
//   variants N      and samples of the next N sets of arguments in that shape
//   shapes N        of each kernel, the first N
//   only N          in place of those three: launch N, counted over all the kernels
//   timeout SECONDS
//   kernel SYMBOL
//   variable NAME   of the kernel before it
//
// All processes append to LOG_FILE:
//   start
//   refused REASON          the driver or CUPTI does not work
//   module PID FILE         it has loaded this cubin, which has one of the kernels
//   saved SYMBOL PID FILE
//   missed SYMBOL REASON    a launch that the plan asks for is not saved
//   crash SYMBOL REASON     in the program's own launch
//   hang SYMBOL             the same; the process is then killed
//   blocked SYMBOL          the work before its launch did not finish; the same
//   launches N              a process ends, and has launched the kernels that often
#pragma once

#define FOLDER_VARIABLE "CUNINJA_CAPTURES"
#define PLAN_FILE "plan"
#define LOG_FILE "log"
