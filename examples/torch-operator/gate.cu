// silu(a) * b in one kernel. The pin in ptx/ turns its exact division into an approximate one.
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/extension.h>

__global__ void silu_gate(const float *a, const float *b, float *out, int64_t count)
{
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = a[i] / (1.0f + __expf(-a[i])) * b[i];
}

static torch::Tensor gate(torch::Tensor a, torch::Tensor b)
{
    constexpr int BLOCK = 256;
    TORCH_CHECK(a.is_cuda() && a.device() == b.device() && a.sizes() == b.sizes(), "a and b must be alike, on a GPU");
    const c10::cuda::CUDAGuard guard(a.device());
    a = a.contiguous();
    b = b.contiguous();
    torch::Tensor out = torch::empty_like(a);
    if (!a.numel())
        return out;
    silu_gate<<<(a.numel() + BLOCK - 1) / BLOCK, BLOCK, 0, c10::cuda::getCurrentCUDAStream()>>>(
        a.data_ptr<float>(), b.data_ptr<float>(), out.data_ptr<float>(), a.numel());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module)
{
    module.def("gate", &gate, "silu(a) * b");
}
