#!/usr/bin/env bats
# Warm compilers. Each test has a folder of sockets of its own, and owns its servers.
load helpers

CICC=$UNIT/k.compute_90.cicc
FRONT=("${CICC#build/}" "${UNIT#build/}/k.cudafe")
LOG=build/.cuninja/warm.log
ALL_WARM='cicc: warm|cudafe++: warm|preprocessor: warm|preprocessor: warm'

teardown() {
    [ -n "${sockets:-}" ] || return 0
    local pid
    [ -z "${watcher:-}" ] || kill "$watcher" || true
    for pid in $(servers); do kill -9 "$pid" 2> /dev/null || true; done
    rm -rf "$sockets"
}

use_warm() {
    sockets=$(mktemp -d /tmp/warm.XXXXXX)
    export XDG_RUNTIME_DIR=$sockets CUNINJA_WARM=1 CUNINJA_WARM_OWNER=$BASHPID
}

# servers [NAME]: the process ids of this test's warm compilers and their forks.
servers() {
    local pid
    for pid in $(pgrep "${1:-cicc|cudafe|cc1}"); do
        ! grep -qsF "CUNINJA_HOLD_SOCKET=$sockets/" "/proc/$pid/environ" || echo "$pid"
    done
}

server_count_is() { [ "$(servers "${2:-}" | wc -l)" = "$1" ]; }

write_sources() {
    lean_headers
    use_warm
    mkdir -p first second
    printf '#pragma once\n#define BASE 7\nenum { FIRST = __COUNTER__ };\n' > second/base.h
    cat > kernel.h << 'EOF'
#pragma once
#include <base.h>
#if __has_include(<stddef.h>) && !__has_include(<extra.h>)
#define EXTRA 0
#else
#define EXTRA 1
#endif
#include <limits.h>
// header
__device__ inline int part() { return 1000 + BASE + EXTRA + __INCLUDE_LEVEL__ * __LINE__; }
EOF
    cat > k.cu << 'EOF'
// top
#include "kernel.h"
// source
#include <stddef.h>
// body
__global__ void tag(int *out) { *out = 2000 + part() + __COUNTER__ * __LINE__ + __INCLUDE_LEVEL__; }
int main() { tag<<<1, 1>>>(0); }
EOF
    describe 'includes: ["first", "second"], nvcc_flags: ["-lineinfo"]'
}

edit() { perl -pi -e 's/(= |return )(\d+) \+/$1 . ($2 + 1) . " +"/e' "${1:-k.cu}"; }

# Runs only the two front ends, with an empty log.
front() {
    rm -f "$LOG"
    "$BACKEND" -C build -j1 "${FRONT[@]}"
}

# Builds the front ends once, and once more after an edit of the file, so that they are held.
warmed_up() {
    front > /dev/null
    edit "$@"
    front > /dev/null
}

prepare() {
    write_sources
    gen
    warmed_up "$@"
}

