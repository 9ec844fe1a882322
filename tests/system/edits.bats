#!/usr/bin/env bats
load helpers

edited_program() {
    tag_program "$@"
    build
    edit_ptx 77777777
}

@test "an edit survives a touch, flags, gen, lost records, a clean and deletion" {
    edited_program
    local event
    for event in 'touch k.cu' 'describe "defines: [\"X\"], host_flags: [\"-O1\"]"' gen 'rm -f build/.ninja_* build/.cuninja/steps/*.*' \
        clean 'rm "$PTX"' 'rm build/.cuninja/edits/*.state'; do
        eval "$event"
        build
        holds build/app 77777777 || die "lost by: $event"
        [ "$(grep -c 'uses the hand edit of tag(int\*)' <<< "$output")" = 1 ]
    done
    is_settled
    run -0 --separate-stderr cuninja ptx reset k.cu
    grep -q 77777777 "${output##* }"
    plain_build
    lacks 'hand edit'
    holds build/app 41424344
}

@test "an edit that no build has seen survives a clean and a source change" {
    edited_program
    clean
    sed -i 's/"tag/"Tag/' k.cu
    plain_build
    holds build/app 77777777
}

@test "an edit is carried past a new kernel, with its generated names put right" {
    lean_headers
    printf '%s\n' '#include <stdio.h>
#include <assert.h>
// top
__global__ void mine(int *p) { if (*p) printf("mine %d\n", 41424344); assert(p[1]); }
int main() {}' > k.cu
    local flags
    for flags in -O3 -lineinfo -G; do
        rm -rf build
        sed -i 's|^__global__ void theirs.*|// top|' k.cu
        describe "nvcc_flags: [\"$flags\"]"
        build
        edit_ptx 77777777
        sed -i 's|// top|__global__ void theirs(int *p) { if (*p) printf("theirs"); assert(p[2]); }|' k.cu
        plain_build
        sed s/41424344/77777777/ "$UNIT/k.compute_90.cicc" | diff - "$PTX"
        is_settled
    done
}

@test "a changed kernel stops the build, and each way on works" {
    edited_program
    sed -i 's/41424344/55555555/' k.cu
    run ! "$BACKEND" -C build
    says 'hand edit of tag(int*)' stale 'ptx diff k.cu' 'ptx reset k.cu' 'ptx keep k.cu'
    # Neither a newer edit nor a lost log gets it past the guard.
    touch "$PTX"
    rm -f build/.ninja_log
    build_fails
    grep -q 77777777 "$PTX"
    run -0 cuninja ptx diff k.cu
    says 77777777 55555555 'compiler, now'
    run -1 cuninja ptx status --check
    says 'stale edit' 'tag(int*)'
    cuninja ptx keep k.cu
    plain_build
    holds build/app 77777777
    sed -i 's/55555555/66666666/' k.cu
    build_fails
    cuninja ptx reset k.cu
    plain_build
    holds build/app 66666666
    cuninja ptx status --check
}

# bats test_tags=once
@test "so does a changed string, though the kernel's text is the same" {
    lean_headers
    echo '#include <stdio.h>
__global__ void say() { printf("one %d", 41424344); }
int main() {}' > k.cu
    describe
    build
    edit_ptx 77777777
    sed -i 's/one/two/' k.cu
    build_fails
    says 'say()' stale
}

@test "neither an edit nor a pin moves when two lambdas with the same code swap places" {
    lean_headers
    echo 'template <class F> __global__ void each(F f) { f(threadIdx.x); }
void step(int *small, int *large) {
    each<<<1, 32>>>([=] __device__(int i) { small[i] += 41424344; });
    each<<<9, 99>>>([=] __device__(int i) { large[i] += 41424344; });
}' > k.cu
    describe 'type: "ptx", nvcc_flags: ["--extended-lambda"]'
    build
    run ! grep cuninja: build/app.ptx
    sed -i '0,/41424344/s//77777777/' "$PTX"
    local kind
    for kind in 'hand edit' pin; do
        echo "__global__ void unrelated${#kind}() {}" >> k.cu
        plain_build
        grep -q 77777777 build/app.ptx
        sed -i '3{h;d};4G' k.cu
        run ! "$BACKEND" -C build
        says "the $kind of" 'is stale: a lambda with the same code'
        sed -i '3{h;d};4G' k.cu
        build
        [ "$kind" = pin ] || { cuninja ptx pin k.cu && rm -r build && build; }
    done
    grep -q 77777777 build/app.ptx
    run ! grep cuninja: build/app.ptx
}

# bats test_tags=once
@test "a new helper, a new global and a comment are carried and pinned" {
    tag_program
    build
    sed -i 's|^\.visible \.entry|// my note\n.global .u32 mine = 77777777;\n.func helper()\n{\n\tret;\n}\n&|
            s|mov\.[ub]32\(.*\) 41424344;|call helper; ld.global.u32\1 [mine];|' "$PTX"
    sed -i 's|// top|__global__ void first(int *p) { *p = 1; }|' k.cu
    build
    holds build/app 77777777
    cuninja ptx pin k.cu
    rm -r build
    build
    holds build/app 77777777
    grep -q 'my note' "$PTX"
}

