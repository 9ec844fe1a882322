// Stands in front of the toolkit's header, which nvcc includes in every file. That one brings the mathematical
// functions and much of the C++ library, and parsing them is most of the time that a small kernel takes.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#pragma GCC system_header

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_config.h>
#include <builtin_types.h>
#include <device_launch_parameters.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

extern "C" {
// The host half of each device function calls this.
void exit(int) throw() __attribute__((noreturn));
cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyToSymbol(const void *, const void *, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyFromSymbol(void *, const void *, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaFree(void *);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
__host__ __device__ unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, struct CUstream_st * = 0);
__host__ __device__ __cudart_builtin__ int printf(const char *, ...);
__host__ __device__ __cudart_builtin__ void __assert_fail(const char *, const char *, unsigned, const char *) throw();
__device__ __device_builtin__ void __syncthreads(void);
__device__ __device_builtin__ int __iAtomicAdd(int *, int);
}

#ifdef __CUDACC__
static inline __device__ int atomicAdd(int *to, int value) { return __iAtomicAdd(to, value); }
#endif

template <class T> static inline cudaError_t cudaMalloc(T **to, size_t size) { return cudaMalloc((void **)to, size); }

template <class T> static inline cudaError_t cudaMemcpyToSymbol(const T &to, const void *from, size_t size)
{
    return cudaMemcpyToSymbol(&to, from, size, 0, cudaMemcpyHostToDevice);
}

template <class T> static inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &from, size_t size)
{
    return cudaMemcpyFromSymbol(to, &from, size, 0, cudaMemcpyDeviceToHost);
}
#endif
