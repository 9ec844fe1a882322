#!/usr/bin/env bats
# `cuninja diff`, against each kind of side.
# bats file_tags=once
load helpers

commit() {
    [ -d .git ] || git init -q
    git add -A
    git -c user.name=test -c user.email=test@example.org commit -qm "${1:-change}"
}

# a.cu and b.cu have a kernel each, and b.cu includes b.h.
two_sources() {
    lean_headers
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    echo '__global__ void a(int *p) { *p = *p * 3 + SCALE; }' > a.cu
    echo '#include "b.h"
__global__ void b(int *p) { *p = OFFSET; }' > b.cu
    echo '#define OFFSET 5' > b.h
    describe 'type: "static", sources: ["*.cu"], defines: ["SCALE=2"]'
}

makefile() {
    rm cuninja.json
    echo '*.o' > .gitignore
    printf '%s\n' 'FLAGS = -DSCALE=2' 'ARCH = sm_80' 'all: $(patsubst %.cu,%.o,$(wildcard *.cu))' \
        '%.o: %.cu; nvcc -arch=$(ARCH) $(FLAGS) -MMD -MF $@.d -c $< -o $@' > Makefile
}

# changes EXPECTED ARGUMENT...: all rows but the same ones, as "kernel:change ...".
changes() {
    local expected=$1 found
    shift
    found=$(cuninja diff --json "$@" | jq -r 'map(select(.change != "same") | "\(.kernel | sub("\\(.*"; "")):\(.change)") |
        sort | join(" ")')
    [ "$found" = "$expected" ] || die "found: $found, expected: $expected"
}

state() { find . \( -name build -o -name .cuninja \) -prune -o -type f -printf '%p %s %T@ %C@\n' | sort; }

# A kernel that keeps $1 doubles in 32 registers.
spilling() {
    echo "__global__ void __launch_bounds__(1024, 2) heavy(double *p, int n) { double a[$1];
    _Pragma(\"unroll\") for (int i = 0; i < $1; i++) a[i] = p[i * n];
    _Pragma(\"unroll 1\") for (int j = 0; j < n; j++) _Pragma(\"unroll\") for (int i = 0; i < $1; i++) a[i] = a[i] * a[(i + 7) % $1] + j;
    _Pragma(\"unroll\") for (int i = 0; i < $1; i++) p[i * n] = a[i]; }" > heavy.cu
}

@test "the previous build: what changed, came and went" {
    two_sources
    build
    run -1 cuninja diff
    says 'no previous build'
    sed -i 's/\* 3/* *p/' a.cu
    echo '__global__ void late() {}' >> a.cu
    changes 'a:changed late:added'
    build
    run -1 cuninja diff --exit-code
    says '1 kernel changed, 1 added, 1 the same' 'a(int*)  [a.cu]'
    rm b.cu
    build
    changes b:removed
    sed -i '1i// moved' a.cu
    build
    run -0 cuninja diff --exit-code
    says 'No difference from the previous build'
}

@test "a revision: only what differs is compiled, once, and nothing is touched" {
    two_sources
    echo '__global__ void gone() {}' > gone.cu
    commit
    rm gone.cu
    echo '__global__ void came() {}' > came.cu
    sed -i s/5/6/ b.h
    log_tools
    build
    tools_ran
    local before
    before=$(state; cat build/.cuninja/folder.json)
    changes 'b:changed came:added gone:removed' HEAD
    tools_ran 'cicc cicc ptxas ptxas'
    changes 'b:changed came:added gone:removed' HEAD
    tools_ran ''
    [ "$(state; cat build/.cuninja/folder.json)" = "$before" ]
    is_settled
    commit
    sed -i s/SCALE=2/SCALE=4/ cuninja.json
    changes a:changed HEAD
    changes 'b:changed came:added gone:removed' HEAD~ HEAD
}

@test "a revision has its own generated headers, submodules and answers to __has_include" {
    two_sources
    mkdir lib
    echo '#define SCALE 2' > lib/scale.h
    (cd lib && commit)
    mv b.h lib.in
    sed -i '1i#include "lib/scale.h"' a.cu
    echo '#if __has_include("extra.h")
__global__ void extra() {}
#endif' > c.cu
    describe 'type: "static", sources: ["*.cu"], deps: ["header"], includes: ["${build}"]'
    jq '.targets.header = {type: "command", run: ["cp", "${root}/lib.in", "${build}/b.h"], inputs: ["lib.in"],
        outputs: ["${build}/b.h"]}' cuninja.json > new && mv new cuninja.json
    commit 2> /dev/null
    changes '' HEAD
    sed -i s/5/6/ lib.in
    sed -i s/2/3/ lib/scale.h
    touch extra.h
    changes 'a:changed b:changed extra:added' HEAD
}

@test "the compiler's code and the pin, and a revision's pins" {
    tag_program 'type: "static"'
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    build
    commit
    edit_ptx 77777777
    changes tag:changed pin
    cuninja ptx pin k.cu
    changes '' pin
    changes tag:changed compiler
    changes tag:changed HEAD
    commit
    changes '' HEAD
    edit_ptx 88888888 77777777
    changes tag:changed HEAD
}

@test "under the nvcc wrapper, with a Makefile whose flags change" {
    two_sources
    makefile
    echo '__global__ void gone() {}' > gone.cu
    commit
    rm gone.cu
    cuninja exec -- make -s ARCH=sm_90
    sed -i s/5/41424344/ b.h
    local before
    before=$(state)
    changes b:changed
    changes 'b:changed gone:removed' HEAD
    [ "$(state)" = "$before" ]
    sed -i s/SCALE=2/SCALE=3/ Makefile
    cuninja exec -- make -sB ARCH=sm_90
    changes 'a:changed b:changed'
    changes 'a:changed b:changed gone:removed' HEAD
    edit_ptx 77777777 41424344 "$(cuninja ptx path b.cu)"
    changes b:changed compiler
}

@test "under the nvcc wrapper, a revision generates its own headers and sources" {
    two_sources
    makefile
    rm a.cu b.h
    echo '#!/bin/sh
echo "#define OFFSET 5"' > make-header
    chmod +x make-header
    echo '__global__ void made(int *p) { *p = 7; }' > made.txt
    printf '%s\n' 'FLAGS += -Iout' 'all: made.o' 'b.o: out/b.h' 'out/b.h: make-header; mkdir -p out; $(PWD)/make-header > $@' \
        'made.cu: made.txt; cp $< $@' '.SECONDARY:' >> Makefile
    echo out >> .gitignore
    commit
    cuninja exec -- make -s
    changes '' HEAD
    sed -i s/5/6/ make-header
    run -1 cuninja diff HEAD
    says 'HEAD generates another out/b.h' 'run your build'
    sed -i s/7/8/ made.txt
    cuninja exec -- make -s
    local before
    before=$(state)
    changes 'b:changed made:changed' HEAD
    [ "$(state)" = "$before" ]
    git checkout -q .
    sed -i 's/make-header >/make-header | tr 5 9 >/' Makefile
    cuninja exec -- make -sB
    changes b:changed HEAD
    git checkout -q .
    cuninja exec -- make -sB
    changes '' HEAD
}

@test "an untracked header that the revision cannot generate stops it, once its source may have changed" {
    two_sources
    echo 'echo "#define OFFSET 5" > b.h' > configure
    echo b.h > .gitignore
    touch README.md
    commit
    echo news > README.md
    changes '' HEAD
    sed -i s/5/6/ configure b.h
    run -1 cuninja diff HEAD
    says 'cannot tell what b.h was in HEAD' 'changed: configure' 'cuninja diff OLD NEW'
    rm -r build
    makefile
    echo b.h >> .gitignore
    printf '%s\n' "b.h: configure; cd $PWD && sh configure" >> Makefile
    commit
    sed -i s/6/7/ configure
    cuninja exec -- make -s b.h b.o
    local before
    before=$(state)
    run -1 cuninja diff HEAD
    says 'cannot tell what b.h was in HEAD'
    [ "$(state)" = "$before" ]
    git checkout -q .
    ln -sf a.cu b.h
    sed -i 's/SCALE;/SCALE + 1;/' a.cu
    sed -i s/OFFSET/1/ b.cu
    git -c user.name=test -c user.email=test@example.org commit -qm link b.cu
    run -1 cuninja diff HEAD
    says "a link to the checkout's a.cu"
}

@test "under the nvcc wrapper, flags from any file count, and the build must have them" {
    two_sources
    makefile
    echo -DSCALE=2 > flags.txt
    sed -i 's/-DSCALE=2/$(shell cat flags.txt)/' Makefile
    echo 'nvcc -arch=sm_90 -DSCALE=2 -c a.cu' > compile
    commit
    cuninja exec -- make -s a.o
    echo -DSCALE=3 > flags.txt
    run -1 cuninja diff HEAD
    says 'a.cu was last compiled before flags.txt changed its flags' 'make -B'
    cuninja exec -- make -sB a.o
    changes a:changed HEAD
    cuninja exec -- make -sB a.o FLAGS=-DSCALE=2
    changes '' HEAD
    git checkout -q .
    sed -i s/=2/=3/ compile
    cuninja exec -- sh compile
    run -1 cuninja diff HEAD
    says 'it has another compile' 'cuninja diff OLD NEW'
}

@test "under CMake, outside the checkout, with other flags, generated headers and downloads" {
    two_sources
    rm cuninja.json
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'set(CMAKE_CUDA_COMPILER_FORCED ON)' 'project(p CUDA)' \
        'add_library(p a.cu b.cu)' 'target_compile_definitions(p PRIVATE SCALE=2)' \
        'include(FetchContent)' "FetchContent_Declare(lib URL $BATS_TEST_TMPDIR/1.tar)" 'FetchContent_MakeAvailable(lib)' \
        'include_directories(${CMAKE_BINARY_DIR} ${lib_SOURCE_DIR})' 'configure_file(b.in b.h)' \
        'add_custom_command(OUTPUT c.h COMMAND cp ${CMAKE_SOURCE_DIR}/c.in c.h)' 'target_sources(p PRIVATE c.h)' > CMakeLists.txt
    touch lib.h
    tar cf ../1.tar lib.h --remove-files
    mv b.h b.in
    echo '__global__ void c(int *p) { *p = 5; }' > c.in
    printf '#include "%s"\n' lib.h c.h >> b.cu
    commit
    sed -i s/SCALE=2/SCALE=3/ CMakeLists.txt
    sed -i s/5/6/ b.in c.in
    cmake -G Ninja -B ../out -DCMAKE_CUDA_COMPILER="$NVCC" -DCMAKE_CUDA_ARCHITECTURES=90-real \
        -DCMAKE_CUDA_COMPILER_LAUNCHER=cuninja-nvcc
    ninja -C ../out
    changes 'a:changed b:changed c:changed' -B ../out HEAD
    sed -i s/1.tar/2.tar/ CMakeLists.txt
    run -1 cuninja diff -B ../out HEAD
    says 'cannot tell what' lib-src/lib.h
}

@test "relocatable code: a kernel changes with what it calls, in the build and in binaries" {
    two_sources
    needs cuobjdump
    needs nvdisasm
    echo '__device__ int f(int x) { return x + 1111; }' > b.cu
    echo '__device__ int f(int); __global__ void a(int *p) { *p = f(*p); } static __global__ void c(int *p) { *p = 1; }
int main() { a<<<1, 1>>>(0); c<<<1, 1>>>(0); }' > a.cu
    describe 'sources: ["*.cu"], rdc: true'
    build
    cp build/app ../old
    sed -i s/1111/2222/ b.cu
    build
    changes a:changed
    changes a:changed ../old
    changes a:changed ../old build/app
    run -0 cuninja diff --kernel a
    says 'f(int), called by a(int*)' 0x8ae
}

# bats test_tags=toolkits
@test "between binaries, their PTX tells which __constant__ array a kernel indexes" {
    lean_headers
    needs cuobjdump
    echo '__constant__ int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, LAST};
__global__ void a(int *p) { *p = first[*p]; }
__global__ void b(int *p) { *p = second[*p]; }' > k.cu
    real_nvcc -arch=sm_90 -DLAST=8 -cubin k.cu -o old.cubin
    real_nvcc -arch=sm_90 -DLAST=9 -fatbin k.cu -o new.fatbin
    changes b:changed old.cubin new.fatbin
    changes b:changed new.fatbin old.cubin
    real_nvcc -arch=sm_90 -DLAST=9 -cubin k.cu -o new.cubin
    run -1 cuninja diff old.cubin new.cubin --exit-code
    says 'a(int*)  [same code; may index the changed data]' 'second  [' '2 kernels perhaps changed'
    [ "$(cuninja diff --json old.cubin new.cubin | jq -c 'map(select(.unsure).kernel)')" = '["a(int*)","b(int*)"]' ]
}

# bats test_tags=toolkits
@test "--check fails only for more spills, which are those of ptxas -v" {
    two_sources
    spilling 24
    commit
    sed -i s/5/6/ b.h
    run -0 cuninja diff HEAD --check
    spilling 28
    run -1 cuninja diff HEAD --check
    says 'heavy(double*, int) (heavy.cu, sm_90) spills more'
    [[ ${lines[1]} == changed*heavy* ]]
    cuninja diff HEAD --json | jq -S '.[0].after' > diff.json
    [ "$(jq .spill_loads diff.json)" -gt 0 ]
    cuninja report --json --filter heavy | jq -S --slurpfile d diff.json '.[0] | with_entries(select(.key | in($d[0])))' |
        cmp - diff.json
    spilling 20
    run -0 cuninja diff HEAD --check
}

@test "--kernel hides other register numbers, and counts each loop's instructions" {
    two_sources
    needs nvdisasm
    echo 'extern "C" __global__ void sum(float *p, int n) { float s = 0, t = 1, u = 2;
    _Pragma("unroll 1") for (int i = 0; i < n; i++) { /*more*/ s += p[i]; t *= s; u = u * t + s; }
    p[0] = s; p[1] = t; p[2] = u; }' > a.cu
    commit
    sed -i 's|/\*more\*/|t += p[i + n];|' a.cu
    run -0 cuninja diff HEAD --kernel sum
    says '+    LDG' 'global memory 1 → 2' 'float 3 → 4' 'only in register numbers'
    local hidden
    hidden=$(grep -c '^[-+] ' <<< "$output")
    [ "$(cuninja diff HEAD --kernel sum --registers | grep -c '^[-+] ')" -gt "$hidden" ]
    run -1 cuninja diff HEAD --kernel sun
    says 'has a kernel' '"sum"'
}

@test "the recipe for CI works in a shallow clone, and names stay text in its comment" {
    two_sources
    spilling 24
    echo 'template <int> __global__ void t(int *p) { *p = OFFSET; } template __global__ void t<1>(int *);' >> b.cu
    mv b.cu 'b|`x`.cu'
    commit
    git branch -M main
    git checkout -qb work
    sed -i s/5/6/ b.h
    commit
    sed -n '/^# Write the change/,/^```/p' "$ROOT/docs/diff.md" | sed '$d' > ../recipe
    git clone -q --depth 1 --branch work "file://$PWD" ../ci
    cd ../ci
    run -1 cuninja diff HEAD~
    says 'shallow'
    BASE=main run -0 sh -e ../recipe
    grep -F '| `void t<1>(int*)` | `` b\|`x`.cu `` | sm_90 | changed |' comment.md
    spilling 28
    BASE=main run -1 sh -e ../recipe
    grep -F '| `heavy(double*, int)` |' comment.md
}

@test "each thing that can be wrong gets its message" {
    two_sources
    GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR run -1 cuninja diff HEAD
    says 'not in a git repository'
    echo 'broken' >> b.h
    commit
    sed -i '$d' b.h
    run -1 cuninja diff mian
    says '"mian" is no git revision'
    run -1 cuninja diff HEAD
    says 'cannot compile the revision HEAD' 'b.cu' 'error'
    run -1 cuninja diff /bin/sh /bin/sh
    says '/bin/sh holds no device code'
    run -1 cuninja diff old.o new.o
    says 'there is no file old.o'
    real_nvcc -DSCALE=1 -code=compute_90 -arch=compute_90 -fatbin a.cu -o a.fatbin
    run -1 cuninja diff a.fatbin
    says 'it has: compute_90'
    sed -i s/5/6/ b.h
    changes b:changed
    [ ! -e "$(dirname "$(realpath "$NVCC")")/nvdisasm" ] || return 0
    mkdir ../few
    ln -s "$(command -v cuninja)" "$(command -v ninja)" "$(command -v diff)" /usr/bin/{gcc,g++,env} ../few
    PATH=$BATS_TEST_TMPDIR/few run -1 cuninja diff --kernel b
    says 'cannot find nvdisasm'
}

@test "the report has each kernel's bytes, and the kernels that a binary repeats" {
    two_sources
    echo 'template <int N> __global__ void fill(int *p) { *p = N; }' > b.h
    echo '#include "b.h"
void one() { fill<1><<<1, 1>>>(0); fill<2><<<1, 1>>>(0); }' > a.cu
    echo '#include "b.h"
void one(); int main() { one(); fill<1><<<1, 1>>>(0); }' > b.cu
    describe 'sources: ["*.cu"]'
    build
    local bytes
    bytes=$((16#$(readelf -SW build/app.dir/b.cu.dir/*.cubin 2> /dev/null | sed 's/.*\]//' | awk '/ \.text\./ { print $5 }')))
    run -0 cuninja report
    says 'build/app holds these kernels more than once' "2  $(printf %11d "$bytes")  void fill<1>(int*)" '[a.cu, b.cu]'
    [ "$(cuninja report --json | jq -c 'map([.bytes, .repeated_in])')" = "[[$bytes,[\"build/app\"]],[$bytes,null],[$bytes,[\"build/app\"]]]" ]
    rm -r build cuninja.json
    cuninja exec -- nvcc -arch=sm_90 a.cu b.cu -o app
    run -0 cuninja report
    says 'app holds these kernels more than once'
}

@test "random changes of the source: diff names just the kernels that an oracle does" {
    "$ROOT/tests/diff/run" --seed "${CUNINJA_SEED:-1}" --rounds "${CUNINJA_DIFFS:-6}"
}
