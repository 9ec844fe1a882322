#pragma once

__device__ int term(int n);
