#!/usr/bin/env bats
# No edit and no pin drops out in silence: builds name it, and `ptx status --check` fails.
load helpers
load pinning

@test "the pin of a renamed source stops every build until it is carried over" {
    two_kernels
    pinned a
    build
    mv k.cu moved.cu
    sed -i s/k.cu/moved.cu/ cuninja.json
    plain_build_fails
    says 'pin of void a<64>' 'is unused: its source is gone'
    [ "$(grep -c 'is unused' <<< "$output")" = 1 ]
    build_fails
    follow 'carry it over'
    [ ! -e ptx/k.cu.pins ]
    plain_build
    lacks 'is unused'
    holds "$CUBIN" 77777777
    check
}

# bats test_tags=once
@test "a pin is carried over to the source that defines its kernel, not to one that calls it or has a like name" {
    two_kernels
    pinned a
    mv k.cu moved.cu
    echo '__global__ void a1(int *p) { *p = 1; }' > like.cu
    echo 'template <int> __global__ void a(int *); void call() { a<64><<<1, 1>>>(0); }' > caller.cu
    describe 'type: "static", sources: ["like.cu", "caller.cu", "moved.cu"]'
    run cuninja gen
    says 'carry it over' 'merge moved.cu'
    rm moved.cu
    describe 'type: "static", sources: ["like.cu", "caller.cu"]'
    run cuninja gen
    says 'is unused' 'drop it'
    lacks 'carry it over'
}

@test "so does the pin of a deleted source, even with nothing to do" {
    two_kernels 'type: "objects", sources: ["*.cu"]'
    echo '__global__ void c() {}' > other.cu
    pinned a
    build
    rm k.cu
    plain_build_fails
    plain_build_fails
    says 'its source is gone'
    follow 'drop it'
    plain_build
}

@test "so does an edit that no build has seen, after the target is renamed" {
    two_kernels
    build
    tune a
    sed -i 's/"app"/"core"/' cuninja.json
    plain_build_fails
    says 'hand edit of void a<64>' "$PTX is unused: its target \"app\" is gone"
    check_fails
    says 'unused edit' 'unused edits and pins: 1'
    follow 'carry it over'
    build
    lacks 'is unused'
    holds build/core.cubin 77777777
}

# bats test_tags=once
@test "so does an edit whose source moves to another target, unless a condition does that" {
    two_kernels 'type: "objects", sources: ["k.cu", "host.cpp"]'
    touch host.cpp
    tune a
    jq '.targets.core = .targets.app | .targets.app.sources = ["host.cpp"]' cuninja.json > new
    mv new cuninja.json
    build_fails
    says 'its source has moved from "app" to another target'
    jq '.options.own.default = "off" | .targets.app.when = [{"if": {own: "on"}, sources: ["k.cu"]}]' cuninja.json > new
    mv new cuninja.json
    build
    says 'the build no longer uses that file'
}

# bats test_tags=once
@test "a pin that is merged into a moved source can be built before it is pinned again" {
    two_kernels
    pinned a
    mv k.cu moved.cu
    sed -i s/k.cu/moved.cu/ cuninja.json
    cuninja ptx merge moved.cu --from ptx/k.cu.pins/a.*.ptx
    build
    holds "$CUBIN" 77777777
}

# bats test_tags=once
@test "a source or a target that a condition leaves out, or that is yet to be generated, stops no build" {
    kernel_source k.in
    cat > cuninja.json << 'END'
{"options": {"extra": {"default": "on"}}, "defaults": {"archs": ["90"]},
 "targets": {"make": {"type": "command", "if": {"extra": "on"}, "run": ["cp", "k.in", "${build}/k.cu"], "outputs": ["${build}/k.cu"]},
             "made": {"type": "cubin", "if": {"extra": "on"}, "sources": ["${build}/k.cu"], "deps": ["make"]},
             "extra": {"type": "cubin", "if": {"extra": "on"}, "sources": ["k.cu"]},
             "app": {"type": "cubin", "sources": ["k.cu"]}}}
END
    cp k.in k.cu
    pinned a build/k.cu
    pinned a k.cu --target extra
    tune b k.cu --target extra
    build -D extra=off
    says 'pin of void a<64>' 'hand edit of b(' 'is unused'
    build -B fresh -D extra=off
    build -B fresh -D extra=on
    lacks 'is unused'
    holds fresh/made.cubin 77777777
}

