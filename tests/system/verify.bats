#!/usr/bin/env bats
# `cuninja verify`, `capture` and `replay` on the mock driver of tests/data/mock-gpu. gpu_verify.bats has a real one.
load helpers

ROUNDS=41000001 HALVES=41000002 RACES=41000003 CRASHES=41000004 HANGS=41000005 MAKES_NAN=41000006 OVERRUNS=41000007
STORES_NOTHING=41000008 HURRIES=41000009 PRINTS_IF_EMPTY=41000010 FAILS_AT_TWO=41000011 FAILS_IF_DELAYED=41000012
APP=(../mock/app build/app.dir/k.cu.dir/k.sm_90.cubin)

setup_file() {
    local mock=$BATS_FILE_TMPDIR/mock cupti includes
    cupti=$(cuninja_in_checkout doctor 2> /dev/null | sed -n 's/^CUPTI *\(\/[^ ]*\).*/\1/p')
    [ -n "$cupti" ] || return 0
    ! "$NVCC" --version | grep -q 'release 12\.[0-3],' || return 0
    mkdir -p "$mock"/{lib,include}
    echo '} CUpti_ActivityKernel9;' > "$mock/include/cupti_activity.h"
    includes=(-I"$ROOT/gen" -isystem "$(dirname "$cupti")/../include")
    real_nvcc -x c -w -shared -cudart none -Xcompiler -fPIC -Xlinker -soname,libcuda.so.1 "${includes[@]}" \
        "$ROOT/tests/data/mock-gpu/driver.c" -o "$mock/lib/libcuda.so.1"
    ln -s libcuda.so.1 "$mock/lib/libcupti.so"
    real_nvcc -x c -w -cudart none "$ROOT/tests/data/mock-gpu/main.c" -Xlinker "$mock/lib/libcuda.so.1" -o "$mock/app"
}

cuninja_in_checkout() { (cd "$BATS_FILE_TMPDIR" && "${CUNINJA_BIN:-$ROOT/bin}/cuninja" "$@"); }

# mock_project [MEMBERS]
mock_project() {
    [ -d "$BATS_FILE_TMPDIR/mock" ] || skip "the toolkit has no CUPTI, or is older than 12.4"
    ln -s "$BATS_FILE_TMPDIR/mock" ../mock
    export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR/mock/lib CUNINJA_CUPTI=$BATS_FILE_TMPDIR/mock XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    lean_headers
    cp "$ROOT/tests/data/mock-gpu/k.cu" .
    describe "type: \"static\", ${1:-}"
    build
}

# behave NUMBER: what the mock makes of `scale`.
behave() { sed -i -E "s/41424344|410000[0-9]{2}/$1/" "${2:-$PTX}"; }
verify() { run "$1" cuninja verify "${@:2}" -- "${APP[@]}"; }
capture() { run "$1" cuninja capture --kernel scale "${@:2}" -- "${APP[@]}"; }

# The recorder is built against the real headers, and the script `timed` reports in its place. It then runs $PRINT, in which $side is
# "edited" or "other", and $run counts that side's runs.
timed_script() {
    mkdir ../cupti
    local cupti
    cupti=$(CUNINJA_CUPTI='' cuninja_in_checkout doctor | sed -n 's/^CUPTI *\(\/[^ ]*\).*/\1/p')
    ln -s "$(dirname "$cupti")/../include" "$CUNINJA_CUPTI/lib" ../cupti/
    export CUNINJA_CUPTI=$PWD/../cupti SYMBOL
    SYMBOL=$(sed -n 's/.*\.entry \(.*scale.*\)(/\1/p' "$PTX")
    script timed '[ -n "${CUNINJA_LAUNCHES:-}" ] || { : > ../runs; exec "$@"; }
side=$CUNINJA_SWAP_SIDE
[ "$side" = edited ] && end=100001 || end=200001
printf "swapped 0\nmodule 1\nkernel $SYMBOL\nlaunch 1 $end 8 (1,1,1) (1,1,1)\n" >> "$CUNINJA_LAUNCHES"
echo "$side" >> ../runs
run=$(grep -c "$side" ../runs)
eval "${PRINT:-}"'
}

