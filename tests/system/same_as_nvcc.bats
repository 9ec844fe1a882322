#!/usr/bin/env bats
# bats file_tags=once
load helpers

tricky_source() {
    cat > k.cu << 'EOF'
#include <assert.h>
#include <stdio.h>
namespace { __global__ void anonymous(int *p) { printf("%d\n", *p); assert(*p); } }
static __device__ int table[2] = {1, 2};
__device__ __noinline__ float divide(float x) { return table[0] / x; }
template <class T> __global__ void generic(T *p) { *p = divide(*p); }
static __global__ void local(int *p) { *p = __LINE__; }
int main() { anonymous<<<1, 1>>>(0); local<<<1, 1>>>(0); generic<float><<<1, 1>>>(0); }
EOF
}

# Runs nvcc's own commands in a shell, as nvcc does, but with our module id.
nvcc_with_our_id() {
    mkdir ref
    cp "$UNIT/module_id" ref/k.module_id
    real_nvcc --dryrun --keep --keep-dir ref "$@" k.cu -o ref/k.o 2>&1 |
        sed -En "s/^#\\$ //; T; s/ --gen_module_id_file//; s/^([A-Z_]+)=(.*)/export \1='\2'/; p" > ref/commands
    sh -e ref/commands
}

# Under -G, ptxas notes its own file names in the cubin, so that no two nvcc runs agree there either.
sections_of() {
    local name
    for name in $(readelf -SW "$1" 2> /dev/null | grep -oE '\] \.[^ ]+' | cut -c3- | grep -v tkinfo); do
        readelf -x "$name" "$1" 2> /dev/null
    done
}

# same_device_code MEMBERS NVCC_FLAG...
same_device_code() {
    tricky_source
    describe "archs: [\"80-real\", \"90\"], $1"
    shift
    build
    nvcc_with_our_id -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' "$@"
    cmp ref/k.compute_80.ptx "$UNIT/k.compute_80.ptx"
    cmp ref/k.compute_90.ptx "$PTX"
    [ -s "$UNIT/module_id" ]
    grep -q "$(cat "$UNIT/module_id")" "$PTX"
    if [[ " $* " == *" -G "* ]]; then
        same_text <(sections_of ref/k.compute_90*.cubin) <(sections_of "$UNIT/k.sm_90.cubin")
        return
    fi
    cmp ref/k.compute_80*.cubin "$UNIT/k.sm_80.cubin"
    cmp ref/k.compute_90*.cubin "$UNIT/k.sm_90.cubin"
    cmp ref/k.fatbin "$UNIT/k.fatbin"
}

# bats test_tags=toolkits
@test "whole-program PTX, cubins and fatbin are nvcc's" {
    same_device_code 'nvcc_flags: ["-O3"]' -c -O3
}

# bats test_tags=toolkits
@test "relocatable PTX, cubins and fatbin are nvcc's, with -lineinfo and fast math" {
    same_device_code 'rdc: true, nvcc_flags: ["-lineinfo", "--use_fast_math"]' -dc -lineinfo --use_fast_math
    grep -q 'div.approx' "$PTX"
    grep -q "\.file.*$PWD/k.cu" "$PTX"
}

@test "so are they under -G, and with ptxas flags" {
    same_device_code 'nvcc_flags: ["-G", "-g"], ptxas_flags: ["-dlcm=cg"]' -c -G -g -Xptxas -dlcm=cg
    grep -q '\.debug_info' "$PTX"
}

@test "a cubin that spills is that of a plain nvcc run" {
    cp "$ROOT/tests/data/spills.cu" k.cu
    describe 'type: "cubin", nvcc_flags: ["-maxrregcount=24"]'
    build
    real_nvcc -cubin -gencode arch=compute_90,code=sm_90 -maxrregcount=24 k.cu
    cmp k.cubin build/app.cubin
}

# bats test_tags=toolkits
@test "our objects link and device-link with nvcc's, either way round" {
    echo '__device__ int ours() { return 41424344; }' > k.cu
    echo '__device__ int ours(); __global__ void k(int *p) { *p = ours(); } int main() { k<<<1, 1>>>(0); }' > theirs.cu
    real_nvcc -arch=sm_90 -dc theirs.cu
    describe 'rdc: true, libs: ["theirs.o"]'
    build
    holds build/app 41424344
    real_nvcc -arch=sm_90 theirs.o "$UNIT/k.o" -o linked
    holds linked 41424344
}

