#include "scale.h"

#include <stdio.h>

int main(void)
{
    float values[] = {1, 2, 3};
    const char *error = scale(values, 3, 2.5F);
    if (error) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    printf("%g %g %g\n", values[0], values[1], values[2]);
    return 0;
}
