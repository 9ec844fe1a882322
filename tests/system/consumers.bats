#!/usr/bin/env bats
# What `cuninja install` gives to packagers, and to builds with other tools and toolkits.
load helpers

installed() { (cd "$1" && find . ! -type d | cut -c3- | LC_ALL=C sort | paste -sd ' '); }
run_path() { readelf -d "$1" | sed -n 's/.*R.*PATH.*\[\(.*\)\]/\1/p'; }

c_library() {
    echo 'int f(void) { return 3; }' > f.c
    echo 'int f(void); int main(void) { return f(); }' > main.c
}

# cmake_user LANGUAGE LINE...: configures it in out/, for ../prefix.
cmake_user() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' "project(user $1)" "${@:2}" > CMakeLists.txt
    PKG_CONFIG_PATH=$PWD/../prefix/lib/pkgconfig cmake -B out "-DCMAKE_PREFIX_PATH=$PWD/../prefix" \
        "-DCUDAToolkit_ROOT=${NVCC%/bin/nvcc}"
}

@test "libraries and files go where they are told, and need no absolute run path" {
    c_library
    mkdir -p data/deep kit
    touch data/a.txt data/deep/b.txt data/deep/old.txt kit/__init__.py
    script tool.sh true
    jq -n '{name: "p", defaults: {cudart: "shared", link_flags: ["-Wl,-z,now,-rpath,/opt/gone:$ORIGIN/own"]}, targets: {
        f: {type: "shared", sources: ["f.c"], install: true},
        app: {type: "executable", sources: ["main.c"], deps: ["f"], install: true},
        made: {type: "command", run: ["touch", "${build}/made.txt"], outputs: ["${build}/made.txt"]},
        data: {type: "files", sources: ["data/**/*.txt", "${build}/made.txt"], exclude: ["**/old.txt"], to: "share/p", install: true},
        tools: {type: "files", sources: ["tool.sh"], to: "${install.libdir}/p", install: true},
        unmarked: {type: "files", sources: ["f.c"], to: "src"}}}' > cuninja.json
    LDFLAGS=-Wl,-rpath,/opt/first gen
    cuninja install --prefix /usr --destdir ../stage --libdir /usr/lib/arch --no-absolute-rpath
    [ "$(installed ../stage/usr)" = 'bin/app lib/arch/cmake/p/pConfig.cmake lib/arch/libf.so lib/arch/p/tool.sh lib/arch/pkgconfig/f.pc share/p/a.txt share/p/deep/b.txt share/p/made.txt' ]
    [ -x ../stage/usr/lib/arch/p/tool.sh ]
    [ "$(run_path ../stage/usr/bin/app)" = '$ORIGIN/own:$ORIGIN/../lib/arch' ]
    [ "$(run_path ../stage/usr/lib/arch/libf.so)" = '$ORIGIN/own' ]
    run -0 pkg-config --libs ../stage/usr/lib/arch/pkgconfig/f.pc
    says 'pkgconfig/../../../lib/arch ' -lf
    lacks -rpath,
    cuninja install --prefix ../prefix
    [[ $(run_path ../prefix/bin/app) == /opt/first:/opt/gone:*'$ORIGIN/../lib:'* ]]
    run -3 ../prefix/bin/app
    plain_build
    is_settled
}

# bats test_tags=once
@test "a folder outside the prefix is refused, with its place" {
    touch a.txt
    local target
    for target in 'to: "../up"|is no folder below' 'to: "/etc"|is no folder below' '|needs "to"' \
        'to: "x", sources: ["*.none"]|has no file' 'to: "x", sources: [{path: "a.txt"}]|take no settings'; do
        jq -n "{targets: {d: {type: \"files\", install: true, sources: [\"a.txt\"], ${target%|*}}}}" > cuninja.json
        run -1 cuninja install --prefix ../prefix
        says cuninja.json: "${target#*|}" hint:
    done
    for target in ../lib /elsewhere a:b; do
        run -1 cuninja install --prefix ../prefix --libdir "$target"
        says "\"$target\"" --libdir
    done
    [ ! -e ../prefix ]
}

