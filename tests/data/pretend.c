// Stands for a GPU. Linked with --wrap=__cudaRegisterFatBinary, it looks at the code that its program hands
// to CUDA, and reports launches as the recorder would: tag takes twice as long once the code holds 77777777.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t magic, version;
    const uint64_t *fatbin;
} Wrapper;

static int is_edited;

void **__real___cudaRegisterFatBinary(Wrapper *wrapper);
void **__wrap___cudaRegisterFatBinary(Wrapper *wrapper);
int pretend(void);

void **__wrap___cudaRegisterFatBinary(Wrapper *wrapper)
{
    const uint32_t number = 77777777;
    if (memmem(wrapper->fatbin, wrapper->fatbin[1], &number, sizeof number))
        is_edited = 1;
    return __real___cudaRegisterFatBinary(wrapper);
}

int pretend(void)
{
    FILE *log = getenv("CUNINJA_LAUNCHES") ? fopen(getenv("CUNINJA_LAUNCHES"), "a") : NULL;
    if (log) {
        fprintf(log, "start app\nmodule %d\n", is_edited);
        fprintf(log, "kernel _Z3tagPi\nlaunch 1 %d 8 (1,1,1) (32,1,1)\n", is_edited ? 400001 : 200001);
        fprintf(log, "kernel _Z6secondPi\nlaunch 1 50001 8 (1,1,1) (32,1,1)\nend\n");
        fclose(log);
    }
    puts(is_edited ? "edited" : "plain");
    return is_edited && getenv("FAIL_IF_EDITED");
}
