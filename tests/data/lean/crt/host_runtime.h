// The host compile would get the mathematical functions through this header.
#pragma GCC system_header
#define __COMMON_FUNCTIONS_H__
// Launches go through cudaLaunchKernel, which is the same in every toolkit.
#define __NV_LEGACY_LAUNCH
#include_next <crt/host_runtime.h>
