#!/usr/bin/env bats
# ptxas on the changed kernels alone. CUNINJA_SEED chooses other random edits, and CUNINJA_SPLICES how many.
load helpers

CUBIN=$UNIT/k.sm_90.cubin

# tag_program, beside enough code that a splice is worth it.
large_program() {
    "$NVCC" --version | grep -qE 'release (12\.[09]|13\.[02]),' || skip 'splicing is off for this toolkit'
    tag_program "$@"
    add_second_kernel
    local number
    for number in $(seq 50); do
        echo "__global__ void filler$number(int *out) { out[$number] = out[0] * $number; }"
    done >> k.cu
}

# is_whole CUBIN PTX [FLAG...]
is_whole() {
    "$(dirname "$NVCC")/ptxas" -arch=sm_90 -m64 "${@:3}" "$2" -o ../whole.cubin 2> /dev/null
    cmp "$1" ../whole.cubin
}

was_spliced() {
    says "ptxas ran on ${1:-1} of 52 kernels"
    is_whole "$CUBIN" "$PTX" "${@:2}"
}

was_whole() {
    says "ptxas runs on the whole file: $1"
    is_whole "$CUBIN" "$PTX" "${@:2}"
}

# bats test_tags=once
@test "random edits splice to the bytes of ptxas on the whole file" {
    local count=${CUNINJA_SPLICES:-60} archs=(sm_80 sm_90 sm_90a) flag
    if "$NVCC" --list-gpu-code | grep -q sm_120; then archs+=(sm_100 sm_120); fi
    for flag in -m64 --generate-line-info; do
        run -0 "$ROOT/tests/splice/run" "${CUNINJA_UNIT:-$ROOT/obj/tests/unit}/../splice/driver" --flag="$flag" \
            --ptxas "$(dirname "$NVCC")/ptxas" --arch "${archs[@]}" --seed "${CUNINJA_SEED:-0}" --count "$count"
        says ' 0 differs'
        # One that always refuses never differs either.
        # shellcheck disable=SC2154
        [ "${lines[-1]%% *}" -ge $((count / 10)) ]
    done
}

@test "PTX edits, a pin and a source edit assemble only the changed kernels" {
    large_program
    build -v
    was_whole 'there is no earlier cubin'
    [ ! -e "$UNIT/k.sm_90.from" ]
    [ ! -e "$UNIT/k.sm_90.part" ]
    sed -i 's/31323334/31323335/' k.cu
    build -v
    was_spliced
    edit_ptx 51525354
    build -v
    was_spliced
    holds build/app 51525354
    edit_ptx 61626364 51525354
    edit_ptx 71727374 31323335
    build -v
    was_spliced 2
    cuninja ptx pin k.cu
    sed -i 's/out\[0\] \* 7;/out[0] * 77;/' k.cu
    build -v
    was_spliced
    holds build/app 61626364
    is_settled
}

@test "with line information, the later kernels' lines move" {
    large_program 'nvcc_flags: ["-lineinfo"]'
    build
    sed -i 's/41424344;/&\n\tmembar.gl;\n/' "$PTX"
    build -v
    was_spliced 1 --generate-line-info
    # The cubin holds the source's date.
    touch -d yesterday k.cu
    sed -i 's/membar.gl/membar.cta/' "$PTX"
    build -v
    was_whole 'the flags, the tools or the sources' --generate-line-info
}

@test "lost or damaged files cost only time" {
    large_program
    build
    local file last=41424344 next=50000000
    for file in from part usage cubin; do
        edit_ptx $((next += 1)) $last && last=$next
        build
        truncate -s 600 "$UNIT/k.sm_90.$file"
        edit_ptx $((next += 1)) $last && last=$next
        build -v
        case $file in
        from) was_whole 'the PTX of the last cubin is gone' ;;
        part) was_spliced ;;
        usage) was_whole 'there is no earlier cubin' ;;
        cubin) was_whole 'the last cubin has been changed' ;;
        esac
    done
}

@test "ptxas's messages are those of the whole file" {
    large_program
    build
    cp "$PTX" ../good.ptx
    sed -i 's/31323334;/&\n\tbogus.u32 %r1;/' "$PTX"
    build_fails
    says "$PTX, line $(grep -n bogus "$PTX" | cut -d: -f1);"
    # A warning about one kernel is said again when another is edited.
    sed '/entry _Z6second/,/^{/s/^{/.minnctapersm 1000\n.maxntid 1024\n{/' ../good.ptx > "$PTX"
    build -v
    was_whole 'ptxas prints a message'
    says minnctapersm
    edit_ptx 51525354
    build -v
    was_whole 'ptxas printed a message last time'
    says minnctapersm
}

