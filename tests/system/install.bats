#!/usr/bin/env bats
# `cuninja install`, and the builds that use its result.
load helpers

# lib/ has the rdc libraries inner and core, and a shared one of the same code. core_answer() needs no GPU.
library_project() {
    lean_headers
    mkdir -p lib/include/core lib/src
    cd lib || return
    cat > include/core/core.h << 'EOF'
#include "made.h"
int core_answer();
int core_on_gpu();
#ifdef __CUDACC__
__device__ int inner_number();
#endif
EOF
    echo '__device__ int inner_number() { return 41424344; } int inner_answer() { return 40; }' > src/inner.cu
    cat > src/core.cu << 'EOF'
#include <core/core.h>
int inner_answer();
__global__ void tag(int *out) { *out = inner_number(); }
int core_answer() { return inner_answer() + MADE; }
int core_on_gpu() {
    int *out = 0, value = 0;
    cudaMalloc(&out, sizeof value);
    tag<<<1, 1>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
EOF
    cat > ../use.cpp << 'EOF'
#include <core/core.h>
#include <stdio.h>
int main(int count, char **) { printf("%d %s\n", count > 1 ? core_on_gpu() : core_answer(), WORDS); }
EOF
    cp ../use.cpp tool.cpp
    jq -n '{includes: ["include", "${build}"], defines: ["WORDS=\"a b>c\""]} as $public |
        {name: "demo", version: "1.4.0", defaults: {archs: ["90-real"], rdc: true}, targets: {
        header: {type: "command", run: ["sh", "-c", "echo \"#define MADE 2\" > $0", "${build}/made.h"], outputs: ["${build}/made.h"]},
        inner: {type: "static", sources: ["src/inner.cu"]},
        core: {type: "static", sources: ["src/core.cu"], deps: ["inner", "header"], public: $public, install: true},
        dyn: {type: "shared", soversion: 1, sources: ["src/core.cu"], deps: ["inner", "header"], public: $public, install: true},
        tool: {type: "executable", sources: ["tool.cpp"], deps: ["dyn"], output: "deep/er/tool", install: true},
        broken: {type: "command", run: ["false"], outputs: ["${build}/never"]}}}' > cuninja.json
    gen
}

answers() {
    [ "$("$1")" = '42 a b>c' ] || die "$1 says: $("$1")" || return
    ! has_gpu || [ "$("$1" gpu)" = '41424344 a b>c' ]
}

installed() { (cd "$1" && find . ! -type d | cut -c3- | LC_ALL=C sort | paste -sd ' '); }

@test "what is installed works after the project is gone and the prefix has moved" {
    library_project
    DESTDIR=../stage cuninja install --prefix /opt/demo
    [ "$(installed ../stage/opt/demo)" = 'bin/tool include/core/core.h include/made.h lib/cmake/demo/demoConfig.cmake lib/cmake/demo/demoConfigVersion.cmake lib/libcore.a lib/libdyn.so lib/libdyn.so.1 lib/libdyn.so.1.4.0 lib/pkgconfig/core.pc lib/pkgconfig/dyn.pc' ]
    run -0 cuninja install --prefix /../opt/demo --destdir ../stage
    ran ''
    lacks 'installed /'
    cd ..
    mv stage/opt/demo 'new place'
    rm -r lib
    answers 'new place/bin/tool'
    run -1 grep -rlF -e "$PWD/lib" -e /opt/demo 'new place'
    run -0 readelf -d 'new place/bin/tool'
    says '[$ORIGIN/../lib]' '[libdyn.so.1]'
}

# bats test_tags=once,gpu
@test "plain g++ and plain CMake use the static and the shared library" {
    needs cmake
    library_project
    cuninja install --prefix ../first
    cd ..
    rm -r lib
    mv first prefix
    cat > CMakeLists.txt << 'EOF'
cmake_minimum_required(VERSION 3.18)
project(use CXX)
find_package(demo ${WANTED} REQUIRED)
foreach(name core dyn)
  add_executable(${name} use.cpp)
  target_link_libraries(${name} demo::${name})
endforeach()
EOF
    cmake -B out "-DCMAKE_PREFIX_PATH=$PWD/prefix" "-DCUDAToolkit_ROOT=${NVCC%/bin/nvcc}" -DWANTED=1.2
    cmake --build out
    answers out/core
    answers out/dyn
    for wanted in 1.5 0.9 2; do run -1 cmake -B out "-DWANTED=$wanted"; done
    command -v pkg-config > /dev/null || skip "no pkg-config"
    for name in core dyn; do
        eval "g++ use.cpp -o $name $(PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig pkg-config --cflags --libs $name)"
        answers "./$name"
    done
}

# bats test_tags=once,gpu
@test "a CMake project with device code of its own calls into the installed archive" {
    needs cmake
    library_project
    cuninja install --prefix ../prefix
    cd ..
    real_headers
    { cat use.cpp; echo '__global__ void own(int *out) { *out = inner_number(); } void call() { own<<<1, 1>>>(0); }'; } > use.cu
    cat > CMakeLists.txt << 'EOF'
cmake_minimum_required(VERSION 3.18)
project(use CXX CUDA)
find_package(demo REQUIRED)
add_executable(use use.cu)
set_target_properties(use PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(use demo::core)
EOF
    cmake -B out "-DCMAKE_PREFIX_PATH=$PWD/prefix" "-DCMAKE_CUDA_COMPILER=$NVCC" -DCMAKE_CUDA_ARCHITECTURES=90-real
    cmake --build out
    answers out/use
    jq '.targets.core.whole_archive = true' lib/cuninja.json > whole.json
    mv whole.json lib/cuninja.json
    (cd lib && cuninja install --prefix ../prefix)
    cmake --build out
    answers out/use
    eval "g++ use.cpp -o plain $(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs core)"
    answers ./plain
}

# bats test_tags=once
@test "libraries that a program loads come along, and a whole archive stays whole" {
    needs cmake
    mkdir sub vendor
    echo 'int a(void) { return 1; }' > sub/a.c
    echo 'int b(void) { return 2; }' > b.c
    echo 'int c(void) { return 4; }' > c.c
    gcc -shared -fPIC b.c -o vendor/libbare.so
    jq -n '{targets: {a: {type: "shared", sources: ["a.c"]}, unused: {type: "static", sources: ["a.c"], install: true}}}' > sub/cuninja.json
    echo 'int a(void), b(void), c(void); int main(void) { return a() + b() + c(); }' > main.c
    printf '%s\n' '#include <stdio.h>' '__attribute__((constructor)) static void hello(void) { puts("registered"); }' > plugin.c
    sed s/registered/too/ plugin.c > more.c
    jq -n '{name: "p", projects: {s: {path: "sub"}}, targets: {
        made: {type: "command", run: ["gcc", "-shared", "-fPIC", "c.c", "-Wl,-soname,libc3.so.3", "-o", "${build}/x/libc3.so"], outputs: ["${build}/x/libc3.so"]},
        plugins: {type: "static", sources: ["plugin.c"], whole_archive: true, install: true},
        more: {type: "static", sources: ["more.c"], whole_archive: true, install: true},
        app: {type: "executable", sources: ["main.c"], deps: ["s:a"], libs: ["vendor/libbare.so", "c3"], lib_dirs: ["${build}/x"], install: true}}}' > cuninja.json
    cuninja install --prefix ../prefix
    rm -r build vendor
    run -7 ../prefix/bin/app
    [ ! -e ../prefix/lib/libunused.a ]
    echo 'int main(void) { return 0; }' > main.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(use C)' 'find_package(p REQUIRED)' 'add_executable(use main.c)' \
        'target_link_libraries(use p::plugins p::more)' > CMakeLists.txt
    cp -a ../prefix '../a prefix'
    cmake -B out "-DCMAKE_PREFIX_PATH=$PWD/../a prefix" "-DCUDAToolkit_ROOT=${NVCC%/bin/nvcc}"
    cmake --build out
    [ "$(out/use)" = $'registered\ntoo' ]
    eval "gcc main.c -o use $(PKG_CONFIG_PATH=../prefix/lib/pkgconfig pkg-config --cflags --libs plugins more)"
    [ "$(./use)" = $'registered\ntoo' ]
}