# bats test_tags=once
@test "a pin and an edit for another architecture are named, carried over or dropped" {
    two_kernels
    pinned a
    tune b
    two_kernels 'archs: ["80-real"]'
    build
    says 'pin of void a<64>' 'no such architecture' 'hand edit of b('
    local said=$output
    follow 'cuninja ptx reset'
    output=$said
    follow 'carry it over'
    build
    lacks 'is unused'
    holds_all "$CUBIN" 77777777 31323334
    # The pin is still of use to builds for its own architecture.
    pins_are 'a a'
    check
    says 'other pin' compute_90
}

# bats test_tags=once
@test "a pin for a target that is renamed stops the build" {
    two_kernels
    pinned a k.cu --target app
    sed -i 's/"app"/"core"/' cuninja.json
    build_fails
    says 'no target "app" compiles its source'
    check_fails
    follow 'drop it'
    pins_are ''
    check
}

# bats test_tags=once
@test "only the device compile's flags make a pin skipped and not stale" {
    two_kernels 'defines: ["EXTRA=${extra}"], host_flags: ["-O${level}"]'
    jq '.options = {extra: {default: 0}, level: {default: 1}}' cuninja.json > new
    mv new cuninja.json
    sed -i 's/51525354/(EXTRA ? 55555555 : 51525354)/' k.cu
    pinned a
    cp k.cu ..
    sed -i s/51525354/44444444/ k.cu
    build_fails -D level=2
    says 'is stale'
    cp ../k.cu .
    build -D extra=1
    says 'skipped the pin of void a<64>' '-DEXTRA=0'
    check_fails
    says 'built with none of their pins: 1'
    follow 'carry a pin over'
    build
    holds_all "$CUBIN" 77777777 55555555
    check
    says 'other pin'
    cuninja gen -D pins=false
    check_fails
    says pins=false
}

# bats test_tags=once
@test "status tells what is in the output, and the check fails while an output lacks its pin" {
    two_kernels 'type: "static"'
    build
    tune a
    check_fails
    says edited 'not built yet: build/libapp.a lacks it' 'unpinned edits: 1'
    follow 'pin an edit'
    check_fails
    says 'an output does not hold yet: 1'
    cuninja build app.dir/k.cu.dir/k.sm_90.cubin
    check_fails
    says 'build/libapp.a lacks it'
    build
    check
    says 'in use, in the output'
    change_source a
    cuninja ptx keep k.cu
    build
    check
    says 'in the output; kept over a source change'
    rm -r build
    check
    says 'not built yet'
    [ ! -e build/libapp.a ]
}

# bats test_tags=once
@test "status sees that the device link has removed an edited function" {
    lean_headers
    printf '%s\n' '__device__ int f(int x) { return x + 41424344; }' '__global__ void k(int *p) { *p = f(*p); }' \
        'int main() { k<<<1, 1>>>(0); }' > k.cu
    describe 'rdc: true'
    sed -i '/\.func/,/^}/s/41424344/77777777/' "$(cuninja ptx path k.cu)"
    build
    run -0 cuninja ptx status
    says 'f(int) -- removed by the device link'
    cuninja ptx pin k.cu
    build
    check_fails
    follow 'drop a pin'
    sed -i 's/__device__/& __noinline__/' k.cu
    build
    tune a
    build
    run -0 cuninja ptx status
    says 'f(int) -- in the output'
}

# bats test_tags=once
@test "under the nvcc wrapper, the check compiles the PTX first and sees the same faults" {
    kernel_source
    wrapper_makefile
    new_repository
    make
    pinned a
    check_fails
    says 'k.o lacks it'
    make
    check
    cp k.o k.cu ..
    change_source a
    check_fails
    says 'stale pins: 1'
    cmp k.o ../k.o
    cp ../k.cu .
    run -1 cuninja-nvcc -arch=sm_90 -run k.cu
    says 'would leave out the PTX edit in ptx/k.cu.pins/a.'

    run -0 make F=-G
    says 'skipped the pin'
    check_fails
    says 'built with none of their pins: 1'
    make -B
    check

    mv k.cu moved.cu
    wrapper_makefile moved.cu
    run -2 make
    run -2 make
    says 'is unused: its source is gone'
    check_fails
    follow 'carry it over'
    make
    holds k.o 77777777
    check
}

