#pragma once

#ifdef __cplusplus
extern "C"
#endif
/* Multiplies the values in place. Returns NULL, or the text of an error. */
__attribute__((visibility("default"))) const char *scale(float *values, int count, float factor);
