#!/usr/bin/env bats
# Wrong dates, a new place and a damaged build folder leave no old code in the program.
load helpers
load stale

teardown() {
    ! mountpoint -q build || umount build
}

# After each file in turn is dated in the future, it and the others change, with today's date.
future_dates() {
    echo '#define BASE 0' > n.h
    number_program '#include "n.h"' '#define N (BASE + 1)'
    touch -d '+1 hour' n.h
    door_build
    door_build
    sed -i 's/BASE + 1/BASE + 2/' k.cu
    door_build
    program_has 2

    touch -d '+2 hours' k.cu
    door_build
    echo '#define BASE 1' > n.h
    door_build
    program_has 3
    sed -i 's/BASE + 2/BASE + 3/' k.cu
    door_build
    program_has 4

    local ptx
    ptx=$(door_ptx)
    edit_ptx 41424345 41424344 "$ptx"
    touch -d '+3 hours' "$ptx"
    door_build
    device_has 5
    edit_ptx 41424346 41424345 "$ptx"
    door_build
    device_has 6
    door_is_settled
}

@test "a header, a source or a PTX file dated in the future hides no later change" { each_door future_dates; }

# bats test_tags=once
@test "nor does it with Ninja 1.10" {
    with_ninja ninja-1.10
    [[ $(ninja --version) == 1.10.* ]]
    future_dates
}

# bats test_tags=once
@test "nor with the newest Ninja" {
    with_ninja extras
    future_dates
}

# The program and its line information must name the project's present folder.
placed_program() {
    number_program '#define N 1' 'extern const char root[] = "root=" ROOT;'
    if [ "$DOOR" = wrapper ]; then
        with_flags '-lineinfo -DROOT=\"$(CURDIR)\"'
    else
        describe 'nvcc_flags: ["-lineinfo"], defines: ["ROOT=\"${root}\""]'
    fi
}

is_built_here() {
    grep -qF "root=$PWD" "$(app)"
    grep -qF "\"$PWD/k.cu\"" "$(door_ptx)"
}

moved_and_copied() {
    placed_program
    rebuild
    mv ../project ../moved
    cd ../moved || return
    rebuild
    is_built_here

    cp -a . ../copy
    cd ../copy || return
    door_build
    is_built_here
    sed -i 's/define N 1/define N 2/' k.cu
    rebuilds_to 2
    cd ../moved || return
    door_is_settled
    program_has 1
}

@test "a moved or copied project builds its own sources, with its own paths" { each_door moved_and_copied; }

@test "so does one whose build folder is a link" {
    mkdir ../elsewhere
    ln -s "$BATS_TEST_TMPDIR/elsewhere" build
    placed_program
    rebuild
    mv ../project ../moved
    cd ../moved
    plain_build
    is_built_here

    # Both now share the folder, and each gets its own program, however the folder is named.
    cp -a . ../copy
    cd ../copy
    sed -i 's/define N 1/define N 2/' k.cu
    rebuilds_to 2
    is_built_here
    cd ../moved
    (cd build && "$BACKEND")
    program_has 1
    is_built_here
    "$BACKEND" -C ../copy/build
    program_has 2
    build
    program_has 1
    is_built_here
}

# What the steps have made, but for the editable PTX, where a change is the user's edit.
step_files() {
    local folders=(build/app build/app.dir build/.cuninja/{steps,edits})
    [ "$DOOR" != wrapper ] || folders=(.cuninja/{k.o.dir,steps,edits,deps})
    find "${folders[@]}" -type f -size +0 ! -name '*.ptx' | sort
}

