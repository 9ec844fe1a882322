#!/usr/bin/env bats
# Two bodies for one template kernel stop a user's build, whoever links.
# bats file_tags=once
load helpers

# b/ has a folder of the wrapper's to itself, if Make builds it there.
project() {
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    lean_headers
    mkdir b
    echo 'template <class T> __global__ void tag(T *out) { *out = 41424344; }' > tag.cuh
    printf '#include "tag.cuh"\nvoid a(int *out) { tag<<<1, 1>>>(out); }\n' > a.cu
    printf '#include "../tag.cuh"\nvoid b(int *out) { tag<<<1, 1>>>(out); }\n' > b/b.cu
    printf '%s\n' '%.o: %.cu; $(NVCC) -arch=sm_90 -Xcompiler -fPIC -c $< -o $@' '-include .cuninja/deps.mk' "$@" > Makefile
}

edit() { edit_ptx 77777777 41424344 "$(cuninja ptx path "$1")"; }

@test "under exec the host's link stops, also for an archive from another folder, and separate links do not" {
    project 'both.so: a.o sub; g++ -shared a.o -Lb -Wl,--whole-archive -lb -Wl,--no-whole-archive -o $@' \
        'sub: ; $(MAKE) -C b -f ../Makefile libb.a' 'libb.a: b.o; ar rc $@ $^' \
        'apart: a.o sub; g++ -shared a.o -o a.so && g++ -shared b/b.o -o b.so'
    cuninja exec -- make both.so
    edit b/b.cu
    run -2 cuninja exec -- make both.so
    says 'tag<int>(int*) is edited in b.cu, but a.cu'
    run -2 make NVCC=cuninja-nvcc both.so
    says 'is edited in b.cu, but a.cu'
    cuninja exec -- make apart
    edit a.cu
    cuninja exec -- make both.so
    lacks_number both.so 41424344
}

@test "without exec the compile stops, unless the objects are known to go into different links" {
    project 'both.so: a.o b/b.o; g++ -shared $^ -o $@' 'apart: a.so b/b.so' '%.so: %.o; $(NVCC) -shared $< -o $@' .SECONDARY:
    local make=(make NVCC=cuninja-nvcc)
    "${make[@]}" both.so
    edit a.cu
    run -2 "${make[@]}" both.so
    says 'is edited in a.cu, but b/b.cu' 'cuninja exec'
    run -2 "${make[@]}" both.so
    edit b/b.cu
    "${make[@]}" both.so
    lacks_number both.so 41424344

    "${make[@]}" apart
    edit_ptx 55555555 77777777 "$(cuninja ptx path a.cu)"
    "${make[@]}" apart
    holds a.so 55555555
}

@test "without exec a sub-make's compile sees the objects of the Make above it" {
    project 'both.so: a.o sub; g++ -shared a.o b/b.o -o $@' 'sub: ; $(MAKE) -C b -f ../Makefile b.o'
    make NVCC=cuninja-nvcc both.so
    edit b/b.cu
    run -2 make NVCC=cuninja-nvcc both.so
    says 'is edited in b.cu, but a.cu'
}
