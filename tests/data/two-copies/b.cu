#include "tag.cuh"

int from_b() { return run_tag(); }
