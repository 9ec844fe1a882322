#!/usr/bin/env bats
# bats file_tags=once
# Toolkits as pip, the HPC SDK and Debian lay them out, made of the real one's files; and compiler wrappers.
load helpers

# toolkit_at FOLDER LIB_FOLDER: with only the runtime, whose shared library has only its soname.
toolkit_at() {
    local top includes libraries
    top=$(dirname "$(dirname "$(realpath "$NVCC")")")
    includes=$(dirname "$(find -L "$top"/{targets/*/,}include -maxdepth 1 -name cuda_runtime.h 2> /dev/null | head -n 1)")
    libraries=$(dirname "$(find -L "$top"/{targets/*/lib,lib64} -maxdepth 1 -name libcudadevrt.a 2> /dev/null | head -n 1)")
    grep -qF '$(_TARGET_DIR_)/include' "$top/bin/nvcc.profile" || skip "this nvcc's profile is not NVIDIA's"
    [ -f "$libraries/libcudadevrt.a" ] || skip 'this toolkit has no folder of its own'
    mkdir -p "$1/bin" "$1/include" "$1/$2"
    cp "$top"/bin/{nvcc,nvcc.profile} "$1/bin"
    ln -s "$top"/bin/{cudafe++,fatbinary,nvlink,ptxas,crt} "$1/bin"
    ln -s "$top/nvvm" "$1"
    ln -s "$includes"/* "$1/include"
    ln -s "$libraries"/{libcudart_static.a,libcudadevrt.a,libcudart.so.??} "$1/$2"
    export NVCC=$1/bin/nvcc
}

# math_library FILE
math_library() {
    echo 'int answer(void) { return 42; }' | gcc -shared -fPIC -x c - "-Wl,-soname,${1##*/}" -o "$1"
}

@test "pip's toolkit links, though it has no lib64 and no libNAME.so; doctor names a missing part" {
    local home=$BATS_TEST_TMPDIR/site-packages/nvidia/cu13
    toolkit_at "$home" lib
    math_library "$home/lib/libmath.so.7"
    echo 'int answer(void), cudaGetLastError(void); int main(int n) { return n > 1 ? cudaGetLastError() : answer(); }' > main.c
    describe 'sources: ["main.c"], libs: ["math"], cudart: "shared"'
    build
    run -42 build/app
    lean_headers
    run -0 cuninja doctor
    rm "$home/lib/libcudart_static.a"
    run -1 cuninja doctor
    says "lacks the runtime's libraries" nvidia-cuda-runtime
}

@test "the HPC SDK's math_libs are found" {
    local sdk=$BATS_TEST_TMPDIR/sdk
    toolkit_at "$sdk/cuda/13.0" lib64
    mkdir -p "$sdk"/math_libs/13.0/{include,lib64}
    math_library "$sdk/math_libs/13.0/lib64/libmath.so"
    echo 'extern "C" int answer();' > "$sdk/math_libs/13.0/include/answer.h"
    printf '%s\n' '#include <answer.h>' 'int main() { return answer(); }' > k.cu
    head -n 1 k.cu > plain.cpp
    lean_headers
    describe 'sources: ["k.cu", "plain.cpp"], libs: ["math"]'
    build
    run -42 build/app
}

@test "Debian's toolkit builds and installs, though its nvcc is a script and names no top folder" {
    local usr=$BATS_TEST_TMPDIR/usr
    local own=$usr/lib/nvidia-cuda-toolkit libraries=$usr/lib/x86_64-linux-gnu
    toolkit_at "$usr" lib/x86_64-linux-gnu
    mkdir -p "$own/bin"
    mv "$usr"/bin/{nvcc,crt} "$own/bin"
    ln -s "$(realpath "$usr/nvvm/bin/cicc")" "$own/bin"
    ln -s "$(realpath "$usr/nvvm/libdevice")" "$own"
    rm "$usr"/{nvvm,bin/nvcc.profile}
    printf '%s\n' "NVVMIR_LIBRARY_DIR = $own/libdevice" "PATH += $own/bin:" "LIBRARIES =+ -L$libraries/stubs -L$libraries" > "$own/bin/nvcc.profile"
    script "$usr/bin/nvcc" "exec $own/bin/nvcc \"\$@\""
    # The real folders are the compiler's own.
    export PATH=$usr/bin:$PATH CPLUS_INCLUDE_PATH=$usr/include:$usr/include/cccl
    lean_headers
    echo '__global__ void k(int *p) { *p = 41424344; } int main(int n, char **) { if (n > 1) k<<<1, 1>>>(0); return 42; }' > k.cu
    describe 'sources: ["k.cu"], rdc: true, install: true'
    cuninja install --prefix ../prefix
    run -42 ../prefix/bin/app
    sed -i s/41424344/51525354/ "$(cuninja ptx path k.cu)"
    build
    holds build/app 51525354
}

@test "an editor gets the folders and defines that a compiler's wrapper adds" {
    mkdir ../mpi
    script ../bin/mpicxx "exec g++ -I$BATS_TEST_TMPDIR/mpi -DWITH_MPI=1 \"\$@\""
    touch k.cu plain.cpp
    describe 'type: "static", sources: ["k.cu", "plain.cpp"]'
    gen -D tools.cxx=mpicxx
    [ "$(jq --arg folder "$BATS_TEST_TMPDIR/mpi" '[.[].arguments | select(index($folder) and index("WITH_MPI=1"))] | length' build/compile_commands.json)" = 2 ]
}
