#include "series.h"

#include <cstdio>

int main()
{
    const int sum = sum_of_terms(4);
    std::printf("sum %d\n", sum);
    return sum < 0;
}