# bats test_tags=once
@test "the CMake package takes its user's toolkit, and keeps to CMake's conventions" {
    needs cmake
    c_library
    describe 'type: "shared", sources: ["f.c"], install: true, public: {defines: ["COLOUR=\"#fff\"", "SUM(a,b)=a+b"]}'
    cuninja install --prefix ../prefix
    run -1 grep -rF -e "${NVCC%/bin/nvcc}" -e "$(dirname "$(dirname "$(realpath "$NVCC")")")" ../prefix/lib/cmake
    printf '%s\n' '#include <cuda_runtime_api.h>' 'int f(void); int main(void) { return SUM(f(), sizeof COLOUR); }' > main.c
    run -0 cmake_user C 'set(prefix mine)' 'find_package(project QUIET COMPONENTS absent)' 'set(first ${project_FOUND})' \
        'find_package(project REQUIRED COMPONENTS app OPTIONAL_COMPONENTS more)' \
        'message("seen ${first} ${prefix} ${project_app_FOUND} ${project_more_FOUND}")' \
        'add_executable(use main.c)' 'target_link_libraries(use project::app)'
    says 'seen 0 mine TRUE FALSE'
    cmake --build out
    run -8 out/use
    sed -i -E 's/(MAJOR EQUAL|CUDA) [0-9]+/\1 9/' ../prefix/lib/cmake/project/projectConfig.cmake
    run -1 cmake out
    says 'was built with CUDA 9'
}

# bats test_tags=once
@test "the CMake package sets the standard of a project that has only CUDA" {
    needs cmake
    describe 'type: "static", sources: [], install: true, public: {std: "c++20"}'
    cuninja install --prefix ../prefix
    lean_headers
    echo 'template <class T> concept Any = true;' > k.cu
    CUDACXX=$NVCC cmake_user NONE 'set(CMAKE_CUDA_COMPILER_FORCED ON)' 'set(CMAKE_CUDA_ARCHITECTURES 90-virtual)' \
        'enable_language(CUDA)' 'find_package(project REQUIRED)' 'add_library(k OBJECT k.cu)' 'target_link_libraries(k project::app)'
    cmake --build out
}

# bats test_tags=once
@test "the .pc file serves C, CMake and any prefix, and never the wrong library of two" {
    needs cmake
    c_library
    echo 'extern "C" int f() { return *new int(4); }' > f.cpp
    jq -n '{targets: {f: {type: "shared", sources: ["f.c"], install: true},
        archive: {type: "static", output: "libf.a", sources: ["f.cpp"], install: true}}}' > cuninja.json
    local prefix
    for prefix in 'my libs' a,b; do
        cuninja install --prefix "$prefix"
        eval "gcc main.c -o use $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs f)"
        run -3 env -C / "$PWD/use"
    done
    cuninja install --prefix ../prefix
    cmake_user C 'find_package(PkgConfig REQUIRED)' 'pkg_check_modules(A REQUIRED IMPORTED_TARGET archive)' \
        'add_executable(use main.c)' 'target_link_libraries(use PkgConfig::A)'
    cmake --build out
    run -4 out/use
}

# bats test_tags=once
@test "what calls the driver links without one, and no stub is ever loaded" {
    printf '%s\n' '#include <cuda.h>' 'int f(void) { return cuInit(0); }' > f.c
    echo 'int f(void); int main(void) { return f(); }' > main.c
    mkdir -p "../driver"
    cp "$(find -L "${NVCC%/bin/nvcc}"/{lib64,targets/*/lib}/stubs -name libcuda.so 2> /dev/null | head -n 1)" ../driver || skip 'no stub'
    ln -s libcuda.so ../driver/libcuda.so.1
    jq -n '{targets: {f: {type: "shared", sources: ["f.c"], libs: ["cuda"], lib_dirs: ["../driver"], install: true},
        app: {type: "executable", sources: ["main.c"], deps: ["f"], install: true}}}' > cuninja.json
    cuninja install --prefix ../prefix
    [ -z "$(run_path build/libf.so)" ]
    [ "$(installed ../prefix/lib)" = 'cmake/project/projectConfig.cmake libf.so pkgconfig/f.pc' ]
    eval "gcc main.c -o use $(pkg-config --libs ../prefix/lib/pkgconfig/f.pc)"
    describe 'sources: ["main.c"], libs: ["../prefix/lib/libf.so"]'
    build
}

# bats test_tags=once
@test "libraries that a prebuilt one loads come along" {
    mkdir -p vendor/more
    echo 'int c(void) { return 5; }' > c.c
    echo 'int c(void); int b(void) { return c(); }' > b.c
    echo 'int b(void); int f(void) { return b(); }' > a.c
    c_library
    gcc -shared -fPIC c.c -o vendor/more/libc5.so
    gcc -shared -fPIC b.c -Lvendor/more -lc5 '-Wl,-rpath,${ORIGIN}/more' -o vendor/libb.so
    gcc -shared -fPIC a.c -Lvendor -lb '-Wl,-rpath,$ORIGIN' -o vendor/liba.so
    describe 'sources: ["main.c"], libs: ["vendor/liba.so"], install: true'
    cuninja install --prefix ../prefix
    rm -r vendor
    run -5 ../prefix/bin/app
}

