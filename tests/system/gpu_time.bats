#!/usr/bin/env bats
# bats file_tags=once,gpu
# `cuninja time` on a GPU, which nothing else may be using.
load helpers

export BATS_NO_PARALLELIZE_WITHIN_FILE=true

# `slow` and `neighbour` share a file. Each launch prints its time by CUDA's events, on standard error.
three_kernels() {
    needs_gpu
    needs_cupti
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    cat > loop.cuh << 'EOF'
#define KERNEL(name, turns) \
    extern "C" __global__ void name(float *p) { float x = *p; _Pragma("unroll 1") for (int i = 0; i < turns; i++) x = x * x + 0.125f; *p = x; }
EOF
    printf '%s\n' '#include "loop.cuh"' 'KERNEL(same, 30011)' 'void launch_same(float *p) { same<<<1, 32>>>(p); }' > same.cu
    cat > k.cu << 'EOF'
#include "loop.cuh"
#include <stdio.h>
KERNEL(slow, 40009)
KERNEL(neighbour, 20011)
void launch_same(float *p);
int main(int count, char **) {
    float *p, milliseconds;
    cudaEvent_t start, end;
    cudaMalloc(&p, sizeof *p);
    cudaMemset(p, 0, sizeof *p);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (int i = 0; i < 11; i++) {
        launch_same(p);
        neighbour<<<1, 32>>>(p);
        cudaEventRecord(start);
        slow<<<1, 32>>>(p);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&milliseconds, start, end);
        if (count > 1) fprintf(stderr, "%f\n", milliseconds * 1e6);
    }
    slow<<<2, 32>>>(p);
    return cudaDeviceSynchronize();
}
EOF
    describe "archs: [\"native\"], sources: [\"k.cu\", \"same.cu\"], ${1:-}"
    build
}

field() { jq -r --arg name "$1" "first(.kernels[] | select(.symbol == \$name and .grid[0] == 1)) | .$2" <<< "$output"; }
is_between() { awk "BEGIN { exit !($1 > $2 && $1 < $3) }" || die "$1 is not between $2 and $3"; }

@test "gpu: times agree with CUDA's events" {
    three_kernels
    run -0 --separate-stderr cuninja time --json -- build/app events
    [ "$(field slow launches)" = 11 ]
    [ "$(jq '.kernels | length' <<< "$output")" = 4 ]
    local events
    # shellcheck disable=SC2154
    events=$(sort -n <<< "$stderr" | sed -n 6p)
    echo "# $(field slow median_ns) ns, and $events by events" >&3
    is_between "$(field slow median_ns) / $events" 0.95 1.05
    CUDA_VISIBLE_DEVICES='' run -1 cuninja time -- build/app
    says 'no GPU'
}

@test "gpu: so is an edit of relocatable code compared" {
    three_kernels 'rdc: true'
    edit_ptx 80018 40009 "$(cuninja ptx path k.cu)"
    run -0 --separate-stderr cuninja time --against compiler --json --runs 3 app
    is_between "$(field slow ratio)" 1.9 2.1
}

@test "gpu: a doubled loop is 2x, and its neighbour and the same code are within noise" {
    three_kernels
    edit_ptx 80018 40009 "$(cuninja ptx path k.cu)"
    sed -i '0,/^\tld.param.*/s//&\n\tadd.s64 %rd1, %rd1, 0;/' "$(cuninja ptx path same.cu)"
    local tries=${CUNINJA_TRIES:-20} try alarms=0
    for ((try = 0; try < tries; try++)); do
        run -0 --separate-stderr cuninja time --against compiler --json app
        echo "# $(field slow ratio) $(field neighbour ratio) $(field same ratio): $(field neighbour verdict), $(field same verdict)" >&3
        is_between "$(field slow ratio)" 1.9 2.1
        [ "$(field slow verdict) $(field same edited) $(field neighbour edited)" = 'slower true false' ]
        [ "$(field neighbour verdict), $(field same verdict)" = 'within noise, within noise' ] || alarms=$((alarms + 1))
    done
    [ $((alarms * 20)) -le "$tries" ]
}

launches_program() {
    needs_gpu
    needs_cupti
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    cp "$ROOT/tests/data/launches.cu" k.cu
    jq -n '{defaults: {archs: ["native"]}, targets: {
        "streams_${n}": {type: "executable", matrix: {n: [1, 8]}, sources: ["k.cu"], defines: ["STREAMS=${n}"]},
        linked: {type: "executable", sources: ["k.cu"], rdc: true}}}' > cuninja.json
    build
}

timed() { run -0 --separate-stderr cuninja time --json -- "$@"; }

@test "gpu: overlapping, dependent and device-launched kernels, and _exit, are counted rightly or named" {
    launches_program
    run -0 --separate-stderr cuninja time --json 'streams_*' -- streams
    [ "$(jq -r '.[0].target' <<< "$output")" = streams_8 ]
    is_between "$(jq '.[1].gpu_ns' <<< "$output")" 7.9e6 8.5e6
    timed build/streams_1 exit
    [ "$(field wait_for launches) $(jq -c .left_out <<< "$output")" = '20 []' ]
    timed build/streams_1 branches
    is_between "$(field wait_for total_ns)" 2.9e6 3.2e6
    timed build/streams_1 dependent
    is_between "$(field follow median_ns)" 0 1e5
    timed build/linked child
    [[ $(jq -r '.left_out[]' <<< "$output") == *'kernels that a kernel launches'* ]]
    [ "$(field parent launches)" = 5 ]
}

@test "gpu: --against verifies, so a wrong edit fails however fast it is, and a right one leaves its gain" {
    needs_gpu
    needs_cupti
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    cat > k.cu << 'EOF'
extern "C" __global__ void sum(float *p, float step) {
    float x = 0;
#pragma unroll 1
    for (int i = 0; i < 40009; i++) x += step;
    p[threadIdx.x] = x;
}
int main() { float *p; cudaMalloc(&p, 128); cudaMemset(p, 0, 128); sum<<<1, 32>>>(p, 1); return cudaDeviceSynchronize(); }
EOF
    describe 'archs: ["native"]'
    build
    edit_ptx 20004 40009 "$(cuninja ptx path k.cu)"
    run -1 cuninja time --against compiler --runs 3 app
    echo "$output" >&3
    [[ $output =~ differ[a-z]*\ .*x\ faster ]]
    lacks 'the same'
    run -0 cuninja time --against compiler --runs 3 --rtol 0.6 --min-speedup 1.8 app
    cuninja ptx pin k.cu --rtol 0.6
    head ptx/k.cu.pins/*.ptx >&3
    grep -qE '^// cuninja-gain (1.9|2.0).x on .* with CUDA' ptx/k.cu.pins/*.ptx
}
