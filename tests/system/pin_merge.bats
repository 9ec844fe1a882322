#!/usr/bin/env bats
# The ways on from a stale edit or pin. merge_oracle.bats holds the merge itself to nvcc.
# bats file_tags=once
load helpers
load pinning

@test "a stale pin is merged only when asked, into an edit that replaces it once it is pinned" {
    two_kernels
    pinned a
    cp -r ptx ../before
    rm -r build
    # The new statement renumbers the registers.
    sed -i 's/p\[0\] = 41424344/p[2] = p[3]; &/' k.cu
    change_source a
    build_fails
    run -0 cuninja ptx diff
    says '(compiler, before)' '(stale pin)' '(compiler, now)'
    [ "$(grep -c '^-[^-].*41424344' <<< "$output")" = 1 ]
    run -0 cuninja ptx merge
    says 'merged void a<64>'
    diff -r ../before ptx
    build
    holds_all "$CUBIN" 77777777 55555555
    check_fails
    says edited 'a hand edit is to replace it'
    cuninja ptx pin k.cu
    pins_are a
    run -1 grep -r 'cuninja: ' ptx "$PTX"
    rm -r build
    build
    holds_all "$CUBIN" 77777777 55555555
    check
}

@test "no build and no pin accepts a conflict" {
    two_kernels
    tune a
    sed -i s/41424344/55555555/ k.cu
    run -1 cuninja ptx merge k.cu
    says 'has conflicts' 'cuninja ptx reset k.cu'
    build_fails
    says "$PTX:$(grep -n '^<<<<<<<' "$PTX" | cut -d: -f1):1: error" 'has a conflict'
    run -1 cuninja ptx pin k.cu
    check_fails
    says conflict
    run -1 cuninja ptx keep k.cu
    says 'has a conflict'
    sed -i s/51525354/33333333/ k.cu
    run -1 cuninja ptx merge k.cu
    says 'markers of an earlier merge'
    sed -i s/33333333/51525354/ k.cu
    build_fails
    sed -i '/^<<<<<<</d; /^|||||||/,/^>>>>>>>/d' "$PTX"
    build
    holds "$CUBIN" 77777777
}

@test "no build and no pin accepts a proposal until its marker is deleted" {
    two_kernels
    pinned a
    sed -i 's/p\[0\]/p[2]/' k.cu
    run -1 cuninja ptx merge
    says 'is a proposal' 'is now `st.volatile.global.u32 [%rd2+8]' "$PTX" 'cuninja ptx reset k.cu'
    lacks 'merged '
    [ "$(grep -c '^<<<<<<<' "$PTX")" = 1 ]
    build_fails
    says "$PTX:$(grep -n '^<<<<<<< proposal' "$PTX" | cut -d: -f1):1: error"
    cp -r ptx ../before
    run -1 cuninja ptx pin k.cu
    run -1 cuninja ptx keep k.cu
    run -1 cuninja ptx merge k.cu
    check_fails
    diff -r ../before ptx
    sed -i '/^<<<<<<< proposal/d' "$PTX"
    cuninja ptx pin k.cu
    build
    holds "$CUBIN" 77777777
    check
}

@test "a changed callee, table or launch bound is not merged away" {
    lean_headers
    cat > k.cu << 'END'
__constant__ int table[] = {1, 41424344};
__device__ __noinline__ int f(int x) { return x ^ 51525354; }
__global__ void a(int *p) { p[0] = table[1]; }
__global__ void b(int *p) { p[0] = f(p[1] + 31323334); }
__global__ void __launch_bounds__(256) c(int *p) { p[0] = 1; }
END
    describe 'type: "cubin"'
    sed -i 's/ld\.const\(.*\), .*/mov\1, 41424344;/; s/31323334/66666666/; s/maxntid 256/maxntid 128/' "$(cuninja ptx path k.cu)"
    build
    sed -i 's/41424344/44444444/; s/51525354/55555555/; s/256/512/' k.cu
    run -1 cuninja ptx merge
    says 'a(int*) is a proposal' 'table has changed' 'b(int*) is a proposal' 'f(int) has changed' 'c(int*) has conflicts'
}

@test "a kernel with another name and other code is taken only if it is named" {
    two_kernels
    tune b
    sed -i 's/void b/void c/' k.cu
    change_source b
    cp "$PTX" ../before
    run -1 cuninja ptx merge
    says 'no function has its name or its code'
    cmp ../before "$PTX"
    follow 'say so'
    build
    holds_all "$CUBIN" 66666666 44444444
}

@test "a renamed kernel is followed where only one fits, or by --kernel or --to" {
    two_kernels
    pinned b
    rm -r build
    sed -i 's/void b/void c/' k.cu
    run -1 cuninja ptx keep k.cu
    says 'cannot be kept'
    run -0 cuninja ptx merge
    says 'merged b(int volatile*) onto c('
    cuninja ptx pin k.cu
    pins_are c

    sed -i 's/.*void c.*/&\n&/; s/void c/void d/; s/void c/void e/' k.cu
    run -1 cuninja ptx merge
    says 'name one with --to' 'd(int' 'e(int'
    run -0 cuninja ptx merge --kernel e
    says 'onto e('
    cuninja ptx reset k.cu
    run -0 cuninja ptx merge --kernel c --to d
    says 'onto d('
    cuninja ptx pin --kernel d
    run -0 cuninja ptx pin --kernel d
    says 'no new hand edit'
    pins_are d
    build
    holds_all "$CUBIN" 66666666 31323334
}

