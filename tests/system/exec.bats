#!/usr/bin/env bats
# bats file_tags=once
load helpers

# The tests must not touch the user's caches.
project() {
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
    # shellcheck disable=SC2153
    export REAL_NVCC=$NVCC
    PATH=$PATH:$(dirname "$NVCC")
    CUDA_HOME=$(dirname "$(dirname "$NVCC")")
    export CUDA_HOME
    unset NVCC CUDACXX CUDA_PATH CUDA_ROOT
    lean_headers
    kernel k.cu
    script ../bin/editor 'grep -q 41424344 "$1" && sed -i s/41424344/77777777/ "$1"'
    export EDITOR=editor
}

use_own_sccache() {
    export SCCACHE_DIR=$BATS_TEST_TMPDIR/sccache SCCACHE_CONF=$BATS_TEST_TMPDIR/none SCCACHE_SERVER_UDS=$BATS_TEST_TMPDIR/socket
    sccache --start-server 3>&-
}

teardown() {
    [ "${SCCACHE_SERVER_UDS:-}" != "$BATS_TEST_TMPDIR/socket" ] || sccache --stop-server > /dev/null 2>&1 || true
}

# kernel FILE [NAME]
kernel() {
    mkdir -p "$(dirname "$1")"
    echo "__global__ void ${2:-tag}(int *out) { *out = 41424344; }" > "$1"
}

edit() { editor "$(cuninja ptx path "$@")"; }

# makefile COMPILER [LINE...]
makefile() { printf '%s\n' "${@:2}" "k.o: k.cu; $1 -arch=sm_90 -c \$^ -o \$@" > Makefile; }

# Runs the commands under that heading in the manual.
recipe() {
    local commands
    commands=$(sed -n "/^## $1\$/,/^\`\`\`\$/p" "$ROOT/docs/recipes.md" | sed '1,/^```sh$/d;$d')
    [ -n "$commands" ] || die "there is no recipe for $1" || return
    run -0 bash -ec "$commands"
    lacks 'cuninja: warning' 'did not build'
}

@test "Make: a Makefile that says nvcc, and looks for the runtime beside it, takes an edit" {
    project
    [ -e "$CUDA_HOME/lib64" ] || skip "the toolkit has no lib64"
    echo 'int main() {}' >> k.cu
    makefile nvcc 'ROOT := $(dir $(realpath $(shell which nvcc)))..' \
        'app: k.o; g++ $^ -o $@ -L$(ROOT)/lib64 -lcudart_static -ldl -lrt -pthread'
    recipe Make
    holds app 77777777
    cuninja exec -- make -q
    run -0 cuninja report
    lacks deps.mk
    lacks 'out of date'
    [ -z "$(find .cuninja -name '*.mk' ! -name deps.mk)" ]
    echo '// changed' >> k.cu
    run -0 cuninja report
    says 'out of date'
}

@test "the command's status and signals pass through" {
    project
    run -7 cuninja exec -- sh -c 'exit 7'
    run -127 cuninja exec -- no-such-program
    says 'cannot run no-such-program'
    run -2 cuninja exec
    run -0 cuninja exec echo -B --help
    [ "$output" = '-B --help' ]
    [ "$(echo in | cuninja exec -- cat)" = in ]
    [ "$(perl -e 'system "cuninja", "exec", "--", "sh", "-c", q(kill -TERM $$); print $? & 127')" = 15 ]
    local status=0
    cuninja exec -- sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.05; done' 3>&- &
    wait_until test -e ready
    kill $!
    wait $! || status=$?
    [ "$status" = 9 ]
}

@test "a user's variables keep their toolkit, launcher and flags" {
    project
    mkdir -p ../other/{bin,include}
    touch ../other/include/cuda_runtime.h
    script ../other/bin/nvcc 'echo other'
    local other=$BATS_TEST_TMPDIR/other
    CUDA_PATH=$other CUDACXX=clang++ PYTORCH_NVCC="env $other/bin/nvcc -O3" MAKEFILES=mine.mk \
        run -0 cuninja exec -- cuninja exec -- sh -c '
            set -e
            for nvcc in "$(command -v nvcc)" "$NVCC" "$CUDA_HOME/bin/nvcc" "$CUDA_ROOT/bin/nvcc" "$CUDAToolkit_ROOT/bin/nvcc"; do
                grep -q cuninja "$nvcc"
                "$nvcc" --version | grep -q NVIDIA
            done
            grep -q cuninja "$CUDA_PATH/bin/nvcc"
            test -f "$CUDA_PATH/include/cuda_runtime.h"
            echo "$("$CUDA_PATH/bin/nvcc") $($PYTORCH_NVCC) $CUDACXX ${MAKEFILES#*/exec.mk } $PYTORCH_NVCC"'
    [[ $output == "other other clang++ mine.mk env $XDG_CACHE_HOME/"*"/bin/nvcc -O3" ]]

    mkdir ../other/conda-meta
    script ../other/bin/python 'echo hidden'
    script ../other/bin/ptxas 'echo tool'
    XDG_CACHE_HOME=$PWD/../second NVCC=$other/bin/nvcc run -0 cuninja exec -- sh -c 'ls "$CUDA_ROOT/bin"'
    [ "$output" = $'nvcc\nptxas' ]
}

