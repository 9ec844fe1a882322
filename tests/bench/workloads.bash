# Each writes its sources into the working folder, and sets $RDC. All include shared.h, and $EDITED holds "= NUMBER + BIAS".
# shellcheck disable=SC2034
EDITED=main.cu
THRUST=$(cd "$(dirname "${BASH_SOURCE[0]}")/../workloads/thrust" && pwd)

write_heavy() {
    RDC=false
    sed s/bias.h/shared.h/ "$THRUST/sort.cu" > main.cu
    cat "$THRUST/bias.h" > shared.h
}

write_small() {
    RDC=false
    printf '#pragma once\n#define BIAS 0\n' > shared.h
    printf '#include "shared.h"\n__global__ void tag(int *p) { *p = 4242 + BIAS; }\nint main() { tag<<<1, 1>>>(0); }\n' > main.cu
}

# Thirty relocatable files, each with a kernel that calls into the next.
write_project() {
    write_small
    RDC=true
    cat >> shared.h << 'EOF'
#include <cstdio>
#include <vector>
template <int N> __device__ float series(float x) { return N ? __sinf(x) * N + series<N ? N - 1 : 0>(x * 0.5f) : x; }
template <> inline __device__ float series<0>(float x) { return x; }
EOF
    local i
    for ((i = 1; i < 30; i++)); do
        cat > "part$i.cu" << EOF
#include "shared.h"
__device__ float step$((i % 29 + 1))(float x);
__device__ float step$i(float x) { return series<$i>(x); }
__global__ void run$i(float *p) { p[threadIdx.x] = step$((i % 29 + 1))(p[threadIdx.x]); }
void launch$i(std::vector<float *> all) { for (float *p : all) run$i<<<1, 32>>>(p); }
EOF
    done
}

# Eight files of kernels that spill, as those of a library of templates do.
write_spilling() {
    write_small
    cat >> shared.h << 'EOF'
template <int N> __global__ void __launch_bounds__(1024, 2) hungry(float *p) {
    float a[N];
#pragma unroll
    for (int i = 0; i < N; i++) a[i] = p[i * 7];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < N * 4; i++) p[i] = __sinf(a[(N - 1 - i % N)] * a[i * 3 % N]);
}
EOF
    local i n
    for ((i = 1; i < 8; i++)); do
        echo '#include "shared.h"' > "part$i.cu"
        for n in 100 120 140 160; do echo "template __global__ void hungry<$((n + i))>(float *);" >> "part$i.cu"; done
    done
}

# One file of 300 kernels: the edited one, and 299 of some 800 lines of PTX each.
write_kernels() {
    write_small
    cat >> main.cu << 'EOF'
template <int N> __global__ void dots(const int *a, const float *b, float *out, int n) {
    float sums[4] = {};
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += blockDim.x)
#pragma unroll
        for (int j = 0; j < 64; j++) sums[j % 4] += __dp4a(a[i + j * n], a[i * N + j], N) * b[i + j];
#pragma unroll
    for (int j = 0; j < 20; j++) sums[j % 4] += __shfl_xor_sync(~0u, sums[j % 4], 1 << j / 4);
    out[blockIdx.x] = sums[threadIdx.x % 4];
}
EOF
    local i
    for ((i = 1; i < 300; i++)); do
        echo "template __global__ void dots<$i>(const int *, const float *, float *, int);" >> main.cu
    done
}

# Twenty-four files of a few kernels each, behind one header, as in a library of operators.
write_operators() {
    write_small
    cat >> shared.h << 'EOF'
#include <cuda_fp16.h>
#include <string>
#include <vector>
template <class T, int N> __global__ void blend(T *p, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += __expf(float(p[i]) * N);
    p[threadIdx.x] = T(sum);
}
EOF
    local i
    for ((i = 1; i < 24; i++)); do
        cat > "part$i.cu" << EOF
#include "shared.h"
void blend$i(const std::vector<std::string> &types, void *p, int n) {
    for (auto &type : types)
        if (type == "half") blend<__half, $i><<<1, 256>>>((__half *)p, n);
        else blend<float, $i><<<1, 256>>>((float *)p, n);
}
EOF
    done
}

write_files() {
    write_small
    local i
    for ((i = 1; i < $1; i++)); do echo "__global__ void k$i() {}" > "k$i.cu"; done
}

# With its description. The tests' short cuda_runtime.h keeps the first build to minutes, and the C library's headers
# stand in for those that it leaves out.
write_idle() {
    write_files "$1"
    printf '#include <%s.h>\n' assert ctype limits stdint stdio string time > common.h
    jq -n --arg lean "$THRUST/../../data/lean" '{targets: {app: {type: "executable", sources: ["*.cu"], archs: ["90"],
        includes: [$lean], nvcc_flags: ["-include", "common.h"]}}}' > cuninja.json
}
