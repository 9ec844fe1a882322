#!/usr/bin/env bats
# The programs, run. The cases are built for sm_90.
load helpers

needs_sm90() {
    needs_gpu
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | grep -qx 9.0 || skip "no sm_90 GPU"
}

prints() {
    local expected=$1
    shift
    run -0 "${@:-build/app}"
    [ "$output" = "$expected" ] || die "expected: $expected"
}

@test "gpu: every case prints what it should, before and after its edit" {
    needs_sm90
    needs_lto
    local name
    for name in "$ROOT"/tests/cases/*/expected.txt; do
        name=$(basename "$(dirname "$name")")
        echo "case $name"
        mkdir "../$name"
        cd "../$name"
        copy_from "tests/cases/$name"
        [ ! -f prepare.sh ] || sh prepare.sh
        build
        build/app | diff - expected.txt
        [ -f edit.sh ] || continue
        sh edit.sh
        plain_build
        build/app | diff - expected-after-edit.txt
    done
}

@test "gpu: every example prints what it should" {
    needs_gpu
    local name
    for name in "$ROOT"/examples/*/expected.txt; do
        cuninja build --backend "$BACKEND" -f "$(dirname "$name")/cuninja.json" -B "${name//\//_}"
        "./${name//\//_}/app" | diff - "$name"
    done
}

@test "gpu: the Thrust workload runs an edit of its source, and of its PTX" {
    needs_sm90
    copy_from tests/workloads/thrust
    build
    prints 'tag 4242 sum 499500'
    sed -i 's/4242/5151/' sort.cu
    plain_build -j2
    prints 'tag 5151 sum 499500'
    sed -i 's/5151/7777/' build/app.dir/sort.cu.dir/sort.compute_90.ptx
    plain_build
    prints 'tag 7777 sum 499500'
}

@test "gpu: so does a device function in an rdc library, as cubin and as PTX alone" {
    needs_sm90
    copy_from examples/rdc-library
    build
    sed -i 's/1000/2000/' "$(cuninja ptx path src/term.cu --arch 90)"
    plain_build
    prints 'sum 8014'
    rm -r build
    build -D archs=80-virtual
    prints 'sum 4014'
}

@test "gpu: a carried edit prints its own format string" {
    needs_sm90
    printf '%s\n' '#include <stdio.h>
__global__ void mine() { printf("mine %d\n", 41424344); }
int main() { mine<<<1, 1>>>(); return cudaDeviceSynchronize(); }' > k.cu
    local flags
    for flags in -O3 -G; do
        rm -rf build
        sed -i '/theirs/d' k.cu
        describe "nvcc_flags: [\"$flags\"]"
        build
        edit_ptx 77777777
        sed -i '2i __global__ void theirs() { printf("theirs %d\\n", 1); }' k.cu
        build
        prints 'mine 77777777'
    done
}

@test "gpu: an edited template kernel wins the device link from either file" {
    needs_sm90
    copy_from tests/data/two-copies
    local source
    for source in a.cu b.cu; do
        build
        edit_ptx 77777777 41424344 "$(cuninja ptx path "$source")"
        build
        prints '77777777 77777777'
        cuninja ptx reset "$source"
    done
}

@test "gpu: a program and its shared library can both link one rdc library" {
    needs_sm90
    copy_from examples/rdc-library
    echo '#include "series.h"
int twice() { return 2 * sum_of_terms(4); }' > twice.cpp
    sed -i 's/^int main/int twice();\n&/; s/sum_of_terms(4)/& + twice()/' main.cpp
    jq '.targets.twice = {type: "shared", sources: ["twice.cpp"], deps: ["series"]} | .targets.app.deps += ["twice"]' \
        "$ROOT/examples/rdc-library/cuninja.json" > cuninja.json
    build
    prints 'sum 12042'
}

@test "gpu: native, hand-written PTX, the shared runtime and plain nvcc" {
    needs_sm90
    copy_from tests/data/hand-written
    build -D archs=native
    prints 'got 77777777'
    [ -f build/app.dir/main.cu.dir/main.sm_90.cubin ]
    nvcc_with_new_step
    build -D tools.nvcc=future-nvcc
    says 'NVCC main.cu'
    prints 'got 77777777'
}

# bats test_tags=once
@test "gpu: the Makefile workload runs, and takes an edit, in all three ways" {
    needs_sm90
    copy_from tests/workloads/makefile-repo
    set_cuda_home
    make -j4 NVCC=cuninja-nvcc
    prints "$(cat expected.txt)" ./app
    prints 'threads 96' ./single
    sed -i 's/4242/7777/' "$(cuninja ptx path kernels.cu --arch 90)"
    make NVCC=cuninja-nvcc
    prints $'tag 7777\nsum 138' ./app

    make clean
    cuninja import -- make "NVCC=$NVCC"
    for BACKEND in ninja make; do
        rm -rf build
        build
        prints "$(cat expected.txt)"
        prints 'threads 96' build/single
        sed -i 's/4242/8888/' "$(cuninja ptx path kernels.cu --arch 90)"
        plain_build
        prints $'tag 8888\nsum 138'
    done
    printf 'include build/cuninja.mk\nown: $(app_OBJS) $(app_DLINK_OBJ)\n\t$(CXX) $^ -o $@ $(app_LDLIBS)\n' > own.mk
    sed -i 's/8888/9999/' "$(cuninja ptx path kernels.cu --arch 90)"
    make -f own.mk
    prints $'tag 9999\nsum 138' ./own
}
