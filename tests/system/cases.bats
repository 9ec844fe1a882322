#!/usr/bin/env bats
# Each folder in tests/cases is a fault that users have met in other build tools; its README says which.
# Make repeats those that rest on quoting, on the order of steps or on what is rebuilt.
load helpers

build_case() {
    copy_from "tests/cases/$1"
    [ ! -f prepare.sh ] || sh prepare.sh
    build
    lacks warning
    is_settled
}

# The case's edit must reach the program in one plain build.
edit_case() {
    cp build/app before
    sh edit.sh
    plain_build
    run -1 cmp -s before build/app
    is_settled
}

symbols() { run -0 nm "$@"; }

listing() {
    needs cuobjdump
    run -0 cuobjdump "$@"
}

disassemble() {
    needs nvdisasm
    listing -sass "$@"
}

# bats test_tags=once
@test "case: ccbin-everywhere" {
    build_case ccbin-everywhere
    grep -q ' 73;' build/app.dir/device.cu.dir/*.ptx
    [ "$(grep -c 'cxx-wrapper' build/compile_commands.json)" = 1 ]
}

# bats test_tags=once
@test "case: cpp-as-cuda" {
    build_case cpp-as-cuda
    [ "$(find build -name '*.ptx' -printf %f)" = kernels.compute_90.ptx ]
}

@test "case: define-quoting" {
    build_case define-quoting
    for object in main.cu.dir/main.host.o main.cu.dir/main.sm_90.cubin plain.cpp.dir/plain.o; do
        run -0 strings -n 3 "build/app.dir/$object"
        says 'one two  three' 'say "hi"' 'a,b, c' '$HOME $(pwd) ${name} 5$' 'dir\new' "it's" '#1 # two'
    done
}

# bats test_tags=once
@test "case: device-call-across-so" {
    copy_from tests/cases/device-call-across-so
    build_fails
    says 'Undefined reference' 'uses apply_gain(int)' 'shared library "filters"' 'target "app"' '"static"'
}

# bats test_tags=toolkits,once
@test "case: device-lto really inlines across files, and refuses PTX edits" {
    needs_lto
    copy_from tests/cases/device-lto
    build -D archs=90
    sed -i 's/ret;/exit;/' build/app.dir/main.cu.dir/main.compute_90.ptx
    build_fails
    says 'cannot take effect' LTO
    build_fails -U archs
    says 'cannot take effect'
    cuninja ptx reset main.cu
    build
    is_settled
    symbols build/app.dir/dlink.sm_90.cubin
    lacks blend
    sed -i 's/"lto"/"rdc"/' cuninja.json
    build
    symbols build/app.dir/dlink.sm_90.cubin
    says blend
}

# bats test_tags=once
@test "case: dlink-arch-missing" {
    build_case dlink-arch-missing
    listing -lelf build/app.dir/dlink.o
    says sm_80 sm_90
}

# bats test_tags=once
@test "case: dynamic-parallelism" {
    build_case dynamic-parallelism
    grep -q cuda_device_runtime build/app.dir/dlink.sm_90.reg
}

@test "case: embedded-ptx" {
    build_case embedded-ptx
    run -0 readelf -d build/app
    says libcuda.so.1
    lacks stubs cudart
    edit_case
    objcopy -O binary -j .rodata build/app.dir/@embed/scale_ptx.o data
    cmp -n "$(($(wc -c < build/scale.ptx) + 1))" data <(cat build/scale.ptx /dev/zero)
    [ "$(tail -c 8 data | od -An -td8 | xargs)" = "$(wc -c < build/scale.ptx)" ]
}

@test "case: generated-source" {
    build_case generated-source
    edit_case
    [ -d build/app.dir/@build/gen/table.cu.dir ]
}

# bats test_tags=once
@test "case: host-flto" {
    build_case host-flto
    grep -q gnu.lto build/app.dir/main.cpp.dir/main.o
    symbols build/app.dir/dlink.sm_90.cubin
    says triple
}

# bats test_tags=once
@test "case: long-link-line" {
    build_case long-link-line
    symbols build/app
    says part_150
    [ "$(find build/app.dir -name '*.o' -printf '%P ' | wc -c)" -gt $((128 * 1024)) ]
}

# bats test_tags=once
@test "case: mixed-rdc-and-whole" {
    build_case mixed-rdc-and-whole
    grep -q 'NUM_PRELINKED_OBJECTS 2' build/app.dir/dlink.sm_90.reg
    readelf -S build/app.dir/whole.cu.dir/whole.o | grep -q '\.nv_fatbin'
}

@test "case: odd-paths" {
    build_case odd-paths
    edit_case
    grep -q ' 58;' build/app.dir/my*/kernel*/*.ptx
}

# bats test_tags=once
@test "case: options-and-foreach" {
    needs_library cublas
    build_case options-and-foreach
    [ -x build/test_one ]
    [ -x build/test_two ]
    run -0 jq -r '.[] | select(.file | endswith("main.cpp")) | .arguments | map(select(startswith("-D"))) | join(" ")' build/compile_commands.json
    [ "$output" = '-DRECENT_CUDA -DREAL=double -DSTEP=3 -DRELEASE="1_4" -DROWS=2 -DCOLUMNS=5 -DWIDE' ]
    run -0 ldd build/app
    lacks 'not found'
}

# bats test_tags=once
@test "case: pedantic-werror" {
    build_case pedantic-werror
}

# bats test_tags=once
@test "case: per-file-fast-math" {
    build_case per-file-fast-math
    grep -q '\.ftz' build/app.dir/fast.cu.dir/*.ptx
    run -1 grep -q '\.ftz' build/app.dir/precise.cu.dir/*.ptx
}

@test "case: pic-device-link" {
    build_case pic-device-link
    [ -f build/engine.dir/dlink.o ]
    [ ! -e build/app.dir/dlink.o ]
    run -0 ldd build/app
    says "$PWD/build/libengine.so"
}

@test "case: prebuilt-device-archive" {
    build_case prebuilt-device-archive
    sed -i 's/return .*;/return 77777777;/' vendor/poly.cu
    sh prepare.sh
    plain_build
    holds build/app.dir/dlink.o 77777777

    sed -i 's/_90/_80/g' prepare.sh
    sh prepare.sh
    build_fails
    says 'device-linked for sm_90' 'vendor/libpoly.a(poly.o)' 'it holds sm_80'
}

# bats test_tags=once
@test "case: rdc-archive-for-plain-linker" {
    build_case rdc-archive-for-plain-linker
    [ ! -e build/app.dir/dlink.o ]
    local folder
    folder=$(real_nvcc --dryrun x.o 2>&1 | sed -n 's/^#\$ LIBRARIES=.*-L\([^"]*\).*/\1/p' | tail -n 1)
    g++ main.cpp build/libcubes.a "-L$folder" -lcudadevrt -lcudart_static -lrt -lpthread -ldl -o plain
}

