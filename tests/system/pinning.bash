# What the tests of pins share. The kernel `a` is tuned from 41424344 to 77777777, and `b` from 31323334 to 66666666.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.org
export CUBIN=build/app.cubin

# kernel_source [PATH]
kernel_source() {
    lean_headers
    cat > "${1:-k.cu}" << 'END'
#ifndef TILE
#define TILE 64
#endif
template <int T> __global__ void a(volatile int *p) { p[0] = 41424344; p[T] = 51525354; }
template __global__ void a<TILE>(volatile int *);
__global__ void b(volatile int *p) { p[0] = 31323334; p[1] = 61626364; }
END
}

# two_kernels [MEMBERS]
two_kernels() {
    kernel_source
    describe "type: \"cubin\", ${1:-}"
}

# tune a|b|ab [OPTION...]: in the file that `ptx path` names.
tune() {
    local kernels=$1 ptx
    shift
    ptx=$(cuninja ptx path "${@:-k.cu}")
    [[ $kernels != *a* ]] || edit_ptx 77777777 41424344 "$ptx" || return
    [[ $kernels != *b* ]] || edit_ptx 66666666 31323334 "$ptx"
}

# pinned a|b|ab [OPTION...]
pinned() {
    tune "$@"
    shift
    cuninja ptx pin "${@:-k.cu}"
}

# change_source a|b|ab: another constant than the tuned one becomes 55555555 in `a`, and 44444444 in `b`.
change_source() {
    [[ $1 != *a* ]] || sed -i s/51525354/55555555/ k.cu
    [[ $1 != *b* ]] || sed -i s/61626364/44444444/ k.cu
}

# holds_all FILE NUMBER...
holds_all() {
    local number
    for number in "${@:2}"; do holds "$1" "$number" || die "$1 lacks $number" || return; done
}

# pins_are 'a b': the names of the pins of format 2, in all of the tree.
pins_are() {
    local found
    found=$(find . -path '*.pins/*.ptx' -printf '%f\n' | cut -d. -f1 | LC_ALL=C sort | paste -sd ' ')
    [ "$found" = "$1" ] || die "pins: '$found', expected: '$1'"
}

plain_build_fails() { run ! "$BACKEND" -C build "$@"; }
check() { run -0 cuninja ptx status --check "$@"; }
check_fails() { run -1 cuninja ptx status --check "$@"; }

commit() { git add -A && git commit -qm "${1:-work}"; }

new_repository() {
    git init -q -b main
    printf '%s\n' 'build*' .cuninja '*.o' "$@" > .gitignore
}

# The commands in $output, one a line.
# shellcheck disable=SC2154
hinted() { grep -E '^(hint:| ) ' <<< "$output" | grep -oE 'cuninja ptx [^`]*'; }

# follow TEXT: runs the command of the first hint that holds TEXT.
follow() {
    local command
    command=$(output=$(grep -F -- "$1" <<< "$output") hinted | head -n 1)
    [ -n "$command" ] || die "no hint holds: $1" || return
    run -0 bash -ec "$command"
}

# wrapper_makefile [SOURCE]
wrapper_makefile() {
    printf '%s\n' 'O = .' "\$(O)/k.o: ${1:-k.cu}; mkdir -p \$(O); cuninja-nvcc -gencode arch=compute_90,code=sm_90 \$(F) -c \$< -o \$@" \
        '-include .cuninja/deps.mk' > Makefile
}

# cmake_project [SOURCE]: configures and builds it in build-cmake. CMake is told that the compiler works, which saves
# most of the time.
cmake_project() {
    needs cmake
    printf 'cmake_minimum_required(VERSION 3.20)\nproject(k CUDA)\nadd_library(k STATIC %s)\n' "${1:-k.cu}" > CMakeLists.txt
    cmake -B build-cmake -G Ninja "-DCMAKE_CUDA_COMPILER=$NVCC" -DCMAKE_CUDA_COMPILER_LAUNCHER=cuninja-nvcc \
        -DCMAKE_CUDA_ARCHITECTURES=90-real -DCMAKE_CUDA_COMPILER_FORCED=ON
    cmake --build build-cmake
}