# bats test_tags=toolkits
@test "the device link keeps just the kernels that nvcc's keeps, such as one that only C++ launches" {
    printf '%s\n' '__global__ void used(int *p) { *p = 1; }' '__global__ void by_address(int *p) { *p = 41424344; }' \
        'int main() { used<<<1, 1>>>(0); }' > k.cu
    echo 'void by_address(int *); void *kernel = (void *)by_address;' > other.cpp
    "${CXX:-g++}" -c other.cpp
    ar rcs libother.a other.o
    ar rcsT libthin.a other.o
    # linked_like_nvcc MEMBERS [FILE]
    linked_like_nvcc() {
        describe "rdc: true, $1"
        build
        real_nvcc -arch=sm_90 -dlink -cubin "$UNIT/k.o" "${@:2}" -o theirs.cubin
        same_text <(readelf -SW theirs.cubin 2> /dev/null | grep -o '\.text\.[^ ]*') \
            <(readelf -SW build/app.dir/dlink.sm_90.cubin 2> /dev/null | grep -o '\.text\.[^ ]*')
    }
    linked_like_nvcc ''
    run -0 cuninja report --filter by_address
    readelf -SW theirs.cubin 2> /dev/null | grep -q by_address || says '[not linked]'
    linked_like_nvcc 'libs: ["libother.a"]' libother.a
    linked_like_nvcc 'libs: ["libthin.a"]' libother.a
    linked_like_nvcc 'sources: ["k.cu", "other.cpp"]' other.o
    holds build/app.dir/dlink.sm_90.cubin 41424344
    run -0 cuninja report
    lacks '[not linked]'
    echo 'int more;' >> other.cpp
    build
    lacks DLINK
}

# bats test_tags=toolkits
@test "the fatbin's wrapper and section are as in nvcc's object" {
    tag_program
    real_headers
    local mode found=''
    for mode in false true; do
        describe "rdc: $mode"
        build
        nvcc_with_our_id -gencode arch=compute_90,code=sm_90 "-rdc=$mode" -c
        for section in .nvFatBinSegment .nv_fatbin __nv_relfatbin; do
            objcopy -O binary -j "$section" ref/k.o theirs
            objcopy -O binary -j "$section" "$UNIT/k.o" ours
            cmp theirs ours
            [ ! -s ours ] || found+=" $section"
        done
        same_text <(nm -gj ref/k.o) <(nm -gj "$UNIT/k.o")
        rm -r ref
    done
    [ "$found" = ' .nvFatBinSegment .nv_fatbin .nvFatBinSegment __nv_relfatbin' ]
    readelf -lW build/app | grep -E 'GNU_STACK.* RW '
}

@test "names and code are the same in another checkout and build folder" {
    lean_headers
    tricky_source
    describe 'rdc: true'
    build
    mkdir ../other
    cp k.cu cuninja.json ../other
    cuninja build -f ../other/cuninja.json -B ../deep/er
    cmp "$PTX" ../deep/er/app.dir/k.cu.dir/k.compute_90.ptx
}

# bats test_tags=toolkits
@test "each option in nvcc --help is read with its value, and no switch is taken for -l or -L" {
    tag_program 'nvcc_flags: ["FLAG"]'
    local long rest name count=0 description
    description=$(< cuninja.json)
    while read -r long rest; do
        [[ $rest =~ \((-[^\)]+)\) ]] || continue
        for name in "$long" "${BASH_REMATCH[1]}"; do
            # Hundreds of rounds, where jq and `run` would cost more than gen.
            echo "${description/FLAG/$name}" > cuninja.json
            output=$(cuninja gen 2>&1) || [ $? = 1 ]
            if [[ $rest != '('* ]]; then
                says "$name lacks its value"
            elif [[ $name != *-shared ]]; then
                lacks 'does not reach the link'
            fi
            count=$((count + 1))
        done
    done < <("$NVCC" --help | grep '^--' | grep -vE '^--(help|version) ')
    [ "$count" -gt 200 ]
}

@test "flags that nvcc would act on, and a build cannot, get a note" {
    tag_program 'nvcc_flags: ["-cudart", "shared", "--keep"]'
    run -0 gen
    says '"-cudart" in "nvcc_flags" does not reach the link; use the key "cudart"' '"--keep" in "nvcc_flags" has no effect'
}
