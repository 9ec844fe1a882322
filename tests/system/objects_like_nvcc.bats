#!/usr/bin/env bats
# bats file_tags=once
# What a build can see of an object, and of the files beside it, is as with nvcc.
load helpers

small_source() {
    lean_headers
    echo 'namespace { __global__ void k(int *p) { *p = 41424344; } } void go() { k<<<1, 1>>>(0); }' > k.cu
}

# A library of k.cu and an embedded file; MEMBERS add to its target.
describe_with_data() {
    echo data > data.txt
    describe "type: \"static\", embed: {blob: \"data\"}, $1"
    jq '.targets.data = {type: "command", run: ["cp", "data.txt", "${build}/blob"], outputs: ["${build}/blob"]}' cuninja.json > next
    mv next cuninja.json
}

features() { readelf -n "$1" | grep -o 'feature: .*'; }

# The x86 toolkit's headers serve for a compile.
needs_cross_compiler() {
    [ "$(uname -m)" = x86_64 ] || skip "not on x86"
    needs aarch64-linux-gnu-g++
    CPATH=$(real_nvcc --dryrun -c k.cu 2>&1 | sed -n 's/^#$ INCLUDES="-I\([^"]*\)".*/\1/p')
    export CPATH
}

@test "an object has the host compiler's branch protection, and no more" {
    [ "$(uname -m)" = x86_64 ] || skip "not on x86"
    small_source
    cuninja-nvcc -Xcompiler -fcf-protection=full -c k.cu
    [ "$(features k.o)" = 'feature: IBT, SHSTK' ]
    cuninja-nvcc -Xcompiler -fcf-protection=return -c k.cu
    [ "$(features k.o)" = 'feature: SHSTK' ]
    describe_with_data 'host_flags: ["-fcf-protection=full"]'
    build
    ld -r --whole-archive build/libapp.a -o all.o
    nm all.o | grep -q blob_size
    [ "$(features all.o)" = 'feature: IBT, SHSTK' ]
}

@test "a cross build makes objects for aarch64, with their branch protection" {
    small_source
    needs_cross_compiler
    cuninja-nvcc -ccbin aarch64-linux-gnu-g++ -Xcompiler -mbranch-protection=standard -dc k.cu
    [[ $(features k.o) == 'feature: BTI, PAC'* ]]
    readelf -S k.o | grep -q __nv_relfatbin
    describe_with_data 'host_flags: ["-mbranch-protection=bti"]'
    build -D tools.cxx=aarch64-linux-gnu-g++
    aarch64-linux-gnu-ld -r --whole-archive build/libapp.a -o all.o
    holds all.o 41424344
    [ "$(features all.o)" = 'feature: BTI' ]
}

@test "in a program of several objects, each wrapper points at its own fatbin" {
    small_source
    echo '__global__ void other() {} int main() {}' > main.cu
    cuninja-nvcc -c k.cu main.cu
    real_nvcc -Xcompiler -no-pie k.o main.o -o app
    objcopy -O binary -j .nvFatBinSegment app wrappers
    local address
    for address in $(od -An -v -w24 -tx8 wrappers | awk '{ print $2 }' | sort -u); do
        objdump -s "--start-address=0x$address" "--stop-address=$((0x$address + 4))" -j .nv_fatbin app
    done > starts
    # The device link adds the third.
    [ "$(grep -c ' 50ed55ba ' starts)" = 3 ]
}