@test "a Makefile's NVCC keeps its flags, and a path in it leads to the nvcc wrapper" {
    project
    local ours line
    ours=$(cuninja exec -- printenv NVCC)
    while IFS='|' read -r line expected; do
        printf '%s\n' "${line//REAL/$REAL_NVCC}" 'all: FLAG = -late' "all: ; @echo '\$(NVCC)'" > Makefile
        run -0 cuninja exec -- make
        [ "$output" = "${expected//OURS/$ours}" ] || die "$line gives: $output"
    done << 'EOF'
|OURS
NVCC ?= nvcc -O3|nvcc -O3
NVCC ?= REAL $(FLAG)|OURS -late
NVCC := ccache REAL -D$$x\#|ccache OURS -D$x#
NVCC = /another/bin/nvcc|/another/bin/nvcc
EOF
    run -0 cuninja exec -- make "NVCC=$REAL_NVCC -g"
    [ "$output" = "$ours -g" ]
}

@test "Make reads deps.mk unnoticed, also where the Makefile does, and under CUNINJA_DIR" {
    project
    makefile nvcc '$(info list: $(MAKEFILE_LIST))' '%: ; @echo asked for $@' 'Makefile k.cu: ;'
    cuninja exec -- make k.o
    run -0 cuninja exec -- make --warn-undefined-variables k.o
    [ "$output" = $'list: Makefile\nmake: \'k.o\' is up to date.' ]
    makefile nvcc '-include .cuninja/deps.mk'
    edit k.cu
    run -0 cuninja exec -- make
    lacks warning
    holds k.o 77777777

    export CUNINJA_DIR=$BATS_TEST_TMPDIR/elsewhere
    makefile nvcc
    rm -r k.o .cuninja
    recipe Make
    holds k.o 77777777

    cp "$CUNINJA_DIR/deps.mk" ../before
    env -u CUNINJA_DIR cuninja ptx status -B "$CUNINJA_DIR"
    cuninja ptx status
    cmp "$CUNINJA_DIR/deps.mk" ../before
    [ ! -e .cuninja ]

    edit_ptx 55555555 77777777 "$(cuninja ptx path k.cu)"
    # As a Make before 4.3 has it.
    cuninja exec -- make .FEATURES=
    holds k.o 55555555
}

@test "the toolkit folder works by itself, and follows a move of cuninja" {
    project
    mkdir ../first
    cp "$(command -v cuninja)" "$(command -v cuninja-nvcc)" ../first
    local nvcc
    nvcc=$(../first/cuninja exec -- printenv CUDACXX)
    "$nvcc" -arch=sm_90 -c k.cu
    mv ../first ../second
    edit k.cu
    "$nvcc" -arch=sm_90 -c k.cu
    holds k.o 77777777
    run -127 env PATH=/nowhere "$nvcc" --version
    says 'cuninja has moved'
    ../second/cuninja exec -- true
    PATH=/nowhere "$nvcc" --version
}

@test "commands find the folders of a recursive make from anywhere" {
    project
    rm k.cu
    kernel a/k.cu first
    kernel b/k.cu second
    mkdir docs
    (cd a && makefile nvcc)
    (cd b && makefile nvcc)
    printf 'all: ; $(MAKE) -C a && $(MAKE) -C b\n' > Makefile
    cuninja exec -- make
    edit b/k.cu
    cd docs
    [ "$(cuninja ptx path ../a/k.cu)" -ef ../a/.cuninja/k.o.dir/k.cu.dir/k.compute_90.ptx ]
    [ "$(cuninja ptx path --kernel second)" -ef ../b/.cuninja/k.o.dir/k.cu.dir/k.compute_90.ptx ]
    cuninja exec -- make -C ..
    holds ../b/k.o 77777777
    lacks_number ../a/k.o 77777777
    run -1 cuninja ptx status --check
    says 'second(int*)' 'in the output'
    (cd ../a && cuninja ptx pin --kernel second)
    cd "$BATS_TEST_TMPDIR/project"
    cuninja exec -- make
    [ "$(cuninja report --json | jq -r 'map(.target) | join(" ")')" = 'a/k.o b/k.o' ]
    cuninja ptx status --check
    run -1 cuninja ptx path typo.cu
    says 'no CUDA source'
}

