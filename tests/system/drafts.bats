#!/usr/bin/env bats
# Drafts under `cuninja watch`: NVVM on the changed kernels, and the whole compile that follows.
load helpers
load watching

DRAFT=$UNIT/k.compute_90.draft

# A host compiler that holds the whole compile back while ../hold exists. That runs at the lowest priority.
drafting_program() {
    "$NVCC" --version | grep -qE 'release (12\.0|13\.[02]),' || skip 'drafts are off for this toolkit'
    tag_program
    add_second_kernel
    waiting_script ../bin/held++ "[ \"\$(nice)\" != 19 ] || wait_until test ! -e '$BATS_TEST_TMPDIR/hold'; exec g++ \"\$@\""
    export CUNINJA_DRAFT=always CUNINJA_VERBOSE=1 CUNINJA_WARM=0
}

launch_held() { launch --backend "$BACKEND" -D tools.cxx=held++ "$@"; }

# save_draft SED: returns once the draft is built, with the whole compile held back.
save_draft() {
    local drafts
    drafts=$(count 'this is a draft')
    touch ../hold
    sed -i "$1" k.cu
    wait_until has_printed 'this is a draft' $((drafts + 1))
}

is_clean_build() {
    cuninja build -B ../clean -D tools.cxx=held++ > /dev/null
    cmp "$PTX" "../clean/${PTX#build/}"
    cmp "$UNIT/k.fatbin" "../clean/${UNIT#build/}/k.fatbin"
    [ ! -e "$DRAFT" ]
}

@test "a source edit runs on a draft, which the whole compile replaces" {
    drafting_program
    launch_held --run 'cp build/app ../ran; echo has run'
    rests_after 1
    save_draft s/41424344/51525354/
    has_printed 'NVVM runs on all kernels$'
    save_draft s/31323334/61626364/
    has_printed 'NVVM ran on 1 of 2 kernels'
    wait_until has_printed 'has run' 3
    holds ../ran 51525354
    holds ../ran 61626364
    # Nothing that an edit or a pin could start from holds the draft.
    run -1 grep -E '51525354|61626364' "$PTX" "$UNIT/k.compute_90.cicc"
    rm ../hold
    rests_after 3
    has_printed 'the whole compile gives the same code as the draft'
    [ "$(count 'has run')" = 3 ]
    save_draft s/51525354/71727374/
    has_printed 'NVVM ran on 1 of 2 kernels' 2
    # The end of the watch waits for it.
    end_with INT
    holds build/app 71727374
    run -0 cuninja diff --json
    says tag
    is_clean_build
    is_settled
}

# bats test_tags=once
@test "a draft that is not nvcc's code is reported, and the run repeated" {
    drafting_program
    launch_held --run 'echo has run'
    rests_after 1
    save_draft s/41424344/51525354/
    wait_until has_printed 'has run' 2
    edit_ptx 99999999 51525354 "$DRAFT"
    rm ../hold
    rests_after 3
    has_printed 'the whole compile differs from the draft in tag(int\*)'
    [ "$(count 'has run')" = 3 ]
    is_clean_build
}

@test "after a kill, a plain build replaces the draft, even if the edit is taken back" {
    drafting_program
    launch_held
    rests_after 1
    save_draft s/41424344/51525354/
    kill_watch
    [ -e "$DRAFT" ]
    sed -i s/51525354/41424344/ k.cu
    plain_build
    holds build/app 41424344
    lacks_number build/app 51525354
    is_clean_build
    is_settled
}

# bats test_tags=once
@test "a PTX edit during a draft starts from the compiler's code, and ends the drafts" {
    drafting_program
    launch_held
    rests_after 1
    save_draft s/41424344/51525354/
    edit_ptx 61626364 31323334
    wait_until has_printed 'no draft: it has an edit or a pin'
    rm ../hold
    rests_after 3
    [ ! -e "$DRAFT" ]
    holds build/app 51525354
    holds build/app 61626364
}

# bats test_tags=once
@test "a watch that cannot replace its draft ends with an error" {
    drafting_program
    launch_held
    rests_after 1
    save_draft s/41424344/51525354/
    echo 'no C++' >> k.cu
    wait_until has_printed 'the build failed'
    # shellcheck disable=SC2154
    kill -TERM "$watcher"
    ends_by_itself 1
    has_printed 'the outputs may still hold a draft'
}

