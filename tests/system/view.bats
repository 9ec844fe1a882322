#!/usr/bin/env bats
# `--source`, and the page of `cuninja view`.
# bats file_tags=once
load helpers

wave() {
    lean_headers
    needs nvdisasm
    cat > square.cuh << 'EOF'
__device__ inline float square(float x) {
    return x * x + 0.75f;
}
EOF
    cat > k.cu << 'EOF'
#include "square.cuh"
// </script><img src=x onerror="window.broken = 1"> <!-- {{data}}
template <int N> __global__ void wave(float *p, int n) {
    float sum = N;
    _Pragma("unroll 1") for (int i = 0; i < n; i++)
        sum *= square(p[i]);
    p[0] = sum;
}
template __global__ void wave<3>(float *, int);
EOF
    describe "type: \"objects\", ${1:-}"
}

# The comments between the last line before $1 that is none, and $1.
comments_before() { awk -v wanted="$1" 'index($0, wanted) && !/^\/\// { print kept; exit } { kept = /^\/\// ? kept $0 "|" : "" }' <<< "$output"; }

# Each instruction's file and line: by our comments, and by nvdisasm's of a cubin that plain nvcc has made.
our_lines() { awk '/^\/\/ +[^ ]+:[0-9]+[,:]/ { at = $2; sub(/[,:]$/, "", at) } /^    / { print at }' <<< "$output"; }
nvdisasm_lines() {
    real_nvcc -arch=sm_90 -lineinfo -cubin k.cu -o ../k.cubin
    nvdisasm -c -g ../k.cubin | awk -F'"' '/## File/ { n = split($2, p, "/"); at = p[n] ":" substr($3, 8) + 0 }
        /\/\*[0-9a-f]+\*\// { print at } /EXIT/ { exit }'
}

@test "--source puts the source between the instructions, with no -lineinfo in the build" {
    wave
    build
    run -0 cuninja sass --kernel wave --source
    same_text <(our_lines) <(nvdisasm_lines)
    [[ $(comments_before FFMA) == *'//   square.cuh:2, inlined: return x * x + 0.75f;|' ]]
    same_text <(grep -v '^//' <<< "$output") <(cuninja sass --kernel wave | grep -v '^//')
    run -0 cuninja ptx show --kernel wave --source
    [ "$(comments_before st.global)" = '// k.cu:7: p[0] = sum;|' ]
    same_text <(grep -v '^// ' <<< "$output") <(cuninja ptx show --kernel wave)
    is_settled
    sed -i '1i// moved' k.cu
    edit_ptx 0f3F600000 0f3F400000
    run -0 cuninja sass --kernel wave --source
    [[ $(comments_before 0.875) == *'square.cuh:2, inlined'* ]]
    says 'k.cu:8: p[0] = sum;'
}

@test "--source and the page work under the nvcc wrapper, with -lineinfo or without, against a revision" {
    wave
    rm cuninja.json
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    git init -q
    git add .
    git -c user.name=test -c user.email=test@example.org commit -qm first
    cuninja-nvcc -arch=sm_90 -lineinfo -c k.cu
    run -0 cuninja ptx show k.cu --source
    [ "$(comments_before st.global)" = '// k.cu:7: p[0] = sum;|' ]
    cuninja-nvcc -arch=sm_90 -c k.cu
    sed -i s/0.75f/0.25f/ square.cuh
    run -0 cuninja view --kernel wave --against HEAD
    sed -n 's/.*application\/json">\(.*\)<\/script>/\1/p' "$output" > data.json
    [ "$(jq -c '[.versions[] | .source[].text | select(test("return"))]' data.json)" = \
        '["    return x * x + 0.25f;","    return x * x + 0.75f;"]' ]
}

@test "lines of a copy that compiles to other code are refused" {
    wave
    echo '__global__ void stamp(int *p) { *p = STAMP; }' > k.cu
    # Only the copy is preprocessed into a temporary folder, and there gets another number.
    script ../bin/odd-g++ 'case "$*" in *"-o /tmp/cuninja-"*) n=2 ;; *) n=1 ;; esac; exec g++ -DSTAMP=$n "$@"'
    build -D tools.cxx=odd-g++
    run -1 cuninja sass k.cu --source
    says 'compiles to other code' 'add -lineinfo'
}

@test "the page, in a browser" {
    wave 'sources: ["k.cu", "large.cu"]'
    needs chromium
    printf '%s\n' '__global__ void __launch_bounds__(1024, 2) large(float *p, int n) { float a[40], x = *p;
    _Pragma("unroll") for (int i = 0; i < 40; i++) a[i] = ((volatile float *)p)[i * n];
    _Pragma("unroll 1") for (int j = 0; j < n; j++) _Pragma("unroll") for (int i = 0; i < 40; i++) a[i] *= a[(i + 7) % 40];
    _Pragma("unroll") for (int i = 0; i < 40; i++) x += a[i];
    #define TEN(s) s s s s s s s s s s
    asm volatile(TEN(TEN(TEN(TEN("fma.rn.f32 %0, %0, %0, %0;\n" "fma.rn.f32 %0, %0, %0, %0;\n")))) : "+f"(x));
    *p = x; }' > large.cu
    cuninja ptx show --kernel wave > /dev/null
    edit_ptx 0f3F600000 0f3F400000
    cuninja view --kernel wave --against compiler -o wave.html
    cuninja view --kernel large -o large.html
    "$ROOT/tests/view/run" wave.html large.html
}

@test "gpu: the page has ncu's samples, and most are where the kernel waits for memory" {
    needs_gpu
    needs_cupti
    needs nvdisasm
    needs ncu
    echo '__global__ void chase(const unsigned *next, unsigned *out) {
    unsigned at = threadIdx.x * 4096;
    for (int i = 0; i < 2000; i++) at = next[at] + threadIdx.x * 4096 + i;
    out[threadIdx.x] = at;
}
int main() { unsigned *p; cudaMalloc(&p, 1 << 24); cudaMemset(p, 0, 1 << 24); chase<<<64, 128>>>(p, p + (1 << 21)); cudaDeviceSynchronize(); }' > k.cu
    describe 'archs: ["native"]'
    cuninja capture --kernel chase -- build/app
    run -0 cuninja view --kernel chase -o page.html
    [[ $output != *ERR_NVGPUCTRPERM* ]] || skip "no permission to read the GPU's counters"
    sed -n 's/.*application\/json">\(.*\)<\/script>/\1/p' page.html > data.json
    jq -e '.metrics | has("occupancy") and has("DRAM bandwidth")' data.json
    jq -e '.versions[0] | (.sass | max_by(.samples // 0)) as $hot | $hot.stalls["long scoreboard"] > $hot.samples / 2
        and .source[.ptx[$hot.ptx].source[0]].number == 3' data.json
}