# bats test_tags=once
@test "a public flag's header is named in the prefix, and the project's folder holds no earlier install" {
    mkdir inc
    echo '#define FORCED 7' > inc/pre.h
    echo 'int f(void) { return 0; }' > f.c
    echo '{ global: *; };' > all.map
    describe 'type: "static", sources: ["f.c"], install: true,
        public: {includes: ["."], cxx_flags: ["-include", "inc/pre.h"], link_flags: ["-Wl,--version-script=all.map"]}'
    run -0 cuninja install --prefix stage
    cmp all.map stage/share/project/all.map
    grep -q 'version-script=${prefix}/share/project/all.map' stage/lib/pkgconfig/app.pc
    jq '.targets.app.public.cxx_flags += ["-I../inc"]' cuninja.json > other.json
    run -1 cuninja install -f other.json -B ../other --prefix ../none
    says 'name ../inc, which is not installed'
    [ ! -e ../none ]
    cuninja install --prefix /usr --destdir package
    [ "$(installed package/usr/include)" = inc/pre.h ]
    run -1 cuninja install --prefix .
    says "the project's own folder"
    cd stage
    echo 'int main() { return FORCED; }' > use.cpp
    eval "g++ use.cpp -o use $(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags app)"
    run -7 ./use
}

# bats test_tags=once
@test "a failed install changes no file, and none goes outside the prefix" {
    mkdir include other ../outside
    echo old > include/a.h
    echo 'int f(void) { return 0; }' > f.c
    describe 'type: "static", sources: ["f.c"]'
    run -1 cuninja install --prefix ../prefix
    says 'no target is marked'
    describe 'type: "static", sources: ["f.c"], public: {includes: ["include", "other"]}, install: true'
    cuninja install --prefix ../prefix
    local before
    before=$(installed ../prefix)
    echo new > include/a.h
    head -c 3000000 /dev/zero > include/z.h
    run -1 bash -c 'ulimit -f 2000; cuninja install --prefix ../prefix'
    says 'cannot write' z.h
    [ "$(installed ../prefix)" = "$before" ]
    [ "$(cat ../prefix/include/a.h)" = old ]
    echo different > other/a.h
    run -1 cuninja install --prefix ../prefix
    says 'both include/a.h and other/a.h'
    rm -r other/a.h ../prefix/include
    ln -s ../outside ../prefix/include
    run -1 cuninja install --prefix ../prefix
    says 'leads out of the prefix'
    [ "$(ls -A ../outside)" = '' ]
    jq '.name = "../../up"' cuninja.json > new.json
    mv new.json cuninja.json
    run -1 cuninja install --prefix ../prefix
    says cuninja.json: 'under the name "../../up"'
}

