#!/usr/bin/env bats
# `cuninja time` without a GPU: the programs write the launches themselves. gpu_time.bats has real ones.
load helpers
load pinning

WRAP=-Wl,--wrap=__cudaRegisterFatBinary

with_own_cache() {
    needs_cupti
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
}

# pretending_program [MEMBERS]
pretending_program() {
    with_own_cache
    lean_headers
    cp "$ROOT/tests/data/pretend.c" .
    echo 'int pretend(void); int main(void) { return pretend(); }' > main.c
    cat > k.cu << 'EOF'
__global__ void tag(int *out) { *out = 41424344; }
__global__ void second(int *out) { *out = 31323334; }
void launch() { tag<<<1, 1>>>(0); second<<<1, 1>>>(0); }
EOF
    describe "sources: [\"k.cu\", \"pretend.c\", \"main.c\"], link_flags: [\"$WRAP\"], ${1:-}"
}

finds_the_doubling() {
    run -0 cuninja time --against compiler "$@"
    [[ $output =~ 200\ µs\ +400\ µs\ +2.00x\ slower\ \(2.00\ to\ 2.00\)\ +edited\ +tag ]] || die "$output"
    [[ $output =~ within\ noise\ +second ]] || die "$output"
}

# bats test_tags=once
@test "a command's kernels are timed, and compared with the last other code" {
    pretending_program
    build
    run -0 cuninja time -- sh -c 'exec build/app'
    says plain '200 µs' '80%' '█' 'tag(int*)'
    lacks change
    edit_ptx 77777777
    build
    for _ in 1 2; do
        run -0 cuninja time -- sh -c 'exec build/app'
        says '+100.0%' '+0.0%'
    done
    run -0 --separate-stderr cuninja time --json --runs 3 --filter tag app
    [ "$(jq -c '[.runs, (.kernels[] | .launches, .median_ns, .symbol)]' <<< "$output")" = '[3,3,400000,"_Z3tagPi"]' ]
    FAIL_IF_EDITED=1 run -1 cuninja time -- build/app
    says '400 µs' 'exited with status 1'
    cuninja ptx reset k.cu
    build
    run -0 cuninja time -- build/app
    says -50.0%
}

# bats test_tags=once
@test "no launch, a crash, no GPU and no CUPTI each have their message" {
    with_own_cache
    run -1 cuninja time -- sh -c 'printf "start x\nmodule 1\nend\n" >> "$CUNINJA_LAUNCHES"'
    says 'launched no kernel'
    run -1 cuninja time -- sh -c 'printf "start x\nmodule 1\n" >> "$CUNINJA_LAUNCHES"; kill -SEGV $$'
    says 'Segmentation fault, before any kernel'
    CUDA_VISIBLE_DEVICES='' run -1 cuninja time -- true
    has_gpu || says 'no GPU'
    CUNINJA_CUPTI=$PWD run -1 cuninja time -- true
    says 'no CUPTI'
    CUNINJA_CUPTI=$PWD run cuninja doctor
    says 'no CUPTI'
    run -143 cuninja time -- sh -c 'trap "echo passed on; exit" TERM; kill $PPID; for n in $(seq 100); do sleep 0.1; done'
    says 'passed on'
    TMPDIR=$BATS_TEST_TMPDIR run -137 cuninja time -- sh -c 'echo $$ > pid; kill -9 $PPID; exec sleep 300 >&- 2>&- 3>&-'
    wait_until sh -c '! pgrep --pidfile pid --runstates D,R,S'
    run -1 cuninja time -- no-such-program
    says 'cannot find the program'
    run -2 cuninja time
    run -2 cuninja time --against compiler --runs 2 -- true
}