against() { run "$1" cuninja time --against compiler --runs 3 "${@:2}" -- ./timed "${APP[@]}"; }

@test "verify builds the edit, and compares the first launches of each shape" {
    mock_project
    verify -1
    says 'no kernel differs from the compiler'
    behave $HURRIES
    verify -0
    says 'last 300' 'launches 1, 2 (1/128, 812 B): identical' 'launch 4 (1/256, 812 B): identical'
    lacks idle warning
    behave $HALVES
    verify -1 --launches 1
    says 'last 0' 'launch 1 (1/128, 812 B): differs' 'param_1 (f32): 50 elements differ, first [50]: 0, not 153' \
        'largest error 3e+02 absolute, 1 relative'
    MOCK_TAKEN=1 verify -1 --json
    says '"moved": true' '"first_other": "153"'
    verify -1 --shapes 1
    says 'more than 1 shapes'
    [ -z "$(find build/.cuninja/captures -name 'scratch*')" ]
}

# bats test_tags=once
@test "a test's name stands for its command, and a pin's tolerance for --rtol" {
    mock_project
    jq --args '.targets.check = {type: "test", deps: ["app"], run: $ARGS.positional, env: {FACTOR: "6"}}' "${APP[@]}" < cuninja.json > ../new
    mv ../new cuninja.json
    behave $ROUNDS
    run -1 cuninja verify check --type out=f16
    says '36.0000038, not 36' 'no launch has such a buffer'
    cuninja ptx pin k.cu --rtol 1e-6
    run -0 cuninja verify check
    says 'within tolerance (rtol 1e-06, atol 0)'
    run -1 cuninja verify check --rtol 0
}

# bats test_tags=once
@test "a tolerance covers rounding, but no NaN, race or stray store" {
    mock_project
    behave $ROUNDS
    verify -1
    says '1 element differs, at [5]: 18.0000019, not 18' --rtol
    run -0 --separate-stderr cuninja verify --json --rtol 2e-7 -- "${APP[@]}"
    [ "$(jq -c '[.result, .status, (.kernels[0] | .launch, .block, .buffers[0].first)]' <<< "$output")" = '["within tolerance",0,1,[128,1,1],5]' ]
    verify -1 --atol 1e-5 --type 1=s32
    says 'param_1 (s32)'
    behave $MAKES_NAN
    verify -1 --atol 1e30
    says '1 new NaN'
    behave $RACES
    verify -1 --atol 1e30
    says 'a likely race'
    behave $OVERRUNS
    verify -1 --atol 1e30
    says 'past the end of param_1'
}

# bats test_tags=once
@test "what verify has not compared fails, with the cause" {
    mock_project
    behave $HURRIES
    edit_ptx 31323335 31323334
    verify -1
    says identical 'idle(int*)' 'never launched this kernel'
    verify -0 --kernel scale
    verify -1 --kernel scael
    says 'did you mean "scale"'
    run -1 cuninja verify --kernel scale -- true
    says 'did not start CUDA'
    run -1 cuninja verify --kernel scale -- sh -c "${APP[*]}; exit 3"
    says identical 'exited with status 3'
    run -1 cuninja verify --kernel scale -- "${APP[@]}" 0x100000000000
    says 'the disk cannot hold'
    MOCK_NO_GPU=1 verify -1
    says 'there is no GPU'
    MOCK_BUSY=1 verify -1
    says 'one profiler at a time'
    CUNINJA_CUPTI=$PWD verify -1
    says 'there is no CUPTI'
}

# bats test_tags=once
@test "an edit for another GPU is named, also from a sub-folder" {
    mock_project 'archs: ["80-real", "90-real"]'
    behave $HALVES "$UNIT/k.compute_80.ptx"
    behave $HURRIES
    mkdir sub
    cd sub
    run -0 cuninja verify -- "${APP[@]/#/../}"
    says identical 'the edits of k.cu compute_80 are not checked'
}