@test "root builds as the folder's owner, and only copies as itself" {
    [ "$(id -u)" = 0 ] || skip 'needs root'
    as_owner() { setpriv --reuid=65534 --regid=65534 --clear-groups env HOME="$PWD" TMPDIR="$PWD" "$@"; }
    echo 'int f(void) { return 0; }' > f.c
    echo 'int f(void); int main(void) { return f(); }' > main.c
    echo '{"targets": {"s": {"type": "shared", "sources": ["f.c"], "install": true},
        "app": {"type": "executable", "sources": ["main.c"], "deps": ["s"], "install": true}}}' > cuninja.json
    chmod a+x "$BATS_RUN_TMPDIR"
    chown -R 65534 .
    as_owner cuninja --version || skip 'another user cannot run the programs'
    as_owner cuninja build --backend "$BACKEND"
    cuninja install --prefix ../prefix
    [ -z "$(find . ! -uid 65534)" ]
    [ "$(stat -c %u:%g ../prefix/bin/app)" = 0:0 ]
    as_owner rm -r build
    cuninja install --prefix ../prefix
    [ -z "$(find . ! -uid 65534)" ]
}

# bats test_tags=once
@test "the .pc file gives a late standard, and lets plain nvcc link relocatable code" {
    needs pkg-config
    lean_headers
    mkdir include
    echo 'template <class T> concept Any = true; __device__ int number();' > include/number.h
    echo '__device__ int number() { return 41424344; }' > number.cu
    describe 'type: "static", rdc: true, sources: ["number.cu"], public: {includes: ["include"], std: "c++20"}, install: true'
    cuninja install --prefix ../prefix
    cd ..
    echo '#include <number.h>
__global__ void k(int *out) { *out = number(); } int main() { k<<<1, 1>>>(0); }' > use.cu
    export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
    [ "$(pkg-config --variable=std app)" = c++20 ]
    eval "'$NVCC' -arch=sm_90 -rdc=true -forward-unknown-to-host-compiler use.cu -o use $(pkg-config --cflags --libs app)"
    holds use 41424344
}
