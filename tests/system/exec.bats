#!/usr/bin/env bats
# bats file_tags=once
load helpers

# The tests must not touch the user's caches.
project() {
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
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
    lacks 'cuninja: warning'
}

@test "an edit that Make will not see is said so, until it reads deps.mk" {
    project
    makefile cuninja-nvcc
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
    edit k.cu
    rm k.cu plain.cu
    make
    [ ! -e .cuninja/plain.o.dir ]
    run -1 grep -rlE 'plain\.(o|cu)' .cuninja
    run -0 cuninja ptx status
    says 'unused edit' 'its source is gone'
    grep -q 77777777 .cuninja/k.o.dir/k.cu.dir/k.compute_90.ptx
}