# bats test_tags=once
@test "PTX is read by its grammar, not as the compiler happens to spell it" {
    tag_program
    sed -i 's|// top|__device__ float table[4];|' k.cu
    build
    sed -i -E 's|^\.visible \.entry|.global.u32 hits, misses = 77777777;\n.visible.entry|
               s|\.param \.[ub]64 .*(_Z3tagPi_param_0)$|.param.u64.ptr.global.align 16 \1|
               s|\.align 4 \.b8 table\[16\]|.v4.f32 table|
               s|mov\.[ub]32(.*) 41424344;|ld.global.u32\1 [misses];|' "$PTX"
    [ "$(grep -c 'visible.entry\|ptr.global\|v4.f32 table\|misses]' "$PTX")" = 4 ]
    build
    holds build/app 77777777
    cuninja ptx pin --kernel tag
    rm -r build
    build
    holds build/app 77777777
}

@test "edits that would crash or do nothing are caught" {
    tag_program
    build
    cp "$PTX" good
    sed 's/_Z3tagPi/renamed/g' good > "$PTX"
    build_fails
    says 'host stub registers the kernel tag(int*)'
    sed -E 's/(\.param \.[ub])64 _Z3/\132 _Z3/' good > "$PTX"
    build_fails
    says "$PTX:" 'parameters of tag(int*)'
    sed 's/ret;/nonsense r;/' good > "$PTX"
    build_fails
    says "$PTX, line $(grep -n nonsense "$PTX" | cut -d: -f1)"
    sed '/^}/d' good > "$PTX"
    build_fails
    says "$PTX:$(grep -n '^{' "$PTX" | cut -d: -f1):1: error"
    iconv -t UTF-16 good > "$PTX"
    build_fails
    says UTF-16
    cp good "$PTX"
    build_fails -D tools.ptxas=true
    says 'wrote nothing'
    build -U tools.ptxas
    holds build/app 41424344
}

# bats test_tags=once
@test "an edited template wins under rdc; without rdc the build names the other file" {
    lean_headers
    copy_from tests/data/two-copies
    build
    edit_ptx 77777777 41424344 "$(cuninja ptx path b.cu)"
    build
    holds build/app.dir/dlink.o 77777777
    lacks_number build/app.dir/dlink.o 41424344
    cuninja ptx reset b.cu
    build -D rdc=false
    edit_ptx 77777777 41424344 "$(cuninja ptx path b.cu)"
    build_fails
    says 'edited in b.cu' 'but a.cu'
    edit_ptx 77777777 41424344 "$(cuninja ptx path a.cu)"
    build
}

@test "a file put back with an old date is noticed, and old code in it stops the build" {
    tag_program
    build
    cp "$PTX" old
    sed s/41424344/77777777/ old > edited
    touch -d 2001-01-01 old edited
    cp -p edited "$PTX"
    build
    holds build/app 77777777
    cp -p old "$PTX"
    build
    lacks_number build/app 77777777
    sed -i 's/41424344/55555555/' k.cu
    build
    cp old "$PTX"
    build_fails
    says 'had not reloaded it' 'tag(int*)' 'ptx merge k.cu' 'ptx keep k.cu'
    run -1 cuninja ptx status --check
    cuninja ptx keep k.cu
    build
    holds build/app 41424344
    edit_ptx 77777777
    build
    holds build/app 77777777
}

# bats test_tags=once
@test "of a save from an old buffer, only what was typed reaches the output" {
    tag_program 'type: "ptx"'
    sed -i 's|// top|&\n__global__ void b(int *p) { *p = 5001; }\n__global__ void c(int *p) { *p = 6001; }|' k.cu
    build
    sed s/41424344/77777777/ "$PTX" > buffer
    local change
    for change in 's/001/002/' 's|// top|__global__ void d(int *p) { *p = 7001; }|' 's/002/003/'; do
        sed -i "$change" k.cu
        build
    done
    clean
    cp buffer "$PTX"
    build_fails
    says 'had not reloaded it' 'and 2 more'
    cuninja ptx reset --kernel b
    build_fails
    says 'and 1 more'
    cuninja ptx merge
    plain_build
    [ "$(grep -oE '[567]00[123]|77777777' build/app.ptx | xargs)" = '7001 5003 6003 77777777' ]
    says 'uses the hand edit of tag(int*)'
    run ! grep cuninja: "$PTX"
}

# bats test_tags=once
@test "an edit outlasts a trial of the same change in the source" {
    edited_program
    build
    sed -i s/41424344/77777777/ k.cu
    build
    says 'now makes the same code' 'ptx reset k.cu'
    sed -i s/77777777/41424344/ k.cu
    build
    holds build/app 77777777
    sed -i s/41424344/77777777/ k.cu
    build
    cuninja ptx reset k.cu
    sed -i s/77777777/55555555/ k.cu
    build
    holds build/app 55555555
}

