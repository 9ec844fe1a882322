#!/usr/bin/env bats
load helpers

@test "each change runs only the compilers that it can affect" {
    tag_program
    # Nothing in the toolkit's headers may prevent a skip. One back end shows that.
    [ "$BACKEND" != ninja ] || real_headers
    log_tools
    build
    tools_ran
    cp "$UNIT/k.cudafe" before
    sed -i 's|// top|/* a new\n   comment */\n#define UNUSED 1|; s|(int \*out)|( /* here too */ int *out)|' k.cu
    build
    ran 'CUDAFE k.cu|PTX k.cu compute_90'
    tools_ran ''
    cmp before "$UNIT/k.cudafe"

    describe 'defines: ["ALSO_UNUSED"]'
    build
    tools_ran ''

    sed -i 's/"tag %d/"Tag %d/' k.cu
    build
    tools_ran 'cicc host'

    sed -i 's/\*out = 41424344;/\n*out = 77777777;\n/' k.cu
    build
    tools_ran 'cicc ptxas'
    holds build/app 77777777

    describe 'ptxas_flags: ["-O1"]'
    build
    tools_ran ptxas
    is_settled
}

@test "a warning is no reason to run a step again" {
    tag_program
    sed -i 's/\*out = 4/int unused; &/' k.cu
    log_tools
    build
    says 'never referenced'
    tools_ran
    touch k.cu
    build
    tools_ran ''
}

# Applies one random edit to the model in the variables below, and writes the project.
mutate() {
    draw 11
    case $number in
    0) above+=$'// comment\n' ;;
    1) header+=$'\n\n' ;;
    2) inside+=$'\n' ;;
    3) host=$((host + 1)) ;;
    4) body=$((body + 1)) ;;
    5) [ "$type" = int ] && type=long || type=int ;;
    6) kernels+="static __global__ void added$SEED(int *p) { *p = $SEED; } void call$SEED() { added$SEED<<<1, 1>>>(0); }"$'\n' ;;
    7) macro=$((macro + 1)) ;;
    8) [ "$level" = -O0 ] && level=-O2 || level=-O0 ;;
    9) inside+=' ' ;;
    10) above+="#define UNUSED$SEED"$'\n' ;;
    esac
    printf '%s#define MACRO %s\ninline __host__ __device__ int shared() { return MACRO + %s; }\n' "$header" "$macro" "$1" > k.h
    printf '%s%s#include "k.h"\n%s__global__ void k(%s *p) {%s *p = shared() + %s + %s; }\nint main() { k<<<1, 1>>>(0); return %s + shared() + %s; }\n' \
        "$3" "$above" "$kernels" "$type" "$inside" "$body" "$1" "$host" "$1" > k.cu
    describe "nvcc_flags: [\"$level\", $2]"
}

# same_as_clean SEED PLACE_EXPRESSION FLAGS PRELUDE
same_as_clean() {
    local above='' header='' inside='' kernels='' host=0 body=0 macro=0 type=int level=-O0 number round
    lean_headers
    seed "$1"
    for ((round = 0; round <= ${CUNINJA_EDITS:-4}; round++)); do
        mutate "$2" "$3" "${4:-}"
        build
        [ "$round" = 0 ] && continue
        mv build incremental
        build
        for file in app app.dir/k.cu.dir/k.{o,host.o,compute_90.ptx,sm_90.cubin}; do
            cmp "build/$file" "incremental/$file" || die "round $round"
        done
        rm -r build
        mv incremental build
    done
}

@test "seeded edits give the bytes of a clean build" { same_as_clean 11 0 '"-w"'; }

# bats test_tags=once
@test "seeded edits give the bytes of a clean build, under -g" { same_as_clean 2 0 '"-g"'; }

# bats test_tags=once
@test "seeded edits give the bytes of a clean build, under -lineinfo, with __LINE__" { same_as_clean 7 __LINE__ '"-lineinfo"'; }

# bats test_tags=once
@test "seeded edits give the bytes of a clean build, with source_location" {
    same_as_clean 2 'here()' '"-std=c++20", "--expt-relaxed-constexpr"' \
        $'#include <source_location>\nconsteval int here(std::source_location at = std::source_location::current()) { return at.line() * 100 + at.column(); }\n'
}

# bats test_tags=once
@test "a moved line counts wherever something records it" {
    lean_headers
    script ../bin/debug-c++ 'exec g++ -g "$@"'
    local settings
    for settings in 'host_flags: ["-fsanitize=undefined"]' 'nvcc_flags: ["-lineinfo"]' 'defines: ["PLACE=__builtin_LINE()"]' wrapper; do
        printf '#ifndef PLACE\n#define PLACE 0\n#endif\n__global__ void k(int *p) { *p = 1; }\nint f(int a) { return a + a + PLACE; }\n' > k.cu
        [ "$settings" != wrapper ] || { export CXX=debug-c++; settings=; }
        describe "type: \"objects\", $settings"
        gen
        build
        cp "$UNIT/k.o" before
        sed -i '1i // moved' k.cu
        build
        echo "with: $settings"
        run -1 cmp -s before "$UNIT/k.o"
    done
}