# bats test_tags=once
@test "under the nvcc wrapper, a plain make replaces the draft of a killed watch" {
    drafting_program
    printf 'app: k.o\n\t$(NVCC) -ccbin held++ $< -o $@\nk.o: k.cu\n\t$(NVCC) -ccbin held++ -arch=sm_90 -c $<\n' > Makefile
    launch -- make NVCC=cuninja-nvcc
    rests_after 1
    sed -i s/41424344/51525354/ k.cu
    rests_after 2
    has_printed 'the whole compile gives the same code as the draft'
    save_draft s/31323334/61626364/
    has_printed 'NVVM ran on 1 of 2 kernels'
    holds app 61626364
    kill_watch
    [ -n "$(find .cuninja -name '*.draft')" ]
    make NVCC=cuninja-nvcc
    [ -z "$(find .cuninja -name '*.draft')" ]
    grep -q 61626364 "$(cuninja ptx path k.cu)"
    make -q NVCC=cuninja-nvcc
}

has_no_draft() { [ -z "$(find .cuninja -name '*.draft')" ]; }

# bats test_tags=once
@test "the whole compile reaches a recipe whose target is not nvcc's output, and a sub-build behind a stamp gets no draft" {
    drafting_program
    echo 'k.o: k.cu; nvcc -arch=sm_90 -c $< -o new.o && mv new.o $@' > Makefile
    launch -- make
    rests_after 1
    sed -i s/41424344/51525354/ k.cu
    rests_after 2
    has_printed 'the whole compile gives the same code as the draft'
    has_no_draft

    end_with TERM
    rm k.o
    mv Makefile sub.mk
    echo 'stamp: k.cu; $(MAKE) -f sub.mk && touch $@' > Makefile
    launch -- make
    rests_after 1
    sed -i s/51525354/61626364/ k.cu
    rests_after 2
    holds k.o 61626364
    [ "$(count 'this is a draft')" = 0 ]
    has_no_draft
}

# bats test_tags=once
@test "a build command that passes without replacing the draft fails the watch" {
    drafting_program
    script build.sh '[ -e built ] && [ ! k.cu -nt built ] || { nvcc -arch=sm_90 -c k.cu && touch built; }'
    launch -- ./build.sh
    rests_after 1
    sed -i s/41424344/51525354/ k.cu
    rests_after 3
    has_printed 'k.o lacks the whole compile of k.cu compute_90'
    [ "$(count 'gives the same code')" = 0 ]
    kill -TERM "$watcher"
    ends_by_itself 1
    run -1 cuninja exec -- ./build.sh
    rm built
    cuninja exec -- ./build.sh
    has_no_draft
}

# bats test_tags=once,toolkits
@test "each kind of edit reaches the kernels that it bears on, and only those" {
    drafting_program
    cat > k.cu << 'EOF'
// top
struct Pair { int a, b; };
__device__ int table[2] = {1, 2};
__shared__ int common[8];
static __device__ __noinline__ int outlined(const int *p) { return p[0] * 11; }
static __device__ int inlined(int x) { return x + 12; }
static __device__ int &counter() { static int value; return value; }
__global__ void call_a(int *p) { *p = outlined(p) + 13; }
__global__ void call_b(int *p) { *p = outlined(p + 1); }
__global__ void inline_a(int *p) { *p = inlined(*p) + table[1]; }
__global__ void inline_b(int *p) { *p = inlined(p[1]); }
__global__ void shared_a(int *p) { common[*p] = 14; *p = common[1]; }
__global__ void shared_b(int *p) { common[*p] = 15; *p = common[2]; }
__global__ void writer(int *p) { *p = 16; }
__global__ void reader(int *p) { *p = counter(); }
__global__ void text(const char **p) { *p = "old"; }
__global__ void __attribute__((launch_bounds(64))) bounded(Pair pair, int *p) { *p = pair.a; }
__global__ void loop(int *p) {
#pragma unroll 2
    for (int i = 0; i < p[0]; i++) asm volatile("membar.cta;");
}
int main() {}
EOF
    local arch=90 built=2 edit
    [ -z "${CUNINJA_DRAFT_ARCH:-}" ] || arch=$CUNINJA_DRAFT_ARCH
    describe "archs: [\"$arch-real\"], type: \"cubin\""
    launch --backend "$BACKEND"
    rests_after 1
    sed -i s/13/23/ k.cu
    rests_after 2
    if [[ ${CXX:-} = *clang* ]]; then
        grep -q 'no draft: drafts have not been tested with' ../log
        return
    fi
    for edit in '1 s/23/33/' '2 s/11/21/' '2 s/12/22/' '2 s/14/24/' '[12] s/= 16/= counter()++/' '1 s/"old"/"newer"/' \
        '1 s/(64)/(128)/' '1 s/a, b;/a, b, c;/' '1 s/unroll 2/unroll 4/' '1 s/membar.cta/membar.gl/' \
        '0 s|// top|\n\nint host;|' 'all s/{1, 2}/{1, 3}/'; do
        sed -i "${edit#* }" k.cu
        rests_after $((built += 1))
        [[ $(grep NVVM ../log | tail -1) =~ on\ ${edit%% *}(\ of\ 11)?\ kernels$ ]] || die "$edit"
        [ "$(count 'gives the same code')" = $((built - 1)) ]
    done
}