@test "one of two stale kernels is settled while the other stays stale" {
    two_kernels
    tune ab
    change_source ab
    cuninja ptx merge --kernel a
    build_fails
    says 'hand edit of b(' stale
    lacks 'a<64>'
    # A further change does not make it forget what it was made on.
    sed -i s/44444444/33333333/ k.cu
    cuninja ptx merge --kernel b
    build
    holds_all "$CUBIN" 77777777 55555555 66666666 33333333
    run -1 grep 'cuninja: ' "$PTX"
}

state_of() { cuninja ptx status "${WHERE[@]}" 2> /dev/null | grep -F "$1" || true; }

# runs_each_hint VERBS: $output has hints for `a`, with just these verbs. Each is run on a copy of the present state.
# It must work, settle `a` unless it only shows it, and leave `b` as it was. $WHERE are the options for the build.
runs_each_hint() {
    local commands command project=$BATS_TEST_TMPDIR/project start=$PWD a b
    mapfile -t commands < <(hinted | grep -v -e '--kernel b\b')
    [ "$(printf '%s\n' "${commands[@]}" | cut -d' ' -f3 | paste -sd ' ')" = "$1" ] || die "hints: ${commands[*]}" || return
    a=$(state_of 'a<64>')
    b=$(state_of 'b(int')
    [ -n "$a" ] && [ -n "$b" ] || die "the status lacks a kernel" || return
    cp -a "$project" "$project.saved"
    for command in "${commands[@]}"; do
        echo "$command"
        run -0 bash -ec "$command"
        if [[ $command == 'cuninja ptx diff'* ]]; then
            says 77777777
            lacks 66666666
            continue
        fi
        [ "$(state_of 'b(int')" = "$b" ]
        [ "$(state_of 'a<64>')" != "$a" ]
        rm -r "$project"
        cp -a "$project.saved" "$project"
        cd "$start" || return
    done
    rm -r "$project.saved"
}

@test "each hint for a stale edit and for a conflict works, for just that kernel" {
    two_kernels
    tune ab
    change_source ab
    build_fails
    runs_each_hint 'diff merge reset keep'
    sed -i s/41424344/33333333/ k.cu
    run -1 cuninja ptx merge
    build_fails
    follow 'drop it'
    build
    holds_all "$CUBIN" 33333333 66666666 44444444
}

@test "so does each for a stale pin, given in another folder" {
    two_kernels
    pinned ab
    change_source ab
    mkdir '../other folder'
    cd '../other folder'
    WHERE=(-f ../project/cuninja.json -B ../project/build)
    build_fails "${WHERE[@]}"
    runs_each_hint 'diff merge unpin keep'
}

@test "and each under CMake, for a kernel that has vanished" {
    kernel_source
    new_repository
    cmake_project
    WHERE=(-B build-cmake/.cuninja)
    pinned ab k.cu "${WHERE[@]}"
    sed -i 's/TILE 64/TILE 32/' k.cu
    run -1 cmake --build build-cmake
    says 'no longer makes a kernel of that name'
    runs_each_hint 'diff merge unpin'
}

@test "the hint that drops a pin works where another function has its very name" {
    two_kernels
    echo 'extern "C" __global__ void b(int *p) { *p = 1; }' >> k.cu
    pinned b
    change_source b
    build_fails
    follow 'drop it'
    pins_are ''
}

@test "notes name the build folder in their commands" {
    two_kernels
    run -1 cuninja ptx pin k.cu -B out
    follow 'ptx path'
    [ "$output" = "${PTX/build/out}" ]
    tune ab k.cu -B out
    change_source ab
    run -0 cuninja ptx merge --kernel a -B out
    says '`cuninja ptx status -B out`' '`cuninja ptx diff -B out`'
}

@test "a stale pin is pinned anew while another stays stale" {
    two_kernels
    pinned ab
    change_source ab
    cuninja ptx merge --kernel a
    cuninja ptx pin --kernel a
    pins_are 'a b'
    run -0 cuninja ptx status --kernel a
    says pinned
    lacks edited stale
    build_fails
    says 'pin of b(' stale
    lacks 'a<64>'
    cuninja ptx keep --kernel b
    build
    holds_all "$CUBIN" 77777777 55555555 66666666 61626364
    check
}

# bats test_tags=once
@test "a pin's path chooses no other pin, and no other kernel's edit" {
    two_kernels
    pinned a
    tune b
    cuninja ptx reset ptx/k.cu.pins/a.*
    change_source ab
    run -0 cuninja ptx keep ptx/k.cu.pins/a.*
    lacks 'b(int'
    cuninja ptx merge --kernel b
    cuninja ptx pin k.cu
    cuninja ptx unpin ptx/k.cu.pins/a.*
    pins_are b
    echo broken > ptx/k.cu.pins/a.compute_90.00000000.ptx
    cuninja ptx unpin ptx/k.cu.pins/a.*
    pins_are b
}

# bats test_tags=once
@test "of two stale pins of one kernel, each is merged or kept by its own hint, and the other stays" {
    two_kernels
    pinned a
    mv ptx branch
    change_source a
    build
    edit_ptx 22222222 41424344
    cuninja ptx pin k.cu
    cp -r branch/* ptx
    rm -r branch
    sed -i s/55555555/33333333/ k.cu
    cp -r ptx ../both
    local pin verb tuning
    for tuning in 77777777 22222222; do
        pin=$(grep -rl "$tuning" ptx)
        for verb in merge keep; do
            run -1 cuninja ptx "$verb" k.cu
            says 'several stale pins' "$verb $pin"
            build_fails
            follow "$verb $pin"
            cuninja ptx pin k.cu
            pins_are 'a a'
            [ ! -e "$pin" ]
            build
            holds "$CUBIN" "$tuning"
            rm -r ptx
            cp -r ../both ptx
        done
    done
}
