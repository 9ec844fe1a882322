#!/usr/bin/env bats
# A pin belongs to a kernel and its code: it goes through git, and every kind of build finds it.
# bats file_tags=once
load helpers
load pinning

@test "two branches that pin different kernels merge in git" {
    two_kernels
    new_repository
    commit
    pinned a
    git checkout -qb first
    commit
    git checkout -q main
    build
    pinned b
    commit
    git merge -q --no-edit first
    build
    holds_all "$CUBIN" 77777777 66666666
    check
}

# A source in a sub-folder, pinned through a description.
pinned_library() {
    mkdir src
    kernel_source src/k.cu
    describe 'type: "objects", sources: ["src/k.cu"]'
    new_repository
    pinned a src/k.cu
    ls ptx/src/k.cu.pins/a.compute_90.*.ptx
    run -1 grep -rF "$BATS_TEST_TMPDIR" ptx
}

@test "one pin serves another target, Make, recursive Make, any output folder, and an imported description" {
    pinned_library
    sed -i 's/"app"/"renamed"/; s/objects/cubin/' cuninja.json
    cuninja build --backend make -B ../elsewhere
    holds ../elsewhere/renamed.cubin 77777777
    rm -r cuninja.json build

    (cd src && wrapper_makefile)
    printf 'all:; $(MAKE) -C src O=$(O)\n' > Makefile
    make O=../build-release
    holds build-release/k.o 77777777
    make O=debug
    holds src/debug/k.o 77777777
    check -B src/.cuninja

    printf 'libk.a: k.o; ar rcs $@ $<\nk.o: src/k.cu; $(NVCC) -arch=sm_90 -c $< -o $@\n' > Makefile
    cuninja import -- make
    build
    says 'uses the pin of'
    holds build/libk.a 77777777
    check
}

