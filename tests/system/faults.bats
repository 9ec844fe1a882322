#!/usr/bin/env bats
load helpers

teardown() {
    ! mountpoint -q build || umount build
}

faulty_project() {
    tag_program 'rdc: true, archs: ["90"]'
    sed -i 's|// bottom|__global__ void second(int *out) { *out = 31323334; } void call() { second<<<1, 1>>>(0); }\n&|' k.cu
    build
    edit_ptx 66666666 31323334
    cuninja ptx pin k.cu
    edit_ptx 77777777
    build
}

# The same sources, pin and edit, built from nothing.
equals_clean_build() {
    rm -rf ../clean
    mkdir ../clean
    cp -r k.cu cuninja.json ptx ../clean
    (cd ../clean && cuninja build app-ptx && edit_ptx 77777777 && cuninja build) > /dev/null 2>&1
    cmp build/app ../clean/build/app
    holds build/app 77777777
    holds build/app 66666666
}

@test "seeded: after kill -9 at any moment, the next build is the clean one" {
    local number round state
    seed 3
    faulty_project
    cp k.cu ../base.cu
    # Four states, each with a clean build to compare with; a change of state moves the edited kernel, a flag, or both.
    enter() {
        sed "s|// top|__global__ void first(int *p) { if (*p) printf(\"a\"); *p = $(($1 % 2)); }|" ../base.cu > k.cu
        describe "rdc: true, archs: [\"90\"], ptxas_flags: [\"-O$((2 + $1 / 2))\"]"
    }
    for state in 0 1 2 3; do
        enter "$state"
        build
        equals_clean_build
        cp build/app "../app$state"
    done
    for ((round = 0; round < ${CUNINJA_KILLS:-6}; round++)); do
        draw 3 && state=$(((state + 1 + number) % 4)) && enter "$state"
        draw 4
        if [ "$number" = 0 ]; then draw 12 && kill_after "$number" gen; else draw 900 && kill_build_after "$number"; fi
        # Sometimes the change is taken back before the next build.
        draw 3 && [ "$number" = 0 ] && state=$(((state + 2) % 4)) && enter "$state"
        plain_build
        cmp build/app "../app$state" || die "round $round"
    done
}

@test "any one deleted intermediate comes back" {
    faulty_project
    cp build/app expected
    local file
    for file in "$UNIT"/* build/app.dir/*.* build/.cuninja/{units/project,clangd-prelude,vars.json,plans}; do
        [ "$file" != "$UNIT" ] || continue
        rm -r "$file"
        plain_build
        cmp build/app expected || die "without $file"
    done
    equals_clean_build
}

@test "a source or a PTX file saved while it compiles is compiled again" {
    tag_program
    script ../bin/saver '"$@" || exit; case $1 in *cicc) sed -i s/41424344/55555555/ k.cu; touch -d 2001-01-01 k.cu;; esac; rm -f ../bin/saver; ln -s "$(command -v env)" ../bin/saver'
    gen -D tools.launcher=saver
    plain_build -j1 app-ptx
    grep -q 55555555 "$PTX"
    script ../bin/editor '"$@" || exit; case $1 in *ptxas) ! grep -q 55555555 "$PTX" || sed -i s/55555555/77777777/ "$PTX";; esac'
    build -D tools.launcher=editor
    holds build/app 77777777
}

@test "two builds at once leave a right program" {
    faulty_project
    sed -i 's|// top|__device__ int more;|' k.cu
    "$BACKEND" -C build > /dev/null 2>&1 &
    "$BACKEND" -C build > /dev/null 2>&1 || true
    wait $! || true
    plain_build
    equals_clean_build
    sed -i 's|int more|long more|' k.cu
    cuninja build > /dev/null 2>&1 &
    build
    wait $!
    equals_clean_build
}

@test "a full disk loses nothing" {
    mkdir build
    mount -t tmpfs -o size=24m none build 2> /dev/null || skip "cannot mount a small disk"
    faulty_project
    local spare
    for spare in 0 20 1500 2800; do
        sed -i "s|// top|&\n__device__ int more$spare;|" k.cu
        describe "rdc: true, archs: [\"90\"], defines: [\"SPARE=$spare\"]"
        cat /dev/zero > build/filler 2> /dev/null || true
        truncate -s "-${spare}K" build/filler
        run cuninja build
        [ "$status" = 1 ] || [ "$spare" -gt 20 ]
        rm build/filler
        plain_build
        equals_clean_build
    done
}

@test "an interrupt loses no edit" {
    faulty_project
    sed -i 's|// top|__device__ int more;|' k.cu
    run timeout -s INT 0.3 "$BACKEND" -C build
    plain_build
    equals_clean_build
}
