#!/usr/bin/env bats
# Each release in tests/releases makes a build folder with an edit and a pin, and is then replaced in place.
load helpers

releases() { grep '^[0-9a-f]' "$ROOT/tests/releases"; }

# Builds each release that the history has, once, into obj/releases/COMMIT.
setup_file() {
    local commit sources
    for commit in $(releases); do
        [ ! -d "$ROOT/obj/releases/$commit" ] || continue
        git -C "$ROOT" cat-file -e "$commit^{commit}" 2> /dev/null || continue
        sources=$BATS_FILE_TMPDIR/$commit
        mkdir -p "$sources" "$ROOT/obj/releases"
        git -C "$ROOT" archive "$commit" | tar -x -C "$sources"
        make -s -C "$sources" -j"$(nproc)" CFLAGS=-O0 "BIN=$sources/built"
        # Only a whole folder gets the name. Another run of the tests may have been first.
        mv "$sources/built" "$ROOT/obj/releases/$commit.$$"
        mv -T "$ROOT/obj/releases/$commit"{.$$,} || rm -r "$ROOT/obj/releases/$commit.$$"
    done
}

# for_each_release COMMAND...: runs it for a new and for an old $date, in an empty project with the release installed.
for_each_release() {
    local commit date missing='' count=0 path=$PATH
    today=$(dirname "$(command -v cuninja)")
    for commit in $(releases); do
        [ -d "$ROOT/obj/releases/$commit" ] || { missing+=" $commit" && continue; }
        for date in new old; do
            echo "from $commit, to programs with a date that is $date"
            count=$((count + 1))
            mkdir -p "$BATS_TEST_TMPDIR/$count"/{project,installed}
            cd "$BATS_TEST_TMPDIR/$count/project" || return
            cp "$ROOT/obj/releases/$commit"/cuninja{,-nvcc} ../installed
            PATH=$BATS_TEST_TMPDIR/$count/installed:$path
            tag_program 'rdc: true, archs: ["90"]'
            add_second_kernel
            "$@"
        done
    done
    [ -z "$missing" ] || skip "the history lacks$missing"
    [ "$count" -gt 0 ]
}

# `make install` gives the programs a new date. A package manager renames them into place, with the package's.
upgrade() {
    local name
    for name in cuninja cuninja-nvcc; do
        if [ "$date" = new ]; then
            install "$today/$name" ../installed
        else
            install "$today/$name" ../installed/next
            touch -d 2001-01-01 ../installed/next
            mv ../installed/next "../installed/$name"
        fi
    done
}

# program_holds NUMBER...: and neither of the numbers that the edit and the pin replace.
program_holds() {
    local number
    for number; do holds "$program" "$number" || die "$program lacks $number" || return; done
    lacks_number "$program" 41424344
    lacks_number "$program" 31323334
}

# carries_on BUILD SETTLED: two commands. The release has built $program.
carries_on() {
    local ptx
    ptx=$(cuninja ptx path k.cu)
    edit_ptx 66666666 31323334 "$ptx"
    cuninja ptx pin k.cu
    edit_ptx 77777777 41424344 "$ptx"
    "$1"
    program_holds 66666666 77777777
    cp -r ptx ../pins

    # The release's rules go by the program's date, so an old one leaves them in force, with nothing to do.
    # But Make asks the program whenever it reads rules that have an audit.
    local keeps_rules=false
    [ "$1 $date" != 'plain_build old' ] || grep -qs -e --audit build/cuninja.mk || keeps_rules=true
    upgrade
    "$1"
    program_holds 66666666 77777777
    if $keeps_rules; then ran ''; else "$2"; fi
    # In the file that the user has open.
    edit_ptx 55555555 77777777 "$ptx"
    "$1"
    program_holds 66666666 55555555
    # They have now run today's steps, which has the next build write them anew.
    if $keeps_rules; then
        "$1"
        program_holds 66666666 55555555
    fi
    "$2"
    sed -i 's|// top|__global__ void third(int *out) { *out = 21222324; } void more() { third<<<1, 1>>>(0); }|' k.cu
    "$1"
    program_holds 66666666 55555555 21222324
    "$2"

    # The pin is still a pin, and the edit an edit.
    cuninja ptx reset k.cu
    "$1"
    holds "$program" 66666666
    holds "$program" 41424344
    diff -r ../pins ptx
    # Names that a Makefile's `find` would take have gone.
    [ -z "$(find . -path '*/.cuninja/*' \( -name '*.[od]' -o -name '*.inc' \))" ]
}

described() {
    local program=build/app
    build
    carries_on "$1" is_settled
}

stood_in() {
    local program=app
    rm cuninja.json
    printf '%s\n' 'NVCC := cuninja-nvcc -arch=sm_90' 'app: k.o; $(NVCC) k.o -o $@' 'k.o: k.cu; $(NVCC) -dc k.cu' \
        '-include .cuninja/deps.mk' > Makefile
    make
    carries_on make make_is_settled
}

follows_module_id() {
    [ "$date" = new ] || return 0
    local program=build/app ptx
    cat > longer.cu << 'EOF'
namespace { __device__ int base; __global__ void hidden(int *out) { out[0] = 41424344; out[1] = base; } }
static __global__ void local(int *out) { out[0] = 31323334; out[1] = base; }
int main() { hidden<<<1, 1>>>(0); local<<<1, 1>>>(0); }
EOF
    describe 'sources: ["longer.cu"], rdc: true, archs: ["90"], nvcc_flags: ["--no-compress"]'
    build
    ptx=$(cuninja ptx path longer.cu)
    edit_ptx 66666666 31323334 "$ptx"
    cuninja ptx pin longer.cu
    edit_ptx 77777777 41424344 "$ptx"
    build
    grep -q 'entry.*_9_longer_cu_' "$ptx"
    upgrade
    build
    program_holds 66666666 77777777
    run -1 grep -q _longer_cu_ "$ptx"
    rm -r build
    build
    holds "$program" 66666666
}

make_is_settled() { make -q; }

@test "after an upgrade, a plain build carries on with the edit and the pin" {
    for_each_release described plain_build
}

@test "after an upgrade, cuninja build carries on with the edit and the pin" {
    for_each_release described build
}

# bats test_tags=once
@test "after an upgrade, the nvcc wrapper carries on with the edit and the pin" {
    for_each_release stood_in
}

# bats test_tags=once
@test "edits and pins of kernels whose names hold the module id follow it to another length" {
    for_each_release follows_module_id
}

# bats test_tags=once
@test "the nvcc wrapper's folder of another version is made again, once, and keeps its edit" {
    tag_program
    rm cuninja.json
    printf '%s\n' 'k.o: k.cu; cuninja-nvcc -arch=sm_90 -c k.cu' '-include .cuninja/deps.mk' > Makefile
    make
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    make
    make -q
    echo 0 > .cuninja/steps/version
    run -1 make -q
    make
    holds k.o 77777777
    make -q
}
