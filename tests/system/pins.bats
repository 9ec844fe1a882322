#!/usr/bin/env bats
load helpers

pinned_program() {
    build
    edit_ptx 77777777
    cuninja ptx pin k.cu
    PIN=$(echo ptx/k.cu.pins/tag.compute_90.*.ptx)
}

# bats test_tags=once
@test "a pin holds only the changed functions, and applies in a fresh clone" {
    lean_headers
    echo 'static __global__ void local(int *p) { *p = 41424344; }
template <class T> __global__ void generic(T *p) { *p = 41424344; }
__global__ void untouched(int *p) { *p = 1; }
int main() { local<<<1, 1>>>(0); generic<int><<<1, 1>>>(0); }' > k.cu
    describe 'rdc: true'
    pinned_program
    run -0 cat ptx/k.cu.pins/{local,generic}.compute_90.*.ptx
    says 'cuninja-pin 3' 'local(int*)' 'generic<int>'
    lacks untouched
    [ "$(find ptx -type f | wc -l)" = 2 ]
    build
    run -0 cuninja ptx status --check
    says pinned 'local(int*)' 'in use'
    mkdir -p ../deep/clone
    cp -r k.cu ptx ../deep/clone
    jq '.name = "renamed" | .targets.app.nvcc_flags = ["-lineinfo"]' cuninja.json > ../deep/clone/cuninja.json
    cd ../deep/clone
    build
    says 'uses the pin of'
    lacks_number build/app.dir/dlink.o 41424344
    holds build/app.dir/dlink.o 77777777
    is_settled
}

@test "a plain build follows a pin that comes, changes and goes" {
    tag_program 'archs: ["80-real", "90-real"]'
    pinned_program
    mv ptx ../pins
    plain_build
    holds build/app 41424344
    is_settled
    mv ../pins ptx
    plain_build
    holds build/app 77777777
    sed -i s/77777777/55555555/ "$PIN"
    plain_build
    holds build/app 55555555
    is_settled
    sed s/55555555/66666666/ "$PIN" > old
    touch -d 2001-01-01 old
    cp -p old "$PIN"
    build
    holds build/app 66666666
    build -D pins=false
    holds build/app 41424344
    build -U pins
    run -0 --separate-stderr cuninja ptx unpin k.cu
    grep -q 66666666 "${output##* }"
    [ ! -e ptx ]
    plain_build
    holds build/app 41424344
}

@test "the editable file follows a pin that goes, where only it is built" {
    tag_program
    pinned_program
    build
    build -D pins=false app-ptx
    grep -q 41424344 "$PTX"
    build -U pins app-ptx
    grep -q 77777777 "$PTX"
    rm -r ptx
    plain_build app-ptx
    grep -q 41424344 "$PTX"
}

# bats test_tags=once
@test "an old buffer neither drops a pin that was made here, nor brings back one that is gone" {
    tag_program
    build
    cp "$PTX" before
    sed -i 's|^.visible .entry _Z3tag|// why\n&|' "$PTX"
    pinned_program
    build
    cp "$PTX" pinned
    cp before "$PTX"
    build_fails
    says 'had not reloaded it'
    cuninja ptx merge
    build
    holds build/app 77777777
    rm -r ptx
    build
    cp pinned "$PTX"
    build_fails
    says 'had not reloaded it'
    cuninja ptx merge
    build
    holds build/app 41424344
    cp pinned "$PTX"
    cuninja ptx keep k.cu
    build
    holds build/app 77777777
}

@test "a local edit beats a pin, and reset goes back to the pin" {
    tag_program
    pinned_program
    edit_ptx 55555555 77777777
    sed -i s/77777777/66666666/ "$PIN"
    build
    holds build/app 55555555
    run -1 cuninja ptx status --check
    cuninja ptx reset k.cu
    plain_build
    holds build/app 66666666
}

@test "a stale pin stops the build and the CI check, names a new toolkit, and can be kept" {
    tag_program
    pinned_program
    rm -r build
    sed -i s/41424344/55555555/ k.cu
    run -1 cuninja ptx status --check
    says 'stale pin'
    build_fails
    says "pin of tag(int*) in $PIN is stale"
    sed -i 's/toolkit .*/toolkit 11.8.0/' "$PIN"
    build_fails
    says 'CUDA 11.8.0'
    cuninja ptx keep k.cu
    rm -r build
    build
    holds build/app 77777777
}