@test "other flags, -v and CUNINJA_SPLICE=off take the whole file" {
    large_program
    build
    edit_ptx 51525354
    CUNINJA_SPLICE=off build -v
    was_whole 'CUNINJA_SPLICE is off'
    edit_ptx 61626364 51525354
    CUNINJA_SPLICE=maybe build_fails
    says 'it can be on, off or check'
    describe 'nvcc_flags: ["-Xptxas", "-v"]'
    build -v
    was_whole 'the flags, the tools or the sources' -v
    edit_ptx 71727374 61626364
    build -v
    was_whole 'splicing has not been tested with -v' -v
    says filler50 'Used '
}

@test "CUNINJA_SPLICE=check fails if the whole file gives other bytes" {
    large_program
    # shellcheck disable=SC2016
    script ../bin/spoiler '"$@" || exit; for last; do :; done
        case $1:$last in *ptxas:*excerpt*) ;; *ptxas:*) [ ! -e ../spoil ] || echo >> "$last" ;; esac'
    gen -D tools.launcher=spoiler
    build
    edit_ptx 51525354
    CUNINJA_SPLICE=check build -v
    was_spliced
    touch ../spoil
    edit_ptx 61626364 51525354
    CUNINJA_SPLICE=check build_fails
    says 'does not give what ptxas makes of the whole file'
}

@test "the report has the registers and the spills of a spliced kernel" {
    large_program
    build
    {
        echo '{ .reg .b32 v<300>; .reg .b64 at; mov.u64 at, %clock64;'
        seq 0 299 | sed 's/.*/ld.volatile.global.u32 v&, [at];/'
        seq 0 299 | sed 's/.*/st.volatile.global.u32 [at], v&;/'
        echo '}'
    } > ../spills
    sed -i '/41424344/r ../spills' "$PTX"
    build -v
    was_spliced
    cuninja report --json > ../report
    "$(dirname "$NVCC")/ptxas" -arch=sm_90 -v -e _Z3tagPi "$PTX" -o ../tag.cubin 2> ../said
    local figures
    figures=$(jq -r '.. | objects | select(.spill_stores? > 0) | "\(.spill_stores) bytes spill stores.*Used \(.registers) registers"' ../report)
    [ -n "$figures" ]
    paste -s ../said | grep " $figures"
}

# bats test_tags=once
@test "the nvcc wrapper splices too" {
    large_program
    export CUNINJA_VERBOSE=1
    run -0 cuninja-nvcc -arch=sm_90 -c k.cu -o k.o
    local ptx
    ptx=$(find .cuninja -name k.compute_90.ptx)
    edit_ptx 51525354 41424344 "$ptx"
    run -0 cuninja-nvcc -arch=sm_90 -c k.cu -o k.o
    says 'ptxas ran on 1 of 52 kernels'
    is_whole "${ptx%.compute_90.ptx}.sm_90.cubin" "$ptx"
    holds k.o 51525354
}

# bats test_tags=once,toolkits
@test "ptxas on several threads gives the bytes of one thread, for random modules" {
    "$NVCC" --version | grep -qE 'release 13\.[02],' || skip 'this toolkit runs on one thread'
    run -0 "$ROOT/tests/splice/run" "${CUNINJA_UNIT:-$ROOT/obj/tests/unit}/../splice/driver" --split --chain 1 \
        --ptxas "$(dirname "$NVCC")/ptxas" --arch sm_80 sm_90 sm_120 --seed "${CUNINJA_SEED:-0}" --count "${CUNINJA_SPLITS:-12}"
    says ' 0 refused, 0 differs'
}

# bats test_tags=once
@test "a large file is assembled on several threads, to the same bytes on one core" {
    "$NVCC" --version | grep -qE 'release 13\.[02],' || skip 'this toolkit runs on one thread'
    large_program
    build
    # A comment makes the file large, and a new variable rules out a splice.
    perl -e 'print ".global .u32 added;\n", "// padding\n" x 30000' >> "$PTX"
    run -0 taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" cuninja build -v
    says 'ptxas ran on several threads'
    is_whole "$CUBIN" "$PTX"
    echo '.global .u32 another;' >> "$PTX"
    CUNINJA_SPLICE=check build -v
    says 'ptxas ran on several threads'
    is_whole "$CUBIN" "$PTX"
}

# bats test_tags=once
@test "a tcgen05 kernel does not keep its neighbours from being spliced" {
    "$NVCC" --list-gpu-code | grep -q sm_100 || skip 'the toolkit has no sm_100'
    large_program 'archs: ["100a-real"]'
    cat >> k.cu << 'EOF'
__global__ void tensor(unsigned at) {
    asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;" :: "r"(at) : "memory");
    asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" :: "r"(at));
}
EOF
    build
    edit_ptx 51525354 41424344 "$UNIT/k.compute_100a.ptx"
    CUNINJA_SPLICE=check build -v
    says 'ptxas ran on 1 of 53 kernels'
}
