#!/usr/bin/env bats
# `cuninja ptx show`, `ptx edit` and `sass`, and the report's marks.
load helpers

# scale.cuh has scale<N>; k.cu has tag and second as well.
several_kernels() {
    tag_program "$@"
    add_second_kernel
    echo 'template <int N> __global__ void scale(int *out) { *out *= N; }' > scale.cuh
    echo '#include "scale.cuh"
void launch() { scale<51525354><<<1, 1>>>(0); scale<7><<<1, 1>>>(0); }' >> k.cu
}

# editor SED_SCRIPT
editor() {
    script ../bin/editor "sed -n \"\${1#+}p\" \"\$2\" > '$BATS_TEST_TMPDIR/opened'; sed -i '$1' \"\$2\""
    export EDITOR=editor VISUAL=
}

@test "show prints one function, up to date, and lists the choices" {
    several_kernels
    gen
    run -0 cuninja ptx show --kernel second
    says '.entry _Z6secondPi' 31323334
    lacks 41424344 .version
    [ "${lines[-1]}" = '}' ]
    sed -i s/31323334/35363738/ k.cu
    run -0 cuninja ptx show --kernel second
    says 35363738
    run -1 cuninja ptx show --kernel scale
    says 'fits 2 functions' 'scale<7>(int*)' 'scale<51525354>(int*)' "--kernel 'scale<"
    lacks _Z
    run -1 cuninja ptx show k.cu
    says 'has 4 kernels'
    run -1 cuninja ptx show --kernel absent
    says 'no function is called'
    echo '__global__ void late() {}' >> k.cu
    run -0 cuninja ptx show --kernel late
    says .entry
}

# bats test_tags=once
@test "a header stands for the kernels that it defines" {
    several_kernels 'sources: ["k.cu", "other.cu"]'
    echo '__global__ void other() {}' > other.cu
    touch unused.cuh
    run -1 cuninja ptx show scale.cuh
    says 'scale.cuh has 2 kernels'
    [ "$(cuninja ptx path scale.cuh)" = "$PTX" ]
    run -1 cuninja ptx path unused.cuh
    says 'included unused.cuh'
    edit_ptx 77777777
    sed -i 's/, 51525354;/, 88888888;/' "$PTX"
    run -0 cuninja ptx diff scale.cuh
    says 88888888
    lacks 77777777
    cuninja ptx reset scale.cuh
    build
    holds build/app 77777777
    lacks_number build/app 88888888
    cuninja ptx pin k.cu
    cuninja ptx unpin scale.cuh
    [ -n "$(ls ptx/k.cu.pins)" ]
}

@test "edit opens the editor at the function, and builds" {
    several_kernels 'archs: ["80-real", "90-real"]'
    gen
    editor s/31323334/77777777/
    run -1 cuninja ptx edit --kernel second
    says '--arch 80' '--arch 90'
    mkdir below
    (cd below && cuninja ptx edit --kernel second --arch 90)
    grep -q 'entry _Z6secondPi' ../opened
    holds build/app 77777777
    editor s/77777777/88888888/
    cuninja ptx edit --kernel second
    holds build/app 88888888
    VISUAL=false run -1 cuninja ptx edit --kernel second
    says 'nothing was built'
    # A stale edit can be opened, and still stops the build.
    sed -i s/31323334/35363738/ k.cu
    rm ../opened
    run -1 cuninja ptx edit --kernel second --arch 90
    says stale
    [ -s ../opened ]
}

