#!/usr/bin/env bats
# Whether a base has changed, and what changed it, is judged by the toolkit and not by the text of the PTX.
# bats file_tags=once
load helpers
load pinning

# cicc_does SED_SCRIPT: from now on, that is done to all PTX that cicc makes.
cicc_does() {
    echo "$1" > "$BATS_TEST_TMPDIR/cicc.sed"
    script "$BATS_TEST_TMPDIR/bin/odd-cicc" '"$@" || exit; case $1 in *cicc) while [ "$1" != -o ]; do shift; done
        sed -i -f '"$BATS_TEST_TMPDIR"'/cicc.sed "$2";; esac'
}

odd_kernels() {
    two_kernels
    echo '__global__ void c(const char **p) { *p = __FILE__; }' >> k.cu
    jq '.tools.launcher = "odd-cicc"' cuninja.json > new
    mv new cuninja.json
    cicc_does ''
}

RENUMBER='s/%rd/%renamed/g'
OTHER_CODE='s/^\tret;/\tnanosleep.u32 5;\n&/'

@test "a pin and an edit apply wherever the compiler's input is the same, whatever PTX it makes" {
    odd_kernels
    pinned a
    tune b
    build
    cicc_does "$OTHER_CODE"
    clean
    build
    grep -q nanosleep "$PTX"
    holds_all "$CUBIN" 77777777 66666666

    mkdir ../clone
    cp -r k.cu ptx ../clone
    jq '.name = "other"' cuninja.json > ../clone/cuninja.json
    cd ../clone
    sed -i '1i // A comment is no input.' k.cu
    build -B ../elsewhere
    holds ../elsewhere/app.cubin 77777777
    check -B ../elsewhere
    echo 'int host_code;' >> k.cu
    build_fails
    says 'is stale'
}

@test "a base that gives the same machine code is the same, also to a pin of format 2" {
    odd_kernels
    echo '__device__ __noinline__ int f(int *p) { return *p + 71727374; } __global__ void d(int *p) { *p = f(p); }' >> k.cu
    edit_ptx 88888888 71727374 "$(cuninja ptx path k.cu)"
    pinned a
    pins_are 'a f'
    sed -i '1s/3/2/; /cuninja-input/d' ptx/k.cu.pins/*.ptx
    tune b
    build
    cicc_does "$RENUMBER"
    echo 'int host_code;' >> k.cu
    build
    grep -q %renamed "$PTX"
    holds_all "$CUBIN" 77777777 66666666 88888888
    change_source ab
    sed -i s/71727374/71727375/ k.cu
    build_fails
    says 'pin of void a<64>' 'hand edit of b(' 'pin of f('
}

@test "a pin is skipped only if the source still fits it under the pin's own flags" {
    two_kernels 'defines: ["VERSION=1"]'
    echo '__global__ void c(float *p) { p[0] = p[1] / p[2]; p[3] = 5; }' >> k.cu
    sed -i '/entry _Z1cPf/,/^}/s/1084227584/1084227585/' "$(cuninja ptx path k.cu)"
    pinned b
    pins_are 'b c'
    describe 'type: "cubin", defines: ["VERSION=2"], nvcc_flags: ["--use_fast_math"], rdc: true'
    build
    says 'skipped the pin of c(float*)'
    holds "$CUBIN" 66666666
    change_source b
    build_fails
    says 'pin of b(int volatile*)' 'is stale'
    lacks 'pin of c('
    sed -i 's/void b(/void renamed(/' k.cu
    build_fails
    says 'no longer makes a kernel of that name'
    describe 'type: "cubin", nvcc_flags: ["-G"]'
    build
    says 'skipped the pin of b('
}

@test "a target with other flags leaves a stale pin to the target that it was made in" {
    two_kernels
    sed -i 's/61626364/61626364 + TILE - 64/' k.cu
    jq '.targets.wide = .targets.app + {defines: ["TILE=128"]}' cuninja.json > both
    mv both cuninja.json
    tune b k.cu --target app
    cuninja ptx pin k.cu
    change_source b
    build wide
    says 'skipped the pin of b('
    build_fails app
}
