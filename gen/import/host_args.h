// A host compiler's command line, in the roles of nvcc's.
#pragma once

#include "toolchain/nvcc_args.h"

NvccArgs host_args_parse(StrList words);
StrList with_response_files(StrList words);
