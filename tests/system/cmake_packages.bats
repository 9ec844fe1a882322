# "cmake_packages": dependencies that the real cmake finds.
load helpers

# package PREFIX NUMBER: an installed package Tiny of that version, whose header and archive hold that number.
package() {
    mkdir -p "$1"/{include,lib/cmake/Tiny}
    echo "#define IN_HEADER $2
extern \"C\" int tiny();" > "$1/include/tiny.h"
    echo "int tiny(void) { return $2; }" | gcc -x c -c - -o ../tiny.o
    ar rcs "$1/lib/libtiny.a" ../tiny.o
    cat > "$1/lib/cmake/Tiny/TinyConfig.cmake" << 'EOF'
get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(APPEND "$ENV{TOOL_LOG}" "cmake\n")
add_library(Tiny::tiny STATIC IMPORTED)
set_target_properties(Tiny::tiny PROPERTIES IMPORTED_LOCATION "${prefix}/lib/libtiny.a"
  INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include" INTERFACE_COMPILE_DEFINITIONS "WORD=\"a ${TINY_WORD}\"")
EOF
    echo "set(PACKAGE_VERSION $2)"'
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()' > "$1/lib/cmake/Tiny/TinyConfigVersion.cmake"
}

# uses PACKAGES MEMBERS
uses() {
    jq -n "{cmake_packages: {$1}, targets: {app: ({type: \"executable\", archs: [\"90-real\"], sources: [\"main.cpp\"]} + {$2})}}" > cuninja.json
}

# bats test_tags=once
@test "Boost, OpenMP, MPI and GoogleTest bring their headers, flags and libraries" {
    lean_headers
    cat > k.cu << 'EOF'
int threads() {
    int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
    count++;
    return count;
}
EOF
    cat > others.cpp << 'EOF'
#include <boost/program_options/detail/convert.hpp>
#include <mpi.h>
std::string in_boost = boost::program_options::to_internal(std::string("x"));
int mpi() { int major = 0, minor = 0; MPI_Get_version(&major, &minor); return major - MPI_VERSION; }
EOF
    printf '#include <gtest/gtest.h>\nint threads(), mpi();\nTEST(a, b) { EXPECT_EQ(threads(), 3); EXPECT_EQ(mpi(), 0); }\n' > main.cpp
    uses 'Boost: {version: 1.60, components: ["program_options"]}, OpenMP: {}, MPI: {components: ["CXX"]}, GTest: {}' \
        'sources: ["*.cpp", "k.cu"], test: true, std: "c++14",
         libs: ["Boost::program_options", "OpenMP::OpenMP_CXX", "MPI::MPI_CXX", "GTest::gtest_main"]'
    # cmake itself loses libgomp in such a folder.
    run -0 cuninja test -v -B "it's"
    says '[  PASSED  ] 1 test' -DBOOST_PROGRAM_OPTIONS_DYN_LINK
    run -0 readelf -d "it's/app"
    says libboost_program_options
    lacks "/usr/lib/$(gcc -print-multiarch)"
}

@test "cmake is asked once, and again when a package comes, changes or goes" {
    mkdir '../a prefix'
    printf '#include <stdio.h>\n#if FOUND\n#include <tiny.h>\nint main() { printf("%%d %%d %%s\\n", IN_HEADER, tiny(), WORD); }\n#else\nint main() { puts("none"); }\n#endif\n' > main.cpp
    uses 'Tiny: {optional: true, variables: {TINY_WORD: "$b"}}' \
        'defines: ["FOUND=${found.Tiny}"], when: [{if: {"found.Tiny": true}, libs: ["Tiny::tiny"]}]'
    Tiny_ROOT="$BATS_TEST_TMPDIR/a prefix" build
    [ "$(build/app)" = none ]

    package '../a prefix' 1
    plain_build
    [ "$(build/app)" = '1 1 a $b' ]
    tools_ran cmake
    sed -i 's/"executable"/"executable", "default": true/' cuninja.json
    is_settled
    tools_ran ''

    config='../a prefix/lib/cmake/Tiny/TinyConfig.cmake'
    sed -i 's/"a \$/"other $/' "$config"
    touch -d 2001-01-01 "$config"
    plain_build
    [ "$(build/app)" = '1 1 other $b' ]
    rm -r '../a prefix/lib'
    plain_build
    [ "$(build/app)" = none ]
}