# bats test_tags=once
@test "a crash or a hang is laid at the right door, and changes no output" {
    mock_project
    behave $CRASHES
    build
    md5sum build/libapp.a "$PTX" > ../sums
    verify -1
    says 'crash: your code crashes: an illegal memory access'
    md5sum --quiet -c ../sums
    behave $HANGS
    verify -1 --timeout 1
    says 'hang: your code has not finished after 1 s' 'the program was ended'
    cuninja ptx reset k.cu
    behave $CRASHES k.cu
    build
    behave $HURRIES
    verify -1
    says "not checked: the compiler's code crashes"
}

# bats test_tags=once
@test "variables have the program's values, unless the edit is of their initial ones" {
    mock_project
    behave $HALVES
    FACTOR=10 verify -1
    says '0, not 510'
    behave 41424344
    sed -i 's/factor = 0f40400000/factor = 0f40800000/' "$PTX"
    verify -1
    says '100 elements differ, first [0]: 4, not 3'
    FACTOR=10 verify -1
    says 'the initial value of factor differs'
}

@test "replay builds only the cubin, and checks and times it" {
    mock_project
    run -1 cuninja replay
    says 'there is no saved launch'
    capture -1 --launch 5
    says 'launched scale 4 times'
    capture -0 --launch 3
    says 'saved launch 3 of scale' '812 B of memory'
    md5sum build/libapp.a > ../sums
    run -1 cuninja replay
    says 'not checked, no clear change in time' "it is the same as in the compiler's code"
    behave $HURRIES
    run -0 cuninja replay
    says 'identical, 2.00x faster (2.00 ms → 1.00 ms)'
    # The output holds the right values already.
    behave $STORES_NOTHING
    run -1 cuninja replay --kernel scale
    says '100 elements differ'
    # So it does if the launch has another effect too.
    MOCK_PRINTS=1 run -1 cuninja replay
    says '100 elements differ'
    md5sum --quiet -c ../sums
    script ../bin/tool 'echo "tool $1"; shift; exec "$@"'
    run -0 cuninja replay --with 'tool "a b"'
    says 'tool a b'
    behave $HURRIES
    MOCK_SHOWS=1 run -0 cuninja replay --with 'tool sanitizer'
    says 'last 300, in an allocation of 400'
    script ../bin/compute-sanitizer 'echo "$*"; exit 1'
    run -1 cuninja replay --with 'compute-sanitizer --tool racecheck'
    says '--error-exitcode 1 --padding 4096 --tool racecheck' 'compute-sanitizer exited with status 1'
    run -1 cuninja replay --with true
    says 'has not run the saved launch'
    behave $CRASHES
    run -1 cuninja replay --with 'tool x'
    says 'your code crashes'
}

@test "a watch that replays links nothing, and follows the PTX and the source" {
    mock_project
    capture -0
    md5sum build/libapp.a > ../sums
    cuninja watch --run 'cuninja replay' > ../log 2>&1 3>&- &
    local watch=$!
    waited() { [ "$(grep -c 'waiting for a save' ../log)" -ge "$1" ]; }
    wait_until waited 1
    sed -i 's/31323334/31323335/' k.cu
    wait_until waited 2
    behave $HURRIES
    wait_until waited 3
    kill "$watch"
    wait "$watch" || true
    run -0 cat ../log
    says 'only the cubins of the saved launches' 'PTX k.cu' 'identical, 2.00x faster'
    md5sum --quiet -c ../sums
}

