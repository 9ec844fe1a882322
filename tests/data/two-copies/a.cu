#include "tag.cuh"
#include <stdio.h>

int from_b();

int main() { printf("%d %d\n", run_tag(), from_b()); }