# bats test_tags=once
@test "an imported target may be an alias, stand beside a broken one, and have flags for CUDA alone" {
    lean_headers
    package ../prefix 1
    cat >> ../prefix/lib/cmake/Tiny/TinyConfig.cmake << 'EOF'
add_library(Tiny::broken INTERFACE IMPORTED)
target_link_libraries(Tiny::broken INTERFACE No::such)
add_library(Tiny::alias ALIAS Tiny::tiny)
target_compile_features(Tiny::tiny INTERFACE cxx_std_20)
target_compile_options(Tiny::tiny INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-DCUDA_ALONE>")
EOF
    printf '#include <tiny.h>\n#if !__CUDACC_EXTENDED_LAMBDA__ || !CUDA_ALONE || __cplusplus < 202002\n#error\n#endif\n' > k.cu
    printf '#include <tiny.h>\n#if CUDA_ALONE || __cplusplus < 202002\n#error\n#endif\nint main() { return tiny() - 1; }\n' > main.cpp
    uses 'Tiny: {}' 'sources: ["main.cpp", "k.cu"], std: "c++17", libs: ["Tiny::alias"]'
    CMAKE_PREFIX_PATH=$BATS_TEST_TMPDIR/prefix build
    build/app
}

# bats test_tags=once
@test "a missing package or target is an error at its place" {
    echo 'int main() {}' > main.cpp
    uses '' 'libs: ["m", "Boost::regex"]'
    build_fails
    says 'cuninja.json:14:9' 'gives the target "Boost::regex"' '"cmake_packages": {"Boost": {}}'

    package ../prefix 1
    export CMAKE_PREFIX_PATH=$BATS_TEST_TMPDIR/prefix
    uses 'Tiny: {version: "2"}' ''
    build_fails
    says 'cuninja.json:3:5' 'cannot find the package Tiny 2' 'the installed version is 1'
    uses 'Tiny: {}' 'libs: ["Tiny::tinny"]'
    build_fails
    says 'did you mean "Tiny::tiny"?'
    uses 'Tiny: {version: "new"}' ''
    build_fails
    says 'cuninja.json:4:18' '"version" cannot be "new"'
}

# bats test_tags=once
@test "an installed package finds the packages of its libraries anew, and no others" {
    package ../first 1
    package ../second 2
    mkdir cmake
    printf '%s\n' 'add_library(Own::own INTERFACE IMPORTED)' 'set_property(TARGET Own::own PROPERTY INTERFACE_COMPILE_DEFINITIONS OWN=10)' \
        'set(Own_FOUND TRUE)' > cmake/FindOwn.cmake
    printf '%s\n' '#include <tiny.h>' 'int f() { return tiny(); }' > f.cpp
    uses 'Tiny: {version: "1"}, Threads: {}, Own: {variables: {CMAKE_MODULE_PATH: "${root}/cmake"}}' \
        'type: "static", sources: ["f.cpp"], libs: ["Tiny::tiny"], public: {libs: ["Own::own"]}, install: true'
    CMAKE_PREFIX_PATH=$PWD/../first cuninja install --prefix ../prefix
    run -1 grep -e first -e Threads -e "$PWD" ../prefix/lib/cmake/project/projectConfig.cmake
    rm -r ../first cmake
    printf '%s\n' '#ifdef WORD' '#error private' '#endif' 'int f(); int main() { return f() + OWN; }' > main.cpp
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(user CXX)' 'find_package(project)' 'message("found: ${project_FOUND}")' \
        'if(project_FOUND)' 'add_executable(use main.cpp)' 'target_link_libraries(use project::app)' 'endif()' > CMakeLists.txt
    run -0 cmake -B out "-DCMAKE_PREFIX_PATH=$PWD/../prefix" "-DCUDAToolkit_ROOT=${NVCC%/bin/nvcc}"
    says 'needs the package Tiny' 'found: 0'
    cmake out "-DCMAKE_PREFIX_PATH=$PWD/../prefix;$PWD/../second"
    cmake --build out
    run -12 out/use
}
