#!/usr/bin/env bats
load helpers

teardown() {
    rm -f ../hold
    ! mountpoint -q build || umount build
}

faulty_project() {
    tag_program 'rdc: true, archs: ["90"]'
    add_second_kernel
    build "$@"
    edit_ptx 66666666 31323334
    cuninja ptx pin k.cu
    edit_ptx 77777777
    build
}

# While ../hold names a tool, the build stands still once that tool has run, and ../held says so.
project_that_can_be_held() {
    waiting_script ../bin/holder '"$@" || exit; grep -qsx "${1##*/}" ../hold || exit 0; touch ../held; wait_until test ! -e ../hold'
    faulty_project -D tools.launcher=holder
}

hold_after() {
    rm -f ../held
    echo "$1" > ../hold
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
    local number round state steps kills=0 wanted=${CUNINJA_KILLS:-10}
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
    # A round counts only if the kill came before the end.
    for ((round = 0; kills < wanted; round++)); do
        ((round < 4 * wanted)) || die "only $kills of $round kills hit a running cuninja"
        draw 3
        state=$(((state + 1 + number) % 4))
        enter "$state"
        draw 8
        steps=$number
        draw 20
        case $steps in
        0) kill_after $((number / 2)) gen ;;
        7) kill_build_after "$number" ;;
        *) kill_at "$steps" "$number" build ;;
        esac
        # Sometimes the change is taken back before the next build.
        draw 3
        if [ "$number" = 0 ]; then
            state=$(((state + 2) % 4))
            enter "$state"
        fi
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

# twice_at_once COMMAND...: neither can finish before both have started. Sets $failures.
twice_at_once() {
    local name job jobs=()
    hold_after ptxas
    for name in first second; do
        rm -f "../$name"
        "$@" > "../$name" 2>&1 3>&- &
        jobs+=($!)
    done
    wait_until test -e ../held -a -e ../first -a -e ../second
    rm ../hold
    failures=0
    for job in "${jobs[@]}"; do wait "$job" || failures=$((failures + 1)); done
}

@test "two builds at once leave a right program" {
    project_that_can_be_held
    sed -i 's|// top|__device__ int more;|' k.cu
    twice_at_once "$BACKEND" -C build
    plain_build
    equals_clean_build
    sed -i 's|int more|long more|' k.cu
    twice_at_once cuninja build
    [ "$failures" = 0 ]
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
    project_that_can_be_held
    local tool leader
    for tool in cicc ptxas; do
        sed -i "s|// top|&\n__device__ int before_$tool;|" k.cu
        hold_after "$tool"
        # As from a terminal: to the whole group, which a shell would start with the signal ignored.
        setsid env --default-signal=INT LC_ALL=C "$BACKEND" -C build > ../said 2>&1 3>&- &
        leader=$!
        wait_until test -e ../held
        kill -INT -- "-$leader"
        if wait "$leader"; then die "the build went on"; fi
        # Make says the last if its signal handler runs just after it has reaped the interrupted step.
        grep -E 'interrupted by user|\] Interrupt|wait: No child processes' ../said || die "$(cat ../said)"
        rm ../hold
        plain_build
        equals_clean_build
    done
}
