#!/usr/bin/env bats
# bats file_tags=once
load helpers

figure() { cuninja report --json --filter "$1" --arch 90 | jq ".[0].$2"; }

# bats test_tags=toolkits
@test "the figures are those of ptxas -v, and checks fail on them" {
    cp "$ROOT/tests/data/spills.cu" k.cu
    describe 'type: "objects", archs: ["80-real", "90-real"], nvcc_flags: ["-maxrregcount=24"]'
    log_tools
    build
    lacks 'ptxas info'
    tools_ran 'cicc cicc host ptxas ptxas'
    run -0 real_nvcc -cubin -arch=sm_90 -maxrregcount=24 -Xptxas -v k.cu
    says "$(figure hungry stack) bytes stack frame, $(figure hungry spill_stores) bytes spill stores, $(figure hungry spill_loads) bytes spill loads" \
        "Used $(figure hungry registers) registers" ", $(figure hungry shared) bytes smem"
    [ "$(figure hungry spill_stores)" -gt 0 ]
    [ "$(figure modest constant)" -gt 0 ]
    [ "$(cuninja report --json | jq length)" = 4 ]
    run -1 cuninja report --no-spills
    says 'hungry(float*) (k.cu, sm_90) spills'
    cuninja report --no-spills --filter modest
    cuninja report --max-registers 24
    run -1 cuninja report --max-registers 23
    run -1 cuninja report --no-spills --filter nothing
    run -0 command script -qec 'cuninja report' /dev/null
    says $'\e[1;31m'
    tools_ran ''

    describe 'type: "objects", archs: ["80-real", "90-real"], nvcc_flags: ["-maxrregcount=32"]'
    build
    run -0 cuninja report app
    says 'registers 24 → 32'
    lacks $'\e['
    [ "$(figure hungry previous.registers)" = 24 ]
}

# bats test_tags=once
@test "an edit of a relocatable template that two files instantiate adds no constant memory" {
    lean_headers
    printf '%s\n' 'extern __device__ int g;' 'template <int N> __global__ void bare() { g = 41424344; }' \
        'template <int N> __global__ void with(int *out) { *out = 41424344; }' > t.cuh
    printf '%s\n' '#include "t.cuh"' '__device__ int g;' 'int main() { bare<1><<<1, 1>>>(); with<1><<<1, 1>>>(0); }' > k.cu
    printf '%s\n' '#include "t.cuh"' 'void other() { bare<1><<<1, 1>>>(); with<1><<<1, 1>>>(0); }' > other.cu
    describe 'rdc: true, sources: ["k.cu", "other.cu"]'
    build
    local bare with
    bare=$(figure bare constant)
    with=$(figure with constant)
    [ "$bare" -gt 0 ]
    edit_ptx 77777777
    build
    holds build/app 77777777
    [ "$(figure bare constant)" = "$bare" ]
    [ "$(figure with constant)" = "$with" ]
}

@test "spills are counted only from the PTX that was assembled" {
    lean_headers
    cp "$ROOT/tests/data/spills.cu" k.cu
    describe 'type: "objects", nvcc_flags: ["-maxrregcount=24"]'
    build
    edit_ptx 1073741824 1065353216
    [ "$(figure hungry spill_stores)" = null ]
    run -1 cuninja report --no-spills --filter hungry
    build
    [ "$(figure hungry spill_stores)" -gt 0 ]
    [ "$(figure hungry previous)" = null ]
}

@test "for rdc code they are the figures after the device link, with the callees' spills" {
    lean_headers
    sed 's/__global__ void hungry/__device__ void hungry/' "$ROOT/tests/data/spills.cu" > callee.cu
    echo '__device__ void hungry(float *); __global__ void caller(float *p) { hungry(p); } int main() { caller<<<1, 1>>>(0); }' > k.cu
    describe 'rdc: true, sources: ["*.cu"], nvcc_flags: ["-maxrregcount=40"], nvlink_flags: ["-v"]'
    build
    says "used $(figure caller registers) registers" "$(figure caller stack) stack" "$(figure caller shared) bytes smem"
    [ "$(figure caller registers)" = 40 ]
    [ "$(figure caller spill_stores)" -gt 0 ]
    [ "$(cuninja report --json --filter caller | jq length)" = 1 ]
}

@test "a .sass target holds the disassembly with source lines, or names the package" {
    tag_program 'nvcc_flags: ["-lineinfo"]'
    if ! cuninja doctor | grep -q 'nvdisasm */'; then
        build_fails app-sass
        says cuda-nvdisasm
        needs nvdisasm
    fi
    build app-sass
    grep -q 'k.cu", line 3' "$UNIT/k.sm_90.sass"
    grep -q EXIT "$UNIT/k.sm_90.sass"
}