@test "--against runs the compiler's code with no compile, and leaves the outputs alone" {
    pretending_program 'archs: ["80-real", "90"], nvcc_flags: ["-lineinfo"]'
    log_tools
    build
    run -1 cuninja time --against compiler -- build/app
    says 'nothing to compare'
    cp build/app old
    edit_ptx 77777777
    build
    tools_ran
    local before
    before=$(stat -c '%i %y' build/app "$UNIT"/k.o "$UNIT"/*.cubin)
    finds_the_doubling -- sh -c 'build/app | tee last'
    says 'the output differs' 'compiler: plain' 'yours:    edited'
    [ "$(cat last)" = edited ]
    tools_ran ''
    [ "$(stat -c '%i %y' build/app "$UNIT"/k.o "$UNIT"/*.cubin)" = "$before" ]
    is_settled
    FAIL_IF_EDITED=1 run -1 cuninja time --against compiler app
    says 'the exit status differs'
    run -1 cuninja time --against compiler -- ./old
    says 'loads none of the edited code'
    cuninja ptx pin k.cu
    rm -r build
    gen
    run -0 --separate-stderr cuninja time --against compiler --json --runs 3 app
    [ "$(jq -c '[.output_differs, (.kernels[] | .ratio, .verdict)]' <<< "$output")" = '[true,2,"slower",1,"within noise"]' ]
}

# bats test_tags=once
@test "--against reaches a program that is no PIE, a loaded library, and relocatable code" {
    pretending_program "link_flags: [\"$WRAP\", \"-no-pie\"]"
    build
    edit_ptx 77777777
    finds_the_doubling app
    describe "type: \"shared\", sources: [\"k.cu\", \"pretend.c\"], link_flags: [\"$WRAP\"]"
    finds_the_doubling -- python3 -c 'import ctypes; ctypes.CDLL("build/libapp.so").pretend()'

    rm -r build
    echo '__device__ int number() { return 41424344; }' > number.cu
    sed -i '1s/.*/__device__ int number(); __global__ void tag(int *out) { *out = number(); }/' k.cu
    jq -n --arg wrap "$WRAP" '{defaults: {archs: ["90-real"], rdc: true}, targets: {core: {type: "static", sources: ["number.cu"]},
        app: {type: "executable", sources: ["k.cu", "pretend.c", "main.c"], deps: ["core"], link_flags: [$wrap]}}}' > cuninja.json
    build
    edit_ptx 77777777 41424344 "$(cuninja ptx path number.cu)"
    finds_the_doubling app
    cuninja ptx reset number.cu
    sed -i 's/"rdc": true/&, "nvcc_flags": ["-lineinfo"]/' cuninja.json
    build
    edit_ptx 77777777 41424344 "$(cuninja ptx path number.cu)"
    finds_the_doubling app
    cuninja ptx reset number.cu
    # pretend.c cannot unpack a fatbin.
    sed -i 's/"-lineinfo"/"-G", "--no-compress"/' cuninja.json
    build
    edit_ptx 77777777 41424344 "$(cuninja ptx path number.cu)"
    finds_the_doubling app
}