# The nvcc wrapper's objects do not depend on its intermediates, so it must be called. Its links are nvcc's.
results_after_build() {
    if [ "$DOOR" = wrapper ]; then
        rm k.o
        make k.o >&2 && cksum k.o .cuninja/k.o.dir/*/*.{o_,cubin}
    else
        "$DOOR" -C build >&2 && cksum build/app build/app.dir/*.{o,cubin,fatbin,reg} "$UNIT"/*.{o,cubin,fatbin,cicc,cudafe}
    fi
}

# damage_each_file COMMAND
damage_each_file() {
    local file files expected found
    echo '#define N 1' > n.h
    number_program '#include "n.h"'
    [ "$DOOR" = wrapper ] || describe 'rdc: true'
    rebuild
    expected=$(results_after_build)
    mapfile -t files < <(step_files)
    [ ${#files[@]} -gt 15 ]
    for file in "${files[@]}"; do
        "$1" "$file"
        found=$(results_after_build) || die "the build fails after $1 $file"
        [ "$found" = "$expected" ] || die "other results after $1 $file"
    done

    # Some files matter only once there is work to do.
    edit_ptx 41424342 41424341 "$(door_ptx)"
    rebuild
    device_has 2
    cuninja ptx reset k.cu
    rebuild
    for file in $(step_files | grep -E '\.(d|mk)$'); do "$1" "$file"; done
    echo '#define N 3' > n.h
    rebuilds_to 3
}

cut_short() { truncate -s $(($(stat -c %s "$1") / 2)) "$1"; }

@test "any one file of a step can be deleted" { each_door damage_each_file rm; }
@test "any one file of a step can be cut short" { each_door damage_each_file cut_short; }

# bats test_tags=once
@test "a change that met a full disk while an edit was carried, and was taken back, leaves no trace" {
    mkdir build
    mount -t tmpfs -o size=4m none build 2> /dev/null || skip "cannot mount a small disk"
    lean_headers
    # For an edited template under rdc, the guard writes one more file for ptxas.
    printf '%s\n' 'template <class T> __device__ __noinline__ T edited(T x) { return x ^ 41424344; }' \
        '__global__ void other(int *out) { out[0] = edited(out[1]); out[2] = 31323334; }' > k.cu
    describe 'type: "objects", rdc: true'
    local pages failures=0 cubin=$UNIT/k.sm_90.cubin
    build app-ptx
    edit_ptx 77777777
    build app-cubin
    holds "$cubin" 77777777
    cp "$cubin" ../expected
    for pages in 0 1 2 3; do
        sed -i s/31323334/66666666/ k.cu
        build "$UNIT/k.compute_90.cicc"
        head -c $((pages * 4096)) /dev/zero > build/room
        cat /dev/zero > build/filler 2> /dev/null || true
        rm build/room
        ninja -C build app-cubin || failures=$((failures + 1))
        rm build/filler
        sed -i s/66666666/31323334/ k.cu
        plain_build app-cubin
        cmp "$cubin" ../expected || die "with room for $pages pages"
    done
    [ "$failures" -gt 0 ]
}

# bats test_tags=once
@test "the copy of an edit is synced before the edited file is replaced" {
    cc -shared -fPIC -x c - -o ../spy.so << 'EOF'
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static void note(const char *call, const char *path) {
    FILE *log = fopen(getenv("TOOL_LOG"), "a");
    fprintf(log, "%s %s\n", call, path);
    fclose(log);
}
int fsync(int descriptor) {
    char link[64], path[4096];
    sprintf(link, "/proc/self/fd/%d", descriptor);
    note("fsync", realpath(link, path));
    return syscall(SYS_fsync, descriptor);
}
int renameat2(int at, const char *from, int folder, const char *to, unsigned flags) {
    note("rename", to);
    return syscall(SYS_renameat2, at, from, folder, to, flags);
}
int rename(const char *from, const char *to) { return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0); }
EOF
    tag_program
    build app-ptx
    edit_ptx 77777777
    add_second_kernel
    LD_PRELOAD=$BATS_TEST_TMPDIR/spy.so ASAN_OPTIONS+=:verify_asan_link_order=0 plain_build app-ptx
    grep -q "^rename $PTX\$" "$TOOL_LOG"
    local copy
    copy=$(sed -n "\\|^rename $PTX\$|q; s|^fsync \\(.*/saved/.*\\.ptx\\)\$|\\1|p" "$TOOL_LOG" | head -n 1)
    grep -q 77777777 "$copy"
}

# bats test_tags=once
@test "a disassembly goes when its cubin changes, and stays when it does not" {
    needs nvdisasm
    tag_program
    local sass=$UNIT/k.sm_90.sass
    build app-sass
    cp "$sass" ../before
    sed -i 's/"tag %d/"Tag %d/' k.cu
    plain_build
    same_text "$sass" ../before
    edit_ptx 77777777
    plain_build
    [ ! -e "$sass" ]
    plain_build app-sass
    run -1 cmp -s "$sass" ../before
}

@test "a failure names the output" {
    echo nonsense > main.c
    describe 'sources: ["main.c"]'
    build_fails
    [[ $output =~ FAILED:\ (\[code=1\]\ )?app.dir/main.c.dir/main.o ]]
}

# bats test_tags=once
@test "with nothing to do, Make still takes -B, a file as its goal, and a deleted output" {
    echo 'int main(void) { return 0; }' > main.c
    describe 'sources: ["main.c"]'
    cuninja build --backend make
    make -C build -q
    run -0 make -C build -B
    ran 'CC main.c|LINK app'
    make -C build app.dir/main.c.dir/main.o
    rm build/app
    run -0 make -C build
    ran 'LINK app'
}

# peak_memory COUNT: of gen, in KiB, for that many programs.
peak_memory() {
    seq -f 'k%g.cu' "$1" | xargs touch
    /usr/bin/time -f %M -o ../peak cuninja gen --backend "$BACKEND" -B "../build$1" > /dev/null && cat ../peak
}

@test "gen takes twice the memory for twice the programs" {
    local single double
    echo '{"targets": {"${stem}": {"type": "executable", "rdc": true, "archs": ["90"], "foreach": ["*.cu"], "sources": ["${file}"]}}}' > cuninja.json
    single=$(peak_memory 2000)
    double=$(peak_memory 4000)
    ((double * 10 < single * 22)) || die "$single KiB, then $double KiB"
}
