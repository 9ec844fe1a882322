#!/usr/bin/env bats
# bats file_tags=once
load helpers

teardown() {
    sccache --stop-server > /dev/null 2>&1 || true
    [ -z "${redis:-}" ] || kill "$redis"
}

use_own_server() {
    needs sccache
    export SCCACHE_DIR=$BATS_TEST_TMPDIR/cache SCCACHE_CONF=$BATS_TEST_TMPDIR/none SCCACHE_SERVER_UDS=$BATS_TEST_TMPDIR/socket
}

# build_checkout FOLDER [MEMBERS]: sets $hits to the kinds of hit.
build_checkout() {
    mkdir -p "$BATS_TEST_TMPDIR/$1/include"
    cd "$BATS_TEST_TMPDIR/$1" || return
    tag_program "includes: [\"\${root}/include\"], ${2:-}"
    echo 'static __global__ void local() { assert(0); }' > include/more.h
    printf '#include <assert.h>\n#include "more.h"\nvoid call() { local<<<1, 1>>>(); }\n' >> k.cu
    sccache --zero-stats > /dev/null
    build -D tools.launcher=sccache
    hits=$(sccache --show-stats --stats-format json | jq -r '.stats.cache_hits.counts | keys | join(" ")')
}

@test "a second checkout hits the local cache for cicc and ptxas, also with -g" {
    use_own_server
    build_checkout first 'nvcc_flags: ["-g"]'
    [ -z "$hits" ]
    build_checkout second 'nvcc_flags: ["-g"]'
    [[ $hits == *CUBIN*PTX* ]]
    cmp "$UNIT/k.fatbin" "../first/$UNIT/k.fatbin"
    is_settled
    cuninja build -B plain
    cmp "$UNIT/k.fatbin" plain/app.dir/k.cu.dir/k.fatbin
}

@test "with -lineinfo each checkout keeps its own paths" {
    use_own_server
    build_checkout first 'nvcc_flags: ["-lineinfo"]'
    build_checkout second 'nvcc_flags: ["-lineinfo"]'
    grep -q "\.file.*/second/k.cu" "$PTX"
    run -1 grep -q /first/ "$PTX"
}

@test "LTO goes past the launcher" {
    needs_lto
    use_own_server
    build_checkout first 'lto: true'
    build_checkout second 'lto: true'
    holds build/app 41424344
}

@test "a second checkout hits a Redis cache" {
    needs redis-server
    use_own_server
    local port=$((20000 + BASHPID % 10000))
    redis-server --bind 127.0.0.1 --port "$port" --save '' --dir "$BATS_TEST_TMPDIR" > /dev/null 3>&- &
    redis=$!
    wait_until redis-cli -p "$port" ping
    export SCCACHE_REDIS_ENDPOINT=tcp://127.0.0.1:$port
    build_checkout first
    sccache --stop-server
    [ "$(redis-cli -p "$port" dbsize)" -ge 2 ]
    rm -rf "$SCCACHE_DIR"
    build_checkout second
    [[ $hits == *CUBIN*PTX* ]]
}