@test "so it does CMake, Meson, and a build outside the tree, as PyTorch's is" {
    pinned_library
    rm -r cuninja.json build
    mkdir ../cache
    (cd ../cache && cuninja-nvcc -arch=sm_90 -c "$OLDPWD/src/k.cu")
    holds ../cache/k.o 77777777
    cmake_project src/k.cu
    holds build-cmake/libk.a 77777777
    check -B build-cmake/.cuninja

    needs meson
    printf "project('k', 'cuda')\nstatic_library('k', 'src/k.cu', cuda_args: ['-arch=sm_90'])\n" > meson.build
    printf "[binaries]\ncuda = 'cuninja-nvcc'\n" > native.ini
    # Meson's probe needs the real headers.
    NVCC_PREPEND_FLAGS='' meson setup build-meson --native-file native.ini --buildtype plain
    ninja -C build-meson
    holds build-meson/libk.a.p/*.o 77777777
    check -B build-meson/.cuninja
}

@test "a hidden kernel with an assert, pinned under CMake, applies in a clone and names that clone's file" {
    lean_headers
    printf '%s\n' '#include <assert.h>' 'namespace { __global__ void a(int *p) { assert(p[1]); *p = 41424344; } }' \
        'void run() { a<<<1, 1>>>(0); }' > k.cu
    new_repository
    cmake_project
    pinned a k.cu -B build-cmake/.cuninja
    commit
    git ls-files | grep -x 'ptx/k.cu.pins/a.compute_90.*.ptx'
    git clone -q . ../deeper/clone
    cd ../deeper/clone
    cmake_project
    holds build-cmake/libk.a 77777777
    local object=build-cmake/.cuninja/CMakeFiles
    grep -rqF --include='*.cubin' "$PWD/k.cu" "$object"
    run -1 grep -rF --include='*.cubin' "project/k.cu" "$object"
    check -B build-cmake/.cuninja
}

two_targets() {
    two_kernels
    jq '.targets.other = .targets.app' cuninja.json > both
    mv both cuninja.json
}

@test "a pin is for all targets, unless --target restricts it" {
    two_targets
    tune a k.cu --target app
    cuninja ptx pin k.cu
    pinned b k.cu --target other
    pins_are 'a b_for_other'
    build
    holds_all "$CUBIN" 77777777 31323334
    holds_all build/other.cubin 77777777 66666666
    check

    edit_ptx 55555555 77777777
    cuninja ptx pin k.cu --target app
    build
    holds "$CUBIN" 55555555
    holds build/other.cubin 77777777
}

@test "a kernel is pinned with the edit of a variable that it names" {
    two_kernels
    echo '__device__ int table[4]; __global__ void c(int *p) { *p = table[*p] + 71727374; }' >> k.cu
    sed -i 's/align 4 .b8 table/align 16 .b8 table/; s/71727374/88888888/' "$(cuninja ptx path k.cu)"
    cuninja ptx pin --kernel c
    pins_are 'c table'
}

@test "two tile sizes, and two bases of one kernel, each have their own pin" {
    two_kernels
    pinned ab
    two_kernels 'defines: ["TILE=128"]'
    sed -i 's/61626364/61626364 + TILE - 64/' k.cu
    build
    says 'skipped the pin of void a<64>' 'skipped the pin of b('
    pinned ab
    pins_are 'a a b b'
    local members
    for members in 'defines: ["TILE=128"]' ''; do
        describe "type: \"cubin\", $members"
        build
        holds_all "$CUBIN" 77777777 66666666
        check
        says 'other pin' 'flags make no such kernel'
    done
}

@test "a pin that git would ignore is made visible, or refused with the fix" {
    two_kernels
    new_repository '*.ptx'
    pinned a
    git add -A
    git ls-files | grep -q '^ptx/k.cu.pins/a\.'
    git rm -rq --cached ptx
    rm ptx/k.cu.pins/.gitignore
    check_fails
    says 'pins that git ignores: 1' '.gitignore:4:*.ptx'
    cuninja ptx unpin k.cu

    echo ptx/ >> .gitignore
    tune b
    run -1 cuninja ptx pin k.cu
    says 'git would ignore' '.gitignore:5:ptx/' '"!ptx/" and "!ptx/**"'
    [ ! -e ptx ]
    printf '%s\n' '!ptx/' '!ptx/**' >> .gitignore
    cuninja ptx pin k.cu
    git add -A
    git ls-files | grep -q '^ptx/k.cu.pins/b\.'
}

@test "a kernel's helper travels with it, and goes with it" {
    two_kernels
    tune b
    sed -i 's|^\.visible \.entry _Z1a|.global .u32 mine = 77777777;\n&|; s|mov\.[ub]32\(.*\) 41424344;|ld.global.u32\1 [mine];|' "$PTX"
    cuninja ptx pin --kernel a
    pins_are a
    rm -r build
    build
    holds_all "$CUBIN" 77777777 31323334
    change_source a
    cuninja ptx merge
    cuninja ptx pin --kernel a
    pins_are a
    build
    holds_all "$CUBIN" 77777777 55555555
    cuninja ptx unpin --kernel a
    build
    lacks_number "$CUBIN" 77777777
}

# The stored pin of format 1, with a launcher that gives the stored PTX whatever the toolkit.
stored_format_1() {
    lean_headers
    cp "$ROOT"/tests/data/pins/{compiled,edited}.ptx ..
    install -D -m 644 "$ROOT/tests/data/pins/format-1.ptx" ptx/app/k.cu/compute_80.ptx
    echo 'int stored;' > k.cu
    script ../bin/stored-cicc 'case $1 in *cicc) while [ "$1" != -o ]; do shift; done; cp ../compiled.ptx "$2";; *) [ "${1##*/}" = ptxas ] || exec "$@";; esac'
    describe 'type: "ptx", archs: ["80"]'
    jq '.options = {tile: {default: 1}}' cuninja.json > new
    mv new cuninja.json
    gen -D tools.launcher=stored-cicc
}

compiler_changes() {
    sed -i "$1" ../compiled.ptx
    echo 'int more;' >> k.cu
    sed -i "s/more;/more$RANDOM;/" k.cu
}

holds_stored_edits() {
    build app-ptx
    run -0 cat build/app.dir/k.cu.dir/k.compute_80.ptx
    says "$@" 'call.uni helper' '.func helper' 3002 'Why it is faster'
    lacks _Z7droppedi
}