# bats test_tags=once
@test "CRLF and a byte-order mark change nothing, in an edit or a pin" {
    edited_program 'archs: ["90"]'
    build
    cp build/app plain
    sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$PTX"
    build
    cmp plain build/app
    cuninja ptx pin k.cu
    sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' ptx/k.cu.pins/*.ptx
    rm -r build
    build
    cmp plain build/app
}

# bats test_tags=once
@test "a comment may hold any character, in an edit or a pin" {
    edited_program
    sed -i 's|77777777;|& // √(2/π) /* \xe9 */|' "$PTX"
    build
    holds build/app 77777777
    cuninja ptx pin k.cu
    rm -r build
    build
    holds build/app 77777777
    grep -qF '√(2/π)' "$PTX"
}

@test "a ptx target takes an edit, too" {
    tag_program 'type: "ptx"'
    build
    edit_ptx 77777777
    plain_build
    grep -q 77777777 build/app.ptx
    is_settled
    sed -i 's/ret;/nonsense r;/' "$PTX"
    build_fails
    says "$PTX, line"
}

@test "an edit of a ptx target's output stops each build, and can be moved to where it belongs" {
    tag_program 'type: "ptx"'
    build
    sed -i s/41424344/77777777/ build/app.ptx
    build_fails
    sed -i 's|// top|__global__ void first(int *p) { *p = 1; }|' k.cu
    build_fails
    says 'build/app.ptx was changed'
    grep -q 77777777 build/app.ptx
    eval "$(sed -n 's/^hint: .*: *\(mv .*\)/\1/p' <<< "$output")"
    build_fails
    cuninja ptx merge
    build
    grep -q 77777777 build/app.ptx
    grep -q first build/app.ptx
    cp build/app.ptx whole
    truncate -s -20 build/app.ptx
    build
    cmp whole build/app.ptx
}

# bats test_tags=once
@test "ptx path prints only paths, and a change refuses to choose between edits in several targets" {
    tag_program
    jq '.targets.app.archs = [80, 90] | .targets.other = .targets.app' cuninja.json > both
    mv both cuninja.json
    run -0 --separate-stderr cuninja ptx path k.cu --target app --arch 90
    [ "$output" = "$PTX" ]
    [ -f "$PTX" ]
    [ "$(cuninja ptx path k.cu | wc -l)" = 4 ]
    edit_ptx 77777777
    edit_ptx 66666666 41424344 "${PTX/app/other}"
    run -1 cuninja ptx reset k.cu
    says '--target app' '--target other'
    run -1 cuninja ptx pin k.cu
    says 'another edit in each' '--target other'
    [ ! -e ptx ]
    cuninja ptx pin k.cu --target app
    run -1 cuninja ptx path j.cu
    says 'did you mean "k.cu"'
}

# Changes the source and kills its build, again if the build was over first.
kill_a_rebuild() {
    local kills=0 number try
    for try in {1..10}; do
        sed -i "s|// bottom|&\n__device__ int d${fresh}_$try;|" k.cu
        draw 6
        kill_at $((1 + number)) 0 build
        ((kills == 0)) || return 0
    done
    die "no kill hit a running build"
}

@test "seeded: after every build the program holds the edit, or the build names it" {
    local number round wanted=41424344 source=41424344 fresh=50000000 pinned=''
    seed 5
    tag_program
    build
    for ((round = 0; round < ${CUNINJA_EDITS:-24}; round++)); do
        fresh=$((fresh + 1))
        draw 9
        echo "round $round: event $number"
        case $number in
        0 | 1) edit_ptx "$fresh" "$wanted"; wanted=$fresh ;;
        2) sed "s/$wanted/$fresh/" "$PTX" > old; touch -d 2001-01-01 old; mv old "$PTX"; wanted=$fresh ;;
        3) sed -i "s|// top|&\n__global__ void k$fresh(int *p) { if (*p) printf(\"$fresh\"); }|" k.cu ;;
        4) [ "$wanted" != "$source" ] || wanted=$fresh
           sed -i "s/= $source;/= $fresh;/" k.cu; source=$fresh ;;
        5) clean ;;
        6) [ "$wanted" = "$source" ] || { cuninja ptx pin k.cu; pinned=$wanted; } ;;
        7) [ "$wanted" != "$pinned" ] || rm -r build ;;
        8) kill_a_rebuild ;;
        esac
        run cuninja build --backend "$BACKEND"
        if [ "$status" != 0 ]; then
            [ "$status" = 1 ]
            [ "$wanted" != "$source" ]
            says 'tag(int*)' stale
            cuninja ptx keep k.cu
            build
        fi
        holds build/app "$wanted"
    done
}