# Without the last run's text, the next point is the last in the edited file.
forget_points() { rm build/.cuninja/warm/*; }

logged() {
    local found
    found=$(cut -d ' ' -f 2- "$LOG" | LC_ALL=C sort | paste -sd '|')
    [ "$found" = "$1" ] || die "logged:   $found"$'\n'"expected: $1"
}

notes() { grep -q "$1" "$LOG" || die "the log lacks: $1"$'\n'"$(cat "$LOG")"; }

# snapshot NAME: the status, messages and outputs of a build of the front ends. Their records list the headers, and
# hold a hash of the preprocessed text, which under -lineinfo covers each byte.
snapshot() {
    local status=0 folder=$BATS_TEST_TMPDIR/$1 keep_going=-k
    [ "$BACKEND" != ninja ] || keep_going=-k0
    rm -rf "$folder" && mkdir "$folder"
    "$BACKEND" -C build -j1 "$keep_going" "${FRONT[@]}" > ../said 2>&1 || status=$?
    sed -E 's/^\[[0-9/]+\] //; /^AUDIT$/d' ../said | sort > "$folder/said"
    echo "$status" > "$folder/status"
    [ "$status" = 0 ] || return 0
    cp "$CICC" "$UNIT/stub.inc" "$UNIT/k.cudafe" "$folder"
    grep -hE '^(cuninja-record-1|header) ' build/.cuninja/steps/*.key > "$folder/read"
}

# Builds warm, then again cold from the same sources, and compares. Leaves the messages in $output.
same_as_cold() {
    rm -f "$LOG"
    snapshot warm
    rm -f "$CICC" "$UNIT/k.cudafe"
    CUNINJA_WARM=0 snapshot cold
    diff -r ../warm ../cold
    output=$(cat ../warm/said)
}

end_watch() {
    local pid=$watcher
    watcher=
    kill "-$1" "$pid"
    wait "$pid" || [ "$1" = KILL ]
}

has_rested() { [ "$(grep -c 'waiting for a save' ../watched)" -ge "$1" ]; }

# An edit, and the build that the watch makes of it.
save() {
    edit
    wait_until has_rested $((rests += 1))
}

# watch_until_warm LOG [ARGUMENT...]: starts a watch, and saves twice. The second build must be all warm.
watch_until_warm() {
    : > ../watched
    cuninja watch "${@:2}" >> ../watched 2>&1 3>&- &
    watcher=$!
    wait_until has_rested $((rests = 1))
    save
    rm "$1"
    save
    LOG=$1 logged "$ALL_WARM"
    server_count_is 4
}

@test "only an edited source is held, and its next builds are warm and equal to cold ones" {
    write_sources
    echo '__global__ void other() {}' > other.cu
    describe 'includes: ["first", "second"], sources: ["k.cu", "other.cu"]'
    build
    server_count_is 0
    edit
    CUNINJA_WARM=0 front
    server_count_is 0
    edit
    same_as_cold
    logged 'cicc: held at k.cu:5|cudafe++: held at k.cu:5|preprocessor: held at k.cu:5|preprocessor: held at k.cu:5'
    server_count_is 4
    sed -i 's|// body|#include <float.h>\n#include "./kernel.h"\n\n\n\n\n\n\n\n\n\n__device__ int more = FLT_DIG;|' k.cu
    same_as_cold
    logged "$ALL_WARM"
    edit
    build
    is_settled
}

# bats test_tags=once
@test "a header is held after its own includes, and a change before the point starts anew" {
    prepare kernel.h
    edit kernel.h
    printf '#include "second/../kernel.h"\n// end\n' >> kernel.h
    same_as_cold
    logged "$ALL_WARM"
    sed -i 's/EXTRA 0/EXTRA 2/' kernel.h && edit kernel.h
    same_as_cold
    notes 'preprocessor: dropped: kernel.h has changed before the holding point'
    notes 'preprocessor: held at kernel.h:3'
    sed -i 's/FIRST/SECOND/' second/base.h && edit kernel.h
    same_as_cold
    notes 'cicc: dropped: the text before its holding point has changed'
    notes 'preprocessor: dropped: second/base.h has changed'
}

# bats test_tags=once
@test "the point follows the edits, once they stay away from it" {
    write_sources
    printf '#include <stdio.h>\n// end\n' >> kernel.h
    sed -i '/limits.h/d; s/<stdio.h>/<stdio.h>\n#include <limits.h>/' kernel.h
    gen && warmed_up kernel.h
    notes 'cicc: held at kernel.h:12'
    edit kernel.h && front
    notes 'cicc: held at kernel.h:3'
    edit && front
    notes 'cicc: warm'
    edit && front
    notes 'cicc: held at k.cu:5'
}

# bats test_tags=once
@test "a header that would now be found, a flag and a variable each start anew" {
    prepare
    touch first/extra.h && edit
    same_as_cold
    notes 'preprocessor: dropped: first/extra.h has changed'
    forget_points && edit && front
    echo '#define BASE 8' > first/base.h && edit
    same_as_cold
    notes 'preprocessor: dropped: first/base.h has changed'
    describe 'includes: ["first", "second"], nvcc_flags: ["-fmad=false"]'
    gen && edit && front
    notes 'cicc: dropped: its flags, tools or environment have changed'
    edit && LC_MESSAGES=POSIX front
    [ "$(grep -c 'dropped: its flags, tools or environment' "$LOG")" = 4 ]
    server_count_is 4
}

# bats test_tags=once
@test "a repointed link in a system folder starts anew" {
    write_sources
    mkdir -p ../1 ../2 ../view/of/packages
    mv second/base.h ../1
    sed 's/BASE 7/BASE 8/' ../1/base.h > ../2/base.h
    ln -sr ../1/base.h ../view/of/packages
    describe "system_includes: [\"$BATS_TEST_TMPDIR/view/of/packages\"]"
    gen
    warmed_up
    edit
    front
    logged "$ALL_WARM"
    ln -sfr ../2/base.h ../view/of/packages
    edit
    same_as_cold
}

@test "errors and warnings read as in a cold run, from before the point too, and in colour" {
    write_sources
    cat >> kernel.h << 'EOF'
__device__ inline void early() { int unused_early; }
template <class T> __device__ int member(T t) { return t.missing; }
EOF
    gen && warmed_up
    sed -i 's|{ \*out|{ int unused_late; *out|' k.cu
    same_as_cold
    logged "$ALL_WARM"
    says '"unused_early"' '"unused_late"'
    sed -i 's|part()|member(1)|' k.cu
    same_as_cold
    logged "$ALL_WARM"
    says 'kernel.h(12): error' 'return t.missing'
    sed -i 's|member(1)|part()|; s|// body|#warning look\n&|' k.cu
    same_as_cold
    says 'k.cu:5:2: warning: #warning look'
    notes 'cicc: warm'
    sed -i 's|#warning look|#include <absent.h>|' k.cu
    same_as_cold
    says 'absent.h: No such file'

    sed -i '/absent/d' k.cu
    gen -B made --backend make
    # The program `script`, not the helper.
    on_terminal() { TERM=xterm command script -qec "make -s -C made ${FRONT[0]}" /dev/null < /dev/null; }
    on_terminal && edit && on_terminal && edit
    on_terminal > ../warm.said
    grep -q 'cicc: warm' made/.cuninja/warm.log
    rm "made/${FRONT[0]}"
    CUNINJA_WARM=0 on_terminal > ../cold.said
    grep -q $'\e\\[' ../warm.said
    cmp ../warm.said ../cold.said
}

# bats test_tags=once
@test "the time is never that of an earlier run" {
    prepare
    sed -i 's|// body|__device__ char when[] = __TIMESTAMP__;\n&|' k.cu
    touch -d '2001-02-03 04:05:06' k.cu
    same_as_cold
    notes 'preprocessor: cold: __TIMESTAMP__ is used'
    sed -i 's|.*when.*|const char *when = __TIME__;|' k.cu
    front
    grep -oE '"[0-9:]{8}"' "$UNIT/k.cudafe" > ../earlier
    sleep 1 && edit && front
    logged "$ALL_WARM"
    run -1 grep -Ff ../earlier "$UNIT/k.cudafe"
    sed -i 's|// top|const char *today = __DATE__;|' k.cu
    forget_points && front
    notes 'preprocessor: cold: the date or time is used before the holding point'
    server_count_is 0 cc1plus
}

# bats test_tags=once
@test "a seeded chain of edits gives the cold results" {
    prepare
    seed 14
    local step file warm=0
    for ((step = 0; step < ${CUNINJA_STEPS:-8}; step++)); do
        file=k.cu
        draw 3
        # shellcheck disable=SC2154
        [ "$number" != 0 ] || file=kernel.h
        edit "$file"
        draw 8
        case $number in
        0) sed -i "s,// \(top\|header\),#define M$step __COUNTER__\n&," "$file" ;;
        1) sed -i "s,// \(body\|header\),__device__ int v$step = __COUNTER__ + __LINE__;\n&," "$file" ;;
        2) sed -i 's,// \(body\|header\),#include <stdint.h>\n&,' "$file" ;;
        3) perl -0777 -pi -e 's/\s+\z//' "$file" ;;
        4) perl -pi -e 's/(?<!\r)\n/\r\n/' "$file" ;;
        5) printf '\n/* %*s */\n' 70000 '' >> "$file" ;;
        6) sed -i "s,// \(source\|header\),#line $((step + 1))\n&," "$file" ;;
        esac
        same_as_cold
        [ "$(cat ../warm/status)" = 0 ]
        warm=$((warm + $(grep -c ': warm$' "$LOG" || true)))
    done
    echo "$warm warm runs"
    [ "$warm" -ge 4 ]
}