@test "format 1 is left as it is by builds, and is rewritten when it is pinned again" {
    stored_format_1
    holds_stored_edits 4002
    check
    cmp "$ROOT/tests/data/pins/format-1.ptx" ptx/app/k.cu/compute_80.ptx
    cuninja ptx pin k.cu
    pins_are 'caller each hidden'
    [ ! -e ptx/app ]
    holds_stored_edits 4002
}

@test "--variant restricts a pin, too" {
    two_kernels 'type: "objects", sources: ["k.cu", {path: "k.cu", variant: "fast"}]'
    pinned a k.cu --variant fast
    pins_are a_for_app_fast
    build app-ptx
    grep -q 41424344 "$PTX"
}

@test "unpin --target leaves the pins that other targets use" {
    two_targets
    tune a k.cu --target app
    cuninja ptx pin k.cu
    pinned b k.cu --target app
    cuninja ptx unpin k.cu --target app
    pins_are a
    run -0 cuninja ptx unpin k.cu --target app
    says 'no pin for that target alone'
    cuninja ptx unpin k.cu
    pins_are ''
}

@test "so it does when it is kept, and when one kernel of it is unpinned" {
    stored_format_1
    cuninja ptx unpin --kernel '{lambda(int)#1}'
    pins_are 'caller hidden'
    [ ! -e ptx/app ]
    holds_stored_edits
    lacks 4002

    rm -r ptx build
    stored_format_1
    compiler_changes s/3001/3003/
    build_fails app-ptx
    says 'hidden(int*) in ptx/app/k.cu/compute_80.ptx is stale'
    follow 'keep it'
    pins_are 'caller each hidden'
    [ ! -e ptx/app ]
    holds_stored_edits 4002
}

@test "format 1 still goes by its options and its target, and is carried to a new target" {
    stored_format_1
    sed -i 's/cuninja-options {}/cuninja-options {"tile":"2"}/' ptx/app/k.cu/compute_80.ptx
    compiler_changes s/3001/3003/
    build app-ptx
    says 'skipped the pin of (anonymous namespace)::hidden' 'options {"tile":"2"}'
    grep -q 4002 build/app.dir/k.cu.dir/k.compute_80.ptx

    compiler_changes s/3003/3001/
    mv ptx/app ptx/old
    build_fails app-ptx
    says 'ptx/old/k.cu/compute_80.ptx is unused'
    follow 'carry it over'
    pins_are 'caller each hidden'
    [ ! -e ptx/old ]
    holds_stored_edits 4002
}

@test "a kernel of format 1 is unpinned, or pinned anew, with its helpers" {
    stored_format_1
    cuninja ptx unpin --kernel caller
    pins_are 'each hidden'
    cuninja ptx unpin --kernel hidden
    pins_are each

    rm -r ptx build
    stored_format_1
    edit_ptx 3003 3002 "$(cuninja ptx path k.cu)"
    cuninja ptx pin --kernel hidden
    pins_are 'caller each hidden'
    grep -q 3003 ptx/k.cu.pins/hidden.*
}

# bats test_tags=once
@test "under Meson, a generated source's pin goes to the source folder, however deep the build folder lies" {
    mkdir -p build/release/meson-{private,info}
    jq -n '{directories: {source: $ENV.PWD}}' > build/release/meson-info/meson-info.json
    kernel_source build/release/k.cu
    (cd build/release && cuninja-nvcc -arch=sm_90 -c k.cu && pinned a)
    ls ptx/@build/k.cu.pins/a.*
    mv build/release out
    cd out
    rm -r .cuninja k.o
    cuninja-nvcc -arch=sm_90 -c k.cu
    holds k.o 77777777
}

# bats test_tags=once
@test "a pin stays with its target when the kernel or the source is renamed" {
    two_targets
    pinned b k.cu --target other
    sed -i 's/void b/void c/' k.cu
    cuninja ptx merge
    cuninja ptx pin k.cu
    pins_are c_for_other
    mv k.cu n.cu
    sed -i s/k.cu/n.cu/ cuninja.json
    build_fails
    follow 'carry it over'
    pins_are c_for_other
}
