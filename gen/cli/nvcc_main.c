// cuninja-nvcc
#include "adopt/wrapper/wrapper.h"
#include "base/diag.h"
#include "base/json.h"

int main(int argc, char **argv)
{
    json_use_arena();
    const int status = wrapper_run(list_from((const char *const *)argv + 1, (size_t)argc - 1));
    if (status)
        error_print();
    return status;
}