@test "an edit that Make will not see is said so, until it reads deps.mk" {
    project
    makefile cuninja-nvcc
    run -1 cuninja ptx path k.cu
    says 'no build here has been through the nvcc wrapper' 'cuninja exec'
    make
    local command
    for command in 'ptx path k.cu' 'ptx status' report; do
        # shellcheck disable=SC2086
        run -0 cuninja $command
        says 'cuninja exec -- make' '-include .cuninja/deps.mk'
    done
    echo '-include .cuninja/deps.mk' >> Makefile
    run -0 cuninja ptx path k.cu
    lacks note
}

@test "the entries of deleted sources go away, unless they hold an edit" {
    project
    kernel plain.cu plain
    printf '%s\n' 'all: $(patsubst %.cu,%.o,$(wildcard *.cu))' '%.o: %.cu; cuninja-nvcc -arch=sm_90 -c $<' \
        '-include .cuninja/deps.mk' > Makefile
    make
    mv plain.cu ..
    make
    [ ! -e .cuninja/plain.o.dir ]
    mv ../plain.cu .
    make
    [ -e .cuninja/plain.o.dir ]
    edit k.cu
    make
    rm k.cu
    run -2 make
    says 'its source is gone'
    rm plain.cu plain.o
    run -1 cuninja exec -- make
    says 'its source is gone'
    run -1 grep -rlE 'plain\.(o|cu)' .cuninja
    run -0 cuninja ptx status
    says 'unused edit' 'its source is gone'
    grep -q 77777777 .cuninja/k.o.dir/k.cu.dir/k.compute_90.ptx
}

@test "CMake remembers the nvcc wrapper under both generators, and its probes leave nothing" {
    needs cmake
    project
    kernel sub/other.cu other
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p CUDA)' \
        'add_library(k STATIC k.cu)' 'add_subdirectory(sub)' > CMakeLists.txt
    echo 'add_library(other STATIC other.cu)' > sub/CMakeLists.txt
    export CUDAARCHS=90-real CMAKE_GENERATOR
    for CMAKE_GENERATOR in Ninja 'Unix Makefiles'; do
        rm -rf build
        recipe CMake
        holds build/libk.a 77777777
        edit -B build sub/other.cu
        run -0 cuninja exec -- cmake --build build
        lacks warning
        holds build/sub/libother.a 77777777
        run -0 cuninja exec -- cmake --build build
        lacks Building
        [ "$(cuninja report -B build --json | jq -r 'map(.kernel) | sort | join(" ")')" = 'other(int*) tag(int*)' ]
    done
}

@test "Meson takes an edit, and its probes leave nothing" {
    command -v meson > /dev/null || [ ! -x "$TOOLS/extras/bin/meson" ] ||
        script ../bin/meson "exec '$TOOLS/extras/bin/python' '$TOOLS/extras/bin/meson' \"\$@\""
    needs meson
    # Meson puts any cache that it finds in front of nvcc.
    ! command -v sccache > /dev/null || use_own_sccache
    project
    printf '%s\n' "project('p', 'cpp', 'cuda', default_options: 'buildtype=release')" \
        "dependency('cuda', version: '>=12')" "static_library('k', 'k.cu', cuda_args: '-arch=sm_90')" > meson.build
    # Meson's probes need more than the lean header has.
    echo '#include <cuda_runtime_api.h>' > ../api.h
    NVCC_APPEND_FLAGS="-include $BATS_TEST_TMPDIR/api.h" recipe Meson
    holds build/libk.a.p/k.cu.o 77777777
    [ "$(find . -name .cuninja)" = ./build/.cuninja ]
    [ "$(cuninja report -B build --json | jq length)" = 1 ]
}

@test "PyTorch builds an edit into an extension" {
    python3 -c 'import torch; assert torch.version.cuda' 2> /dev/null || skip "no PyTorch for CUDA"
    project
    real_headers
    cat >> k.cu << 'EOF'
extern "C" int run() {
    int *out = 0, value = 0;
    cudaMalloc(&out, sizeof value);
    tag<<<1, 1>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
EOF
    cat > setup.py << 'EOF'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="k", ext_modules=[CUDAExtension("k", ["k.cu"])], cmdclass={"build_ext": BuildExtension})
EOF
    export TORCH_CUDA_ARCH_LIST=8.0+PTX
    recipe PyTorch
    holds k.*so 77777777
    run -0 cuninja ptx status -B build
    says 'in the output'
    ! has_gpu || [ "$(python3 -c 'import ctypes, glob, torch; print(ctypes.CDLL(glob.glob("./k.*so")[0]).run())')" = 77777777 ]
}