# bats test_tags=once
@test "servers that are killed cost nothing but time" {
    prepare
    # shellcheck disable=SC2046
    kill -9 $(servers)
    wait_until server_count_is 0
    edit
    same_as_cold
    [ "$(grep -c 'dropped: its server has ended' "$LOG")" = 4 ]
    server_count_is 4
}

# Leaves cicc's fork waiting at the opening of its output, and sets $builder, $server and $fork.
start_stuck_build() {
    server=$(servers cicc)
    edit
    kill -STOP "$server"
    rm -f "$LOG"
    ninja -C build "${FRONT[0]}" > ../stuck.log 2>&1 3>&- &
    builder=$!
    wait_until grep -qs 'preprocessor: warm' "$LOG"
    mkfifo "${CICC}_tmp"
    kill -CONT "$server"
    wait_until server_count_is 2 cicc
    fork=$(pgrep -P "$server")
}

# bats test_tags=once
@test "a killed step takes its fork along, and a server that dies in mid-run is replaced" {
    BACKEND=ninja
    prepare
    start_stuck_build
    kill -9 "$(pgrep -P "$builder")"
    wait "$builder" || true
    wait_until test ! -e "/proc/$fork"
    same_as_cold
    logged "$ALL_WARM"

    start_stuck_build
    kill -STOP "$fork"
    rm "${CICC}_tmp"
    kill -9 "$server"
    wait "$builder"
    notes 'cicc: dropped: its server does not answer'
    server_count_is 1 cicc
    edit
    same_as_cold
    logged "$ALL_WARM"
}