# bats test_tags=once
@test "under other options a pin applies where it fits, and is skipped where not" {
    tag_program
    sed -i 's/= 41424344/= 41424344 + EXTRA/' k.cu
    jq '.options = {extra: {default: 0}, unused: {default: 0}} | .targets.app.defines = ["EXTRA=${extra}"]' cuninja.json > new
    mv new cuninja.json
    pinned_program
    build -D unused=1
    holds build/app 77777777
    build -D extra=1
    says 'skipped the pin of tag(int*)'
    holds build/app 41424345
    run -1 cuninja ptx status --check
    says 'built with none of their pins: 1'
    build -D extra=0
    holds build/app 77777777
}

# bats test_tags=once
@test "PTX that does not assemble is never pinned, whatever the target makes of it" {
    local members
    for members in 'type: "cubin"' 'type: "ptx"' 'type: "cubin", nvcc_flags: ["-G"]'; do
        rm -rf build ptx
        tag_program "$members"
        pinned_program
        cp "$PIN" good
        sed -i 's/^\tret;/\trett;/' "$PTX"
        run -1 cuninja ptx pin k.cu
        says 'ptxas refuses' "$PTX:$(grep -n rett "$PTX" | cut -d: -f1):"
        cmp good "$PIN"
    done
    cuninja ptx reset k.cu
    sed -i '0,/^\tret;/s//\trett;/' "$PIN"
    cp "$PIN" mistyped
    sed -i s/41424344/55555555/ k.cu
    run -1 cuninja ptx keep k.cu
    says 'ptxas refuses'
    cmp mistyped "$PIN"
}

# bats test_tags=once
@test "the comments in a pin outlive a new edit, a merge, a keep and a move of its source" {
    tag_program
    sed -i 's/= 41424344;/& out[1] = 1000;/' k.cu
    pinned_program
    sed -i '1s|.*|// Licence\n&\n// why: first|; s|^// cuninja-change.*|&\n// why: above it|; $a /* why:\n   last */' "$PIN"
    local step
    for step in 'build; edit_ptx 55555555 77777777' 'sed -i s/1000/2000/ k.cu; cuninja ptx merge' \
        'sed -i s/2000/3000/ k.cu; cuninja ptx keep k.cu' \
        'mv k.cu moved.cu; sed -i s/k.cu/moved.cu/ cuninja.json; cuninja ptx merge moved.cu --from ptx/*/*.ptx'; do
        eval "$step"
        cuninja ptx pin --kernel tag
        run -0 cat ptx/*/*.ptx
        says '// Licence' '// why: above it' $'/* why:\n   last */'
        [ "$(grep -c '// why: first' <<< "$output")" = 1 ]
    done
}

# bats test_tags=once
@test "a broken pin is refused at its place" {
    tag_program
    pinned_program
    cp "$PIN" good
    head -n -1 good > "$PIN"
    build_fails
    says "$PIN:" 'cut short'
    sed '1s/3/4/' good > "$PIN"
    build_fails
    says "$PIN:1:16:" newer
}

# bats test_tags=once
@test "the example's committed pin is read whole, and so is the one of format 1 that it had" {
    copy_from examples/pinned-kernel
    local format
    for format in 2 1; do
        [ "$format" = 2 ] || { rm -r ptx build && install -D "$ROOT/tests/data/pins/bits.ptx" ptx/app/bits.cu/compute_80.ptx; }
        grep -rq "cuninja-pin $format" ptx
        run cuninja build app-ptx
        if [ "$status" != 0 ]; then
            # Another toolkit may compile the kernel differently.
            says stale 'toolkit CUDA 13.0'
            cuninja ptx keep bits.cu
        fi
        grep -q brev "$(cuninja ptx path bits.cu)"
    done
}

# bats test_tags=once
@test "an edit saved in format 1 comes back whole" {
    tag_program
    build app-ptx
    local state=(build/.cuninja/edits/*.state)
    printf 'cuninja-edit-state 1\n\0%s\n\0\0%s\n\0' "$(cat "$PTX")" "$(sed s/41424344/77777777/ "$PTX")" > "${state[0]}"
    rm "$PTX"
    build
    holds build/app 77777777
}
