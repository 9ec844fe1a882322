#include "inspect/gpu/figures.h"

const char *dim3_text(Dim3 size)
{
    if (size.z != 1)
        return str_format("%ux%ux%u", size.x, size.y, size.z);
    if (size.y != 1)
        return str_format("%ux%u", size.x, size.y);
    return str_format("%u", size.x);
}

const char *duration_text(double nanoseconds)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    double value = nanoseconds;
    for (; value >= 999.5 && unit + 1 < COUNT(units); unit++)
        value /= 1000;
    int decimals = 2;
    if (!unit || value >= 99.95)
        decimals = 0;
    else if (value >= 9.995)
        decimals = 1;
    return str_format("%.*f %s", decimals, value, units[unit]);
}