# bats test_tags=once
@test "servers hold nothing of the build, and end with their owner, when idle, and with their folder" {
    write_sources
    sleep 600 3>&- &
    local owner=$! pid
    gen
    CUNINJA_WARM_OWNER=$owner warmed_up 9> ../inherited
    server_count_is 4
    for pid in $(servers); do
        run -0 readlink "/proc/$pid/cwd" "/proc/$pid"/fd/*
        lacks "$BATS_TEST_TMPDIR" pipe: memfd:
    done
    [ "$(stat -c %a "$sockets"/*.warm)" = 700 ]
    kill "$owner"
    wait_until server_count_is 0
    [ -z "$(ls "$sockets"/*.warm)" ]

    edit && CUNINJA_WARM_IDLE=1 front
    notes 'cicc: held'
    wait_until server_count_is 0

    edit && front
    server_count_is 4
    rm -r build
    wait_until server_count_is 0
}

# bats test_tags=once
@test "watch --stop ends those of its folder, and no others" {
    prepare
    cp -r . ../copy
    run -0 env -C ../copy cuninja watch --stop
    says 'found no warm compilers here'
    server_count_is 4
    XDG_RUNTIME_DIR='' run -0 cuninja watch --stop
    says 'ended 4 warm compilers'
    server_count_is 0
}

# bats test_tags=once
@test "watch builds warm, and --stop and its own end leave no compiler" {
    write_sources
    unset CUNINJA_WARM CUNINJA_WARM_OWNER
    watch_until_warm "$LOG"
    cuninja watch --stop
    server_count_is 0
    save
    server_count_is 4
    end_watch INT
    server_count_is 0
}

# bats test_tags=once
@test "watch builds warm in a folder outside the project, which --stop finds by -B, and a kill leaves no compiler" {
    write_sources
    unset CUNINJA_WARM CUNINJA_WARM_OWNER
    mkdir '../out side'
    printf 'k.o: %s/k.cu\n\tnvcc -arch=sm_90 -I%s/second -c $< -o $@\n' "$PWD" "$PWD" > '../out side/Makefile'
    watch_until_warm '../out side/.cuninja/warm.log' -- make -C '../out side'
    run -0 cuninja watch --stop -B '../out side'
    says 'ended 4 warm compilers'
    server_count_is 0
    save
    server_count_is 4
    end_watch KILL
    wait_until server_count_is 0
}

# bats test_tags=once
@test "beyond their share of memory the oldest go" {
    prepare
    local old used
    old=$(servers)
    used=$(ps -o rss= -p "${old//$'\n'/,}" | awk '{ sum += $1 } END { print int(sum / 1024) + 3 }')
    cp -r . ../second && cd ../second && rm -r build
    gen
    CUNINJA_WARM_MEMORY=$used warmed_up
    edit && front
    logged "$ALL_WARM"
    [ -z "$(comm -12 <(sort <<< "$old") <(servers | sort))" ]

    edit
    LC_MESSAGES=POSIX CUNINJA_WARM_MEMORY=1 same_as_cold
    notes 'cicc: cold: it does not fit into the memory for warm compilers'
    server_count_is 0
}

# bats test_tags=once
@test "a launcher still gets cicc, and a wrapped compiler runs cold" {
    write_sources
    script ../bin/wrapped-g++ 'exec g++ "$@"'
    log_tools -D tools.cxx=wrapped-g++
    warmed_up
    tools_ran 'cicc cicc'
    edit
    same_as_cold
    tools_ran 'cicc cicc'
    notes 'cicc: cold: it goes through the launcher'
    notes 'preprocessor: cold: .*wrapped-g++ is a script'
    notes 'cudafe++: warm'
}

# bats test_tags=once
@test "two builds at once through the nvcc wrapper are warm, with the caller's depfile" {
    write_sources
    compile() { cuninja-nvcc -arch=sm_90 -Ifirst -Isecond -MD -MF "$1.d" -c k.cu -o "$1.o"; }
    both() {
        compile a &
        compile b
        wait $!
    }
    both && edit && both
    sed -i 's|// body|#include <float.h>|' k.cu && edit
    rm .cuninja/warm.log
    both
    [ "$(grep -c 'cicc: warm' .cuninja/warm.log)" = 2 ]
    run -1 grep -v ': warm$' .cuninja/warm.log
    grep -q float.h a.d
    mkdir ../warm && mv a.o a.d ../warm
    rm -r .cuninja
    CUNINJA_WARM=0 compile a
    cmp a.o ../warm/a.o
    cmp a.d ../warm/a.d
}