# bats test_tags=once
@test "sass shows the built code, and a diff without shifted labels and addresses" {
    needs nvdisasm
    cat > k.cu << 'EOF'
extern "C" __global__ void work(float *p, int n) {
    if (n > 41424344) p[9] = p[8] * 3;
    for (int i = 0; i < n; i++) p[i] = sqrtf(p[i]);
}
extern "C" __global__ void idle(float *p) { *p = 1; }
EOF
    describe 'type: "objects"'
    gen
    run -0 cuninja sass --kernel work
    says MUFU.RSQ '<return address>' sm_90
    lacks '/*0' NOP
    local unbuilt=$output
    build
    [ "$(cuninja sass --kernel work)" = "$unbuilt" ]
    [ "$(grep -c '^    ' <<< "$unbuilt")" = "$(cuninja report --json --filter work | jq '.[0].instructions')" ]
    run -0 cuninja sass --kernel work --diff
    says 'has no edit'

    sed -i '0,/^\tld.param.u32.*/s//&\n\tadd.s32 %r1, %r1, 0;/' "$PTX"
    run -0 cuninja sass --kernel work --diff
    says 'the same code'
    cuninja ptx reset k.cu
    sed -i '0,/^\tld.param.u32.*/s//&\n\tmembar.gl;/' "$PTX"
    run -0 cuninja sass --kernel work --diff
    says '+    MEMBAR' '(compiler)' '(edited)'
    [[ ${lines[-1]} == 'instructions '*' → '*' (+'*'registers'*'spill stores 0'* ]]
    run -1 grep -E '^[-+].*(\.L_x|CALL|return address)' <<< "$output"
    TERM=xterm run -0 command script -qec 'cuninja sass --kernel work --diff' /dev/null
    says $'\e[32m+'
    run -0 cuninja sass --kernel idle --diff
    says 'has no edit'
    sed -i 's/membar.gl/nonsense/' "$PTX"
    run -1 cuninja sass --kernel work --diff
    says "$PTX, line"
}

# bats test_tags=once
@test "show and sass work under the nvcc wrapper" {
    needs nvdisasm
    tag_program
    rm cuninja.json
    cuninja-nvcc -arch=sm_90 -c k.cu
    editor s/41424344/16/
    run -0 cuninja ptx edit k.cu
    says 'your next build'
    run -0 cuninja sass k.cu --diff
    says '(edited)' 'instructions'
    run -0 cuninja ptx show --kernel tag
    lacks 41424344
}

# bats test_tags=once
@test "the report marks edits and pins, shows new code, and fits the terminal" {
    several_kernels
    echo 'namespace a_rather_long_namespace { template <class, int> struct Tile {};
template <class A, class B> __global__ void gemm(A, B) {}
void f() { gemm<<<1, 1>>>(Tile<Tile<float, 128>, 64>(), Tile<double, 1>()); gemm<<<1, 1>>>(Tile<Tile<float, 128>, 64>(), Tile<double, 2>()); } }' >> k.cu
    build
    edit_ptx 77777777 31323334
    cuninja ptx pin --kernel second
    build
    edit_ptx 88888888
    build
    run -0 cuninja report
    says 'tag(int*)  [edited]  [new code]' 'second(int*)  [pinned]'
    [ "$(cuninja report --json | jq -c '[.[] | select(.edited or .pinned) | .symbol] | sort')" = '["_Z3tagPi","_Z6secondPi"]' ]
    COLUMNS=80 run -0 cuninja report
    [ "$(LC_ALL=C.UTF-8 wc -L <<< "$output")" -le 80 ]
    [ "$(grep gemm <<< "$output" | sort -u | wc -l)" = 2 ]
}

# bats test_tags=once
@test "the tuning page's edit applies to its example, and shortens the kernel" {
    needs nvdisasm
    copy_from examples/n-body
    build -D archs=90
    "$NVCC" --version | grep -q 'release 13.0' || skip "the page has the registers of CUDA 13.0"
    editor '/sqrt.rn/d; s/rcp.rn.f32\(.*\)%f35/rsqrt.approx.ftz.f32\1%f34/'
    cuninja ptx edit --kernel pull
    diff <(cuninja ptx diff | grep $'^[-+]\t') <(grep $'^[-+]\t' "$ROOT/docs/tuning.md")
    run -0 cuninja sass --kernel pull --diff
    [[ ${lines[-1]} =~ ^instructions\ [0-9]+\ →\ [0-9]+\ \(-[0-9]{2,}\) ]]
    cuninja ptx pin --kernel pull
    cuninja ptx status --check
}

# bats test_tags=once
@test "an edit of one copy of a relocatable template leaves the report's constant bytes as they were" {
    lean_headers
    copy_from tests/data/two-copies
    build
    local before
    before=$(cuninja report --json | jq -c '[.[].constant] | unique')
    edit_ptx 77777777 41424344 "$(cuninja ptx path b.cu)"
    build
    [ "$(cuninja report --json | jq -c '[.[].constant] | unique')" = "$before" ]
}