@test "Cargo builds an edit in, from any folder of the package" {
    needs cargo
    local crates=(/usr/share/cargo/registry/cc-1.*)
    [ -d "${crates[0]}" ] || skip "no librust-cc-dev"
    project
    mkdir src
    touch src/lib.rs
    printf '%s\n' '[package]' 'name = "k"' 'version = "0.1.0"' 'edition = "2021"' '[build-dependencies]' \
        "cc = {path = '${crates[0]}'}" '[profile.dev]' 'debug = false' > Cargo.toml
    echo 'fn main() { cc::Build::new().cuda(true).warnings(false).flag("-arch=sm_90").file("k.cu").compile("k"); }' > build.rs
    export CARGO_NET_OFFLINE=true
    recipe Cargo
    holds target/debug/libk.rlib 77777777
    edit_ptx 55555555 77777777 "$(cuninja ptx path k.cu)"
    cd src
    cuninja exec -- cargo build -q
    holds ../target/debug/libk.rlib 55555555
    run -0 cuninja exec -- cargo build
    lacks Compiling
}

@test "ccache neither hides an edit nor hands it on, in any mode" {
    needs ccache
    project
    export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,time_macros
    local mode
    for mode in CCACHE_DIRECT=1 CCACHE_DEPEND=1 CCACHE_COMPILERCHECK=none; do
        mkdir "../$mode"
        cd "../$mode"
        kernel k.cu
        makefile '$(NVCC) -MD -MF k.d'
        export "${mode?}"
        make NVCC="ccache $REAL_NVCC"
        rm k.o
        recipe ccache
        holds k.o 77777777
        rm k.o
        CUNINJA_DIR=clean cuninja exec -- make NVCC="ccache nvcc"
        holds k.o 41424344
        unset "${mode%=*}"
    done
    [ "$(ccache --print-stats | awk '$1 == "cache_miss" { print $2 }')" -gt 0 ]
    rm k.o
    make NVCC="ccache cuninja-nvcc"
    holds k.o 77777777
}

@test "behind sccache an edit arrives under exec, and else stops the build" {
    needs sccache
    project
    use_own_sccache
    makefile 'sccache $(NVCC)'
    make NVCC=cuninja-nvcc
    rm k.o
    recipe Make
    holds k.o 77777777
    rm k.o
    run -2 make NVCC=cuninja-nvcc
    says 'without the PTX edit'
    cuninja ptx pin k.cu
    rm -r .cuninja
    run -2 make NVCC="$(cuninja exec -- printenv NVCC)"
    says 'without the PTX edit in ptx/'
}

@test "Make sees edits and pins where the target is not nvcc's output as spelled, and settles" {
    project
    local target recipe
    while IFS='|' read -r target recipe; do
        mkdir "$BATS_TEST_TMPDIR/case $target"
        cd "$BATS_TEST_TMPDIR/case $target"
        kernel src/k.cu
        echo "$target: src/k.cu; $recipe" > Makefile
        cuninja exec -- make
        cuninja exec -- make -q
        run -0 cuninja ptx path src/k.cu
        lacks note
        edit src/k.cu
        run -0 cuninja exec -- make
        lacks warning
        holds "$target" 77777777
        cuninja ptx pin src/k.cu
        cuninja exec -- make
        cuninja exec -- make -q
        find . -name '*.pins' -prune -exec rm -r {} +
        cuninja exec -- make
        lacks_number "$target" 77777777
        cuninja exec -- make -q
    done << 'EOF'
renamed.o|nvcc -arch=sm_90 -c $^ -o $@.tmp && mv $@.tmp $@
archived.a|nvcc -arch=sm_90 -c $^ && ar rcs $@ k.o && rm k.o
absolute.o|nvcc -arch=sm_90 -c $^ -o '$(CURDIR)/$@'
elsewhere.o|cd src && nvcc -arch=sm_90 -c k.cu -o ../$@
EOF
}

@test "a recipe that tries out nvcc for an included makefile runs once" {
    project
    printf '%s\n' 'all: ;' 'include a.mk b.mk' 'a.mk: ; touch $@; cp k.cu t.cu; nvcc -c t.cu; rm t.cu t.o' \
        'b.mk: ; touch $@; nvcc -c k.cu' > Makefile
    cuninja exec -- timeout 60 make
    run -0 cuninja exec -- make
    lacks nvcc
}
