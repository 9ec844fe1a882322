#include <cstdio>
#include <cublas_v2.h>

__global__ void count_up(REAL *values)
{
    values[threadIdx.x] = threadIdx.x;
}

inline cublasStatus_t dot(cublasHandle_t blas, int n, const float *x, float *result)
{
    return cublasSdot(blas, n, x, 1, x, 1, result);
}

inline cublasStatus_t dot(cublasHandle_t blas, int n, const double *x, double *result)
{
    return cublasDdot(blas, n, x, 1, x, 1, result);
}

int main()
{
    constexpr int count = 10;
    REAL *values = nullptr, result = 0;
    cublasHandle_t blas = nullptr;
    cudaMalloc(&values, count * sizeof *values);
    count_up<<<1, count>>>(values);
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS || dot(blas, count, values, &result) != CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "cuBLAS failed\n");
        return 1;
    }
    std::printf("%zu-byte dot product %g\n", sizeof result, double(result));
}