# bats test_tags=once
@test "--against works under the nvcc wrapper, once the edit is built" {
    pretending_program
    rm cuninja.json
    cat > Makefile << 'EOF'
app: libk.a pretend.o main.o
	$(NVCC) -arch=sm_90 $(filter -lineinfo,$(MODE)) -Xlinker --wrap=__cudaRegisterFatBinary -Xlinker -u,_Z6launchv main.o pretend.o libk.a -o $@
libk.a: k.o
	ar rcs $@ $^
k.o: k.cu
	$(NVCC) -arch=sm_90 $(MODE) k.cu -o $@
EOF
    for mode in -c -dc '-dc -lineinfo'; do
        rm -rf .cuninja ./*.o
        cuninja exec -- make "MODE=$mode"
        edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
        run -1 cuninja time --against compiler -- ./app
        says 'run your build'
        cuninja exec -- make "MODE=$mode"
        finds_the_doubling -- ./app
    done
}

@test "a sweep builds what it can, ranks the programs, and times no old one" {
    with_own_cache
    cat > main.c << 'EOF'
#include <stdio.h>
#include <stdlib.h>
_Static_assert(TILE <= LIMIT, "too large");
int main(int count, char **words) {
    fprintf(fopen(getenv("CUNINJA_LAUNCHES"), "a"), "start a\nmodule 1\nkernel k\nlaunch 1 %d 8 (1,1,1) (1,1,1)\nend\n",
            1 + atoi(words[count - 1]) / TILE);
    return TILE == 8;
}
EOF
    jq -n '{options: {limit: {default: 128}}, targets: {"gemm_${tile}": {type: "executable", matrix: {tile: [8, 16, 32, 128]},
        sources: ["main.c"], defines: ["TILE=${tile}", "LIMIT=${limit}"]}}}' > cuninja.json
    gen
    run -0 --separate-stderr cuninja time gemm_16 'gemm_*2*' -- 64000
    [[ ${lines[1]} == 1*'500 ns'*1.00x*gemm_128* ]]
    [[ ${lines[3]} == 3*'4.00 µs'*8.00x*gemm_16* ]]
    run -1 --separate-stderr cuninja time -D limit=64 --json 'gemm_*' -- 64000
    [ "$(jq -r '.[] | "\(.target) \(.fault)"' <<< "$output" | paste -sd ,)" = \
        'gemm_32 null,gemm_16 null,gemm_8 exited with status 1,gemm_128 does not build' ]
    run -1 cuninja time 'gem_*'
    says 'no program matches'
    has_gpu && return
    echo 'int main(void) { return 0; }' > main.c
    run -1 cuninja time 'gemm_*'
    says 'no GPU to time'
}

# bats test_tags=once
@test "--against takes the pin or a revision, and --min-speedup is a gate" {
    pretending_program 'archs: ["90-real"]'
    new_repository
    build
    edit_ptx 55555555
    cuninja ptx pin k.cu
    run -1 cuninja time --against pin app
    says 'no edit beyond its pins'
    edit_ptx 77777777 55555555
    run -1 cuninja time --against pin --min-speedup 1 app
    says '2.00x slower' 'tag(int*) has a speedup of 0.50x' 'pin:   plain'
    cuninja ptx pin k.cu
    commit
    run -1 cuninja time --against HEAD app
    says 'no kernel differs from HEAD'

    cuninja ptx unpin k.cu
    run -1 cuninja time --against HEAD --min-speedup 2 app
    says 'tag(int*) was not checked'
    run -0 --separate-stderr cuninja time --against HEAD --json app
    [ "$(jq -c '[.kernels[] | .edited, .ratio]' <<< "$output")" = '[true,0.5,false,1]' ]
    commit
    sed -i s/41424344/77777777/ k.cu
    run -0 cuninja time --against HEAD app
    says '2.00x slower'
    git checkout k.cu
    sed -i 's/tag(int/tag(long/' k.cu
    commit
    git checkout HEAD~1 k.cu
    run -1 cuninja time --against HEAD app
    says 'launches tag(int*), which HEAD lacks'
    run -2 cuninja time --min-speedup 2 app
}

# bats test_tags=once
@test "every run gets the standard input, and none takes more than it reads" {
    with_own_cache
    script report 'printf "start x\nmodule 1\nkernel k\nlaunch 1 5 8 (1,1,1) (1,1,1)\nend\n" >> "$CUNINJA_LAUNCHES"'
    seq 30000 > input
    local sums=(cuninja time --runs 3 -- sh -c './report; cksum >> sums')
    "${sums[@]}" < input
    seq 30000 | "${sums[@]}"
    python3 -c 'import socket, subprocess, sys
ours, theirs = socket.socketpair()
timing = subprocess.Popen(sys.argv[1:], stdin=theirs)
ours.sendall(open("input", "rb").read())
ours.close()
sys.exit(timing.wait())' "${sums[@]}"
    [ "$(uniq -c sums | xargs)" = "9 $(cksum < input)" ]
    [ "$(echo left | { cuninja time --runs 2 -- ./report > /dev/null; cat; })" = left ]
    mkfifo open
    timeout 60 cuninja time --runs 2 -- ./report <> open
}

# bats test_tags=once
@test "--against starts a program whose library has much initial-exec TLS, as jemalloc has" {
    echo '__thread char pool[40000] __attribute__((tls_model("initial-exec"))); char *own(void) { return pool; }' > pool.c
    cc -shared -fPIC pool.c -o libpool.so
    pretending_program
    build
    edit_ptx 77777777
    finds_the_doubling --runs 3 -- env LD_PRELOAD=./libpool.so ASAN_OPTIONS=verify_asan_link_order=0 build/app
}

# bats test_tags=once
@test "a timed script that builds its own kernels keeps its edit" {
    with_own_cache
    lean_headers
    echo '__global__ void tag(int *out) { *out = 41424344; }' > k.cu
    script load '${PYTORCH_NVCC:-$NVCC} -arch=sm_90 -c k.cu -o k.o
printf "start x\nmodule 1\nkernel k\nlaunch 1 5 8 (1,1,1) (1,1,1)\nend\n" >> "${CUNINJA_LAUNCHES:-/dev/null}"'
    cuninja exec -- ./load
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    cuninja time -- ./load
    holds k.o 77777777
}

# bats test_tags=once
@test "a revision is compared under the nvcc wrapper too, through a device link" {
    pretending_program
    rm cuninja.json
    echo '__device__ int number() { return 41424344; }' > number.cu
    sed -i '1s/.*/__device__ int number(); __global__ void tag(int *out) { *out = number(); }/' k.cu
    cat > Makefile << 'EOF'
app: k.o number.o pretend.o main.o
	$(NVCC) -arch=sm_90 -Xlinker --wrap=__cudaRegisterFatBinary $^ -o $@
%.o: %.cu
	$(NVCC) -arch=sm_90 -dc $< -o $@
EOF
    new_repository app
    commit
    cuninja exec -- make
    sed -i s/41424344/77777777/ number.cu
    run -1 cuninja time --against HEAD -- ./app
    says 'run your build'
    cuninja exec -- make
    run -0 cuninja time --against HEAD --runs 3 -- ./app
    [[ $output =~ not\ checked.*2.00x\ slower.*edited\ +tag ]] || die "$output"
}
