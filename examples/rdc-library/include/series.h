#pragma once

// The sum of the first `count` terms, or -1 if the GPU fails.
int sum_of_terms(int count);
