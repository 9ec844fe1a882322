// cuninja-nvcc
#include "base/diag.h"
#include "base/json.h"
#include "stand_in/stand_in.h"

int main(int argc, char **argv)
{
    json_use_arena();
    const int status = stand_in_run(list_from((const char *const *)argv + 1, (size_t)argc - 1));
    if (status)
        error_print();
    return status;
}