# bats test_tags=once
@test "a stale or damaged capture is refused, and none gets into git" {
    mock_project
    git init -q
    capture -0
    run -0 git status --porcelain -uall
    says k.cu
    lacks capture
    MOCK_NAME=Other run -1 cuninja replay
    says 'from another GPU, Mock'
    local file
    file=$(echo build/.cuninja/captures/*.capture)
    cp "$file" ../whole
    printf x | dd of="$file" bs=1 seek=200 conv=notrunc status=none
    run -1 cuninja replay
    says damaged
    head -c -1 ../whole > "$file"
    run -1 cuninja replay --kernel scale
    says damaged
    cp ../whole "$file"
    behave $HURRIES
    run -0 cuninja replay
    cuninja ptx reset k.cu
    sed -i 's/int count/long count/' k.cu
    run -1 cuninja replay
    says 'is stale' 'other parameters'
}

# bats test_tags=once
@test "the other side may be the pin, or a revision" {
    mock_project
    git init -q
    git add -A
    git -c user.name=a -c user.email=a@b commit -qm first
    behave $ROUNDS
    cuninja ptx pin k.cu
    verify -1 --against pin
    says 'no kernel differs from the pinned code'
    behave $HURRIES
    verify -1 --against pin
    says '18, not 18.0000019'
    cuninja ptx reset k.cu
    cuninja ptx unpin k.cu
    behave $HALVES k.cu
    verify -1 --against HEAD
    says '50 elements differ' 'that of HEAD'
    lacks idle
    sed -i 's/int count/long count/' k.cu
    verify -1 --against HEAD
    says 'its parameters differ: in HEAD it is scale(float const* const*, float*, int)'
}

# bats test_tags=once
@test "a merge's proposal is verified while its marker stands" {
    mock_project
    behave $HALVES
    build
    sed -i 's/threadIdx.x < count/threadIdx.x <= count - 1/' k.cu
    run -1 cuninja ptx merge k.cu
    says proposal
    md5sum build/libapp.a "$PTX" > ../sums
    verify -1
    says 'no build accepts the proposal' '50 elements differ'
    md5sum --quiet -c ../sums
    behave $HURRIES
    verify -0
    build_fails
}

# bats test_tags=once
@test "relocatable code, PTX for an older GPU, and a Makefile's build are verified too" {
    mock_project 'archs: ["80"]'
    behave $HALVES "$UNIT/k.compute_80.ptx"
    run -1 cuninja verify -- ../mock/app "$UNIT/k.sm_80.cubin"
    says '50 elements differ'
    rm -r build cuninja.json
    echo '__device__ int helper(int); __global__ void user(int *p) { *p = helper(*p); }' >> k.cu
    echo '__device__ int helper(int x) { return x + 21222324; }' > helper.cu
    printf 'all: k.o helper.o\n%%.o: %%.cu\n\tnvcc -arch=sm_90 -dc $< -o $@\n' > Makefile
    cuninja exec -- make
    behave $HALVES "$(cuninja ptx path k.cu)"
    edit_ptx 21222325 21222324 "$(cuninja ptx path helper.cu)"
    run -1 cuninja verify -- ../mock/app "$(find .cuninja -name 'k.sm_90.cubin*' -not -name '*.cubin*.*')"
    says '50 elements differ' 'user(int*)' 'never launched'
    cuninja capture --kernel scale -- ../mock/app "$(find .cuninja -name 'k.sm_90.cubin*' -not -name '*.cubin*.*')"
    run -1 cuninja replay
    says '50 elements differ'
}

# bats test_tags=once
@test "time --against shows the result beside the gain, and only a right result leaves its gain" {
    mock_project
    timed_script
    behave $HALVES
    against -1 --min-speedup 1.5
    says 'differs    200 µs  100 µs  2.00x faster' '50 elements differ'
    lacks 'the same'
    cuninja ptx pin k.cu
    run ! grep -r cuninja-gain ptx
    behave $CRASHES
    against -1
    says crashes
    lacks faster
    behave $ROUNDS
    cuninja ptx pin k.cu --rtol 1e-6
    against -0 --min-speedup 1.5
    says 'within tolerance    200 µs' 'saves this gain'
    cuninja ptx pin k.cu
    [ "$(cuninja ptx status --json | jq '.[0].gain.speedup')" = 2 ]
}

# bats test_tags=once
@test "--min-speedup passes no kernel that was not checked, and no output that belies the check" {
    mock_project
    timed_script
    behave $HURRIES
    PRINT='echo "took $end ms"' against -0 --min-speedup 1.5
    PRINT='echo "took $end ms"; echo "sum $side"' against -1 --min-speedup 1.5
    says 'line 2 of the output differs'
    lacks 'saves this gain'
    MOCK_BUSY=1 against -0
    MOCK_BUSY=1 against -1 --min-speedup 1.5
    says '2.00x faster' 'int) was not checked'
    edit_ptx 31323335 31323334
    against -1 --min-speedup 1.5
    says 'idle(int*) was not checked'
    against -0 --min-speedup 1.5 --filter scale
}

# bats test_tags=once
@test "verify compares the command's output on both sides, and takes more runs only if that looks wrong" {
    mock_project
    timed_script
    behave $HURRIES
    printing() { PRINT=$2 run "$1" cuninja verify "${@:3}" -- ./timed "${APP[@]}"; }
    printing -0 'echo "took $run$end ms"; echo sum'
    says 'the output is the same'
    [ "$(xargs < ../runs)" = 'edited other edited' ]
    printing -0 'echo "seed $run"'
    printing -1 '[ $side = other ] && echo 0 || echo $((run % 2))' --json
    says '"result": "race"' 'line 1 of the output varies from run to run'
    printing -0 '[ $side$run = edited2 ] && echo 1 || echo 0'
    says 'warning: the output varies only with your code'
    printing -1 'echo $side'
    says 'are identical, but line 1 of the output differs'
    printing -0 'echo $side' --rtol 1e-6
    says 'warning: the output differs'
    printing -1 '[ $side = other ]'
    says 'the exit status differs'
    printing -0 'exit 3'
    says 'output was not compared'
    printing -0 'echo $side' --once
    [ ! -s ../runs ]
}

# bats test_tags=once
@test "launches with other arguments are checked too, and no fault hides behind one that passes" {
    mock_project
    behave $FAILS_AT_TWO
    COUNTS=40 verify -1
    says 'launch 7 (1/128, 812 B): differs' 'launches 1, 2, 6, 11, 19, 35 (1/128, 812 B): identical'
    COUNTS=40 verify -0 --launches 2 --once
    behave $PRINTS_IF_EMPTY
    COUNTS=1 verify -1
    says 'it prints "empty"'
    behave $FAILS_IF_DELAYED
    sed -i '0,/ret;/s//bar.sync 0; ret;/' "$PTX"
    verify -1
    says 'race: it shows once the warps are delayed'
}

# bats test_tags=once
@test "view replays a saved launch under ncu, and says so if that fails" {
    mock_project
    needs nvdisasm
    [ ! -e "$(dirname "$(realpath "$NVCC")")/ncu" ] || skip "the toolkit's own ncu would be used"
    capture -0
    script ../bin/ncu 'echo "==ERROR== ERR_NVGPUCTRPERM"; exit 1'
    run -0 cuninja view --kernel scale -o page.html
    says 'the page has no stall samples: ncu has failed' ERR_NVGPUCTRPERM
    grep -q '"profile_remark":"No stall samples: ncu has failed"' page.html
}

@test "replay runs a source edit from a draft, and leaves none" {
    mock_project
    capture -0
    git init -q
    git add k.cu cuninja.json
    git -c user.name=t -c user.email=t@example.com commit -qm first
    behave $HURRIES k.cu
    CUNINJA_DRAFT=always run -0 cuninja replay --against HEAD
    [[ $output == *'2.00x faster'*'that was a draft'*'gives the same code as the draft' ]]
    [ -z "$(find build -name '*.draft')" ]
    grep -q $HURRIES "$PTX"
    # The compiler's side is that of the new source too.
    behave $STORES_NOTHING k.cu
    CUNINJA_DRAFT=always run cuninja replay
    says 'that was a draft'
    lacks 'elements differ'
}

# bats test_tags=once
@test "a watch that replays does so from a draft" {
    load watching
    mock_project
    capture -0
    CUNINJA_DRAFT=always launch --run 'cuninja replay'
    rests_after 1
    behave $HURRIES k.cu
    rests_after 2
    end_with TERM
    [[ $(< ../log) == *'this is a draft'*'not checked'*'that was a draft'*'gives the same code'* ]]
    [ "$(count 'gives the same code')" = 1 ]
    grep -q $HURRIES "$PTX"
}