# bats test_tags=once
@test "case: rdc-register-limit" {
    build_case rdc-register-limit
    cuninja report --max-registers 32
}

# bats test_tags=once
@test "case: rdc-static-lib-cpp-main" {
    build_case rdc-static-lib-cpp-main
    [ "$(find build -name dlink.o)" = build/app.dir/dlink.o ]
}

# bats test_tags=once
@test "case: same-basename" {
    build_case same-basename
    run -1 cmp -s build/app.dir/{a,b}/util.cu.dir/module_id
}

# bats test_tags=once
@test "case: sm90a-only" {
    build_case sm90a-only
    [ "$(find build -name '*.ptx' -printf %f -o -name '*.cubin' -printf %f | tr -cd a)" = aaaa ]
    [ ! -e build/app.dir/main.cu.dir/main.compute_90.ptx ]
}

@test "case: stale-device-link" {
    build_case stale-device-link
    edit_case
    disassemble build/app.dir/dlink.o
    says 000008ae
}

@test "case: thin-archive" {
    build_case thin-archive
    sed -i 's/return/return 77777777 +/' vendor/twice.cu
    real_nvcc -gencode arch=compute_90,code=sm_90 -dc vendor/twice.cu -o vendor/obj/twice.o
    plain_build
    holds build/app.dir/dlink.o 77777777
}