# bats test_tags=once
@test "under the nvcc wrapper, a pinned source that the Makefile has yet to generate stops no compile" {
    kernel_source k.in
    echo '__global__ void c() {}' > first.cu
    printf '%s\n' 'all: first.o k.o' 'k.cu: k.in; cp $< $@' '%.o: %.cu; cuninja-nvcc -arch=sm_90 -c $<' > Makefile
    make
    pinned a
    rm -r k.cu ./*.o .cuninja
    make
    holds k.o 77777777
}

# bats test_tags=once
@test "the nvcc wrapper says that an edit does not reach another output folder, and follows a moved project" {
    kernel_source
    sed -i 's/^__global__ void b.*/namespace { & } void run() { b<<<1, 1>>>(0); }/' k.cu
    wrapper_makefile
    make
    tune b
    make
    mv ../project ../moved
    cd ../moved
    make -B
    holds k.o 66666666
    run -0 make O=release
    says 'release/k.o does not get the hand edit of'
    run -0 bash -ec "cuninja ptx ${output##*: cuninja ptx }"
    make O=release
    holds release/k.o 66666666
}

# bats test_tags=once
@test "report does not pass old figures for new after a failed build" {
    two_kernels
    build
    run -0 cuninja report --max-registers 99
    lacks 'out of date'
    cp k.cu ../k.cu
    local fault
    for fault in 'echo nonsense >> k.cu' 'sed -i "s/ret;/nonsense r;/" "$PTX"'; do
        eval "$fault"
        build_fails
        run -0 cuninja report
        says '[out of date]' 'the last build failed'
        [ "$(cuninja report --json | jq '.[0].outdated')" = true ]
        run -1 cuninja report --max-registers 99
        cp ../k.cu .
        cuninja ptx reset k.cu
        build
        cuninja report --max-registers 99
    done
}

# bats test_tags=once
@test "--kernel chooses for every command, and an exact name wins" {
    two_kernels 'sources: ["k.cu", "j.cu"], type: "objects"'
    echo '__global__ void a_too(int *p) { *p = 41424344; }' > j.cu
    tune ab
    tune a j.cu
    [ "$(cuninja ptx path --kernel a)" = "$PTX" ]
    [ "$(cuninja ptx path --kernel _too)" = build/app.dir/j.cu.dir/j.compute_90.ptx ]
    local verb
    for verb in status diff pin; do
        run -0 cuninja ptx "$verb" --kernel a
        says 'a<64>'
        lacks a_too 'b(int'
    done
    cuninja ptx reset --kernel _Z1bPVi
    run -0 cuninja ptx status
    says pinned 'a<64>' edited a_too
    lacks 'b(int'
    cuninja ptx pin --kernel a_too
    cuninja ptx unpin --kernel 'a<64>'
    pins_are a_too
    run -1 cuninja ptx status --kernel nothing
    says 'no function is called "nothing"'
}

# bats test_tags=once
@test "the fix for an orphan pins no other kernel's edit" {
    two_kernels
    echo 'template __global__ void a<128>(volatile int *);' >> k.cu
    tune a
    cuninja ptx pin --kernel 'a<64>'
    cuninja ptx reset k.cu
    mv k.cu moved.cu
    sed -i s/k.cu/moved.cu/ cuninja.json
    sed -i '/entry _Z1aILi128/,/^}/s/41424344/55555555/' "$(cuninja ptx path moved.cu)"
    build_fails
    follow 'carry it over'
    pins_are a
    run -1 grep -r 55555555 ptx
}

# bats test_tags=once
@test "the nvcc wrapper's output that is gone neither fails the check nor inherits an orphan" {
    kernel_source
    wrapper_makefile
    make O=one
    pinned a
    make O=one
    make O=two
    make O=three
    rm -r one three
    tune b k.cu --target two/k.o
    cuninja ptx pin k.cu
    make O=two
    check
    rm -r two
    mv k.cu new.cu
    wrapper_makefile new.cu
    local gone
    for gone in one three; do
        CUNINJA_PINS=false make O=one
        CUNINJA_PINS=false make O=three
        rm -r "$gone"
        check_fails
        says 'carry it over'
        lacks "--target $gone/k.o"
    done
}

# bats test_tags=once
@test "the nvcc wrapper says that an edit over a pin does not reach another output, until it is pinned" {
    kernel_source
    wrapper_makefile
    export F='-gencode arch=compute_80,code=sm_80'
    make
    pinned a k.cu --arch 90
    make
    tune b k.cu --arch 90
    make
    run -0 make O=new
    says 'new/k.o does not get the hand edit of b(int volatile*) that k.o has; a pin would reach both'
    run -0 cuninja-nvcc -arch=sm_80 -c "$PWD/k.cu" -o other.o
    says 'which is for compute_90'
    cuninja ptx pin k.cu
    run -0 make O=new
    lacks 'does not get'
    holds_all new/k.o 77777777 66666666
}