# bats test_tags=once
@test "a prebuilt library without a run path finds those that it needs, wherever it is used" {
    needs cmake
    mkdir vendor
    c_library
    echo 'int c(void) { return 5; }' | gcc -shared -fPIC -x c - -Wl,-soname,libc5.so.1 -o vendor/libc5.so.1
    ln -s libc5.so.1 vendor/libc5.so
    echo 'int b(void) { return 4; }' | gcc -shared -fPIC -x c - -o vendor/libb.so
    echo 'int b(void); int a(void) { return b(); }' | gcc -shared -fPIC -x c - -Lvendor -lb -o vendor/liba.so
    echo 'int a(void); int f(void) { return a(); }' > f.c
    jq -n '{name: "p", defaults: {link_flags: ["-Wl,--as-needed"], lib_dirs: ["vendor"]}, targets: {
        f: {type: "shared", sources: ["f.c"], libs: ["a", "c5"], install: true},
        archive: {type: "static", sources: ["f.c"], libs: ["a"], install: true},
        app: {type: "executable", sources: ["main.c"], deps: ["f"], install: true}}}' > cuninja.json
    build
    run -4 build/app
    echo 'int c(void); int b(void) { return c(); }' | gcc -shared -fPIC -x c - -Lvendor -lc5 "-Wl,-rpath,$PWD/vendor" -o vendor/libb.so
    plain_build
    run -5 build/app
    is_settled
    cuninja install --prefix ../first
    mv ../first '../my libs'
    ln -s 'my libs' ../prefix
    rm -r vendor
    run -5 ../prefix/bin/app
    local library
    for library in f archive; do
        eval "gcc -Wl,--as-needed main.c -o use $(PKG_CONFIG_PATH="$PWD/../my libs/lib/pkgconfig" pkg-config --libs "$library")"
        run -5 ./use
    done
    cmake_user C 'find_package(p REQUIRED)' 'add_executable(use main.c)' 'target_link_libraries(use -Wl,--as-needed p::archive)' \
        'find_package(PkgConfig REQUIRED)' 'pkg_check_modules(A REQUIRED IMPORTED_TARGET archive)' \
        'add_executable(other main.c)' 'target_link_libraries(other PkgConfig::A)'
    cmake --build out
    run -5 out/use
    run -5 out/other
}

# bats test_tags=once
@test "install stops if a library that a command makes would not find another" {
    c_library
    echo 'int b(void) { return 4; }' > b.c
    echo 'int b(void); int f(void) { return b(); }' > a.c
    jq -n '{targets: {
        b: {type: "command", run: ["gcc", "-shared", "-fPIC", "b.c", "-o", "${build}/libb.so"], outputs: ["${build}/libb.so"]},
        a: {type: "command", deps: ["b"], run: ["gcc", "-shared", "-fPIC", "a.c", "-L${build}", "-lb", "-o", "${build}/liba.so"],
            outputs: ["${build}/liba.so"]},
        app: {type: "executable", sources: ["main.c"], deps: ["a"], lib_dirs: ["${build}"], libs: ["-Wl,--as-needed", "a", "b"],
            link_flags: ["-Wl,-rpath-link,${build}"], install: true}}}' > cuninja.json
    run -1 cuninja install --prefix ../prefix
    says 'liba.so needs libb.so' -Wl,--no-as-needed
    [ ! -e ../prefix/bin/app ]
    sed -i s/--as-needed/--no-as-needed/ cuninja.json
    cuninja install --prefix ../prefix
    rm -r build
    run -4 ../prefix/bin/app
}

# bats test_tags=once
@test "C gets a .pc file without the flags of C++, and a consumer can name its own toolkit" {
    c_library
    describe 'type: "static", sources: ["f.c"], install: true, public: {std: "c++20", cxx_flags: ["-fno-rtti"], c_flags: ["-DFOR_C"]}'
    cuninja install --prefix ../prefix
    export PKG_CONFIG_PATH=$PWD/../prefix/lib/pkgconfig
    printf '%s\n' '#ifndef FOR_C' '#error no flags' '#endif' >> main.c
    eval "gcc -Werror main.c -o use $(pkg-config --cflags --libs app-for-c)"
    run -3 ./use
    local includes libraries
    includes=$(pkg-config --variable=cuda_includedir app)
    libraries=$(pkg-config --variable=cuda_libdir app)
    [ -f "$includes/cuda_runtime.h" ] || skip "this toolkit lies in the system's folders"
    run -0 pkg-config --define-variable=cuda_includedir=/other/include --define-variable=cuda_libdir=/other/lib --cflags --libs app
    says -I/other/include -L/other/lib -std=c++20
    [[ $output != *"$includes"* && $output != *"$libraries"* ]]
}
