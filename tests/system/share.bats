#!/usr/bin/env bats
# Sources that begin alike share the parse of their headers. Each test has temporary folders of its own.
load helpers

teardown() {
    [ -z "${maker:-}" ] || kill -9 -- "-$maker" 2> /dev/null || true
    [ -z "${temporary:-}" ] || rm -rf "$temporary"
}

held() { grep -lsF "CUNINJA_HOLD_SOCKET=$temporary/" /proc/[0-9]*/environ || true; }
nothing_is_left() { [ -z "$(held)$(find "$temporary" -mindepth 2 -path '*.shared/*' -o -type s)" ]; }

# write_source PATH NUMBER [FIRST_LINES]
write_source() {
    {
        for ((line = 0; line < $2 * $2; line++)); do echo "// Sources differ in their comments."; done
        printf '%s\n' "${3:-}" '#include "common.h" // all'
        cat << EOF
static int unused$2(void) { return 0; }
namespace { struct Own : Base { int f() const override { return $2; } }; }
static __global__ void k(int *p) { *p = counter + VALUE + __COUNTER__ * __LINE__ + __INCLUDE_LEVEL__ + *__builtin_FILE(); }
const char *type$2() { k<<<1, 1>>>(0); return typeid(Own).name(); }
unsigned long hash$2() { constexpr auto hash = name_hash<Own>(); return hash; }
const char *file$2() { return $2 ? __FILE__ __BASE_FILE__ : text(); }
const char *text$2() { return text(); }
EOF
    } > "$1"
}

# The header is large enough to be shared, and quick to parse. The padding comes last, so that all the rest is shared.
write_sources() {
    lean_headers
    # With more cores, sharing starts later, and no step waits for a precompiled header.
    taskset -cp "$(taskset -cp $$ | grep -oE '[0-9]+$')" $$ > /dev/null
    # A socket's path must be short.
    temporary=$(mktemp -d /tmp/share.XXXXXX)
    export XDG_RUNTIME_DIR=$temporary TMPDIR=$temporary
    mkdir src
    seq -f "extern int padding_$(printf '%0400d' 0)_%g;" 1500 > src/padding.h
    cat > src/common.h << 'EOF'
#pragma once
#include <typeinfo>
#ifndef VALUE
#define VALUE 41424344
#endif
enum { FIRST = __COUNTER__ };
namespace { struct Base { virtual int f() const { return FIRST; } }; __device__ int counter; }
inline const char *text() { return "MARK 1"; }
template <class T> constexpr unsigned long name_hash() {
    unsigned long hash = 0;
    for (const char *c = __PRETTY_FUNCTION__; *c; c++) hash = hash * 31 + *c;
    return hash;
}
#include "padding.h"
EOF
    local i
    for i in 1 2 3 4; do write_source "src/k$i.cu" "$i"; done
}

# write_makefile RECIPE_LINE...: they run in turn, in one build. `compile N` makes kN.o.
write_makefile() {
    script ../bin/compile 'n=$1; shift; exec cuninja-nvcc -arch=sm_90 -O2 -MD -c "src/k$n.cu" "$@"'
    { echo 'all:' && printf '\t@%s\n' "$@"; } > Makefile
}

messages() { grep -E 'warning|error' <<< "$output" | sort; }

# Builds into `build` without sharing and with it, and compares.
same_as_cold() {
    local mode
    for mode in off on; do
        rm -rf build
        CUNINJA_SHARE=$mode build -j1 -v "$@"
        messages | grep -vE 'cuninja step|cuninja: note' > "$mode.messages"
        # A .usage file says how long ptxas took.
        find build -type f -not -name '*.usage' -path 'build/app.dir/*' -exec md5sum {} + | sort > "$mode.files"
    done
    diff off.files on.files
    diff off.messages on.messages
}

# bats test_tags=toolkits
@test "shared parses give the files and messages of cold ones, also where sources only seem to begin alike" {
    write_sources
    write_source src/k5.cu 5 '#define VALUE 5'
    write_source src/k6.cu 6 'enum { EARLY = __COUNTER__ };'
    mkdir other
    sed 's/41424344/7/; s|padding.h|../src/padding.h|' src/common.h > other/common.h
    write_source other/k7.cu 7
    # These begin like each other, and then find a header each in their own folder.
    for i in 8 9; do
        mkdir "other/$i"
        echo "enum { OWN = $i };" > "other/$i/own.h"
        printf '#include <padding.h>\n#include "own.h"\n__global__ void k%s(int *p) { *p = OWN; }\n' "$i" > "other/$i/k$i.cu"
    done
    describe 'type: "static", includes: ["src"], sources: ["src/*.cu", "other/**/*.cu"], nvcc_flags: ["-O2", "-lineinfo", "-Xcompiler", "-Wextra"]'
    same_as_cold
    grep -q 'k4.cu.*"unused4" was declared but never referenced' on.messages
    if [[ ${CXX:-} = *clang* ]]; then
        lacks ' shares '
    else
        says 'k4.compute_90.cicc: cicc shares' 'k4.cudafe: cudafe++ shares' 'k4.cudafe: preprocessor shares'
        says 'k9.cudafe: preprocessor shares'
        # The first source finds others like it in its folder.
        says 'k1.cudafe: preprocessor shares' 'k1.compute_90.cicc: cicc shares'
        # The toolkit's real headers are large enough to be shared alone.
        [ "${CUNINJA_HEADERS:-}" = real ] || says 'k7.cudafe: preprocessor runs cold: too few sources'
        says 'k4.host.o: host compiler shares'
    fi
    wait_until nothing_is_left
    is_settled
}

# bats test_tags=once
@test "flags for warnings, stubs and pointers are shared, and so are long paths in the build folder" {
    write_sources
    local deep
    # Its absolute path is as long as can be shared.
    deep=src/z$(printf "%0$((230 - ${#PWD}))d" 0)
    mkdir "$deep"
    mv src/k3.cu "$deep"
    nvcc --help | grep -q -- -static-global-template-stub || skip "this nvcc has no such flag"
    echo 'struct Order { int a, b; Order() : b(1), a(2) {} }; template <int> __global__ void t() {} void u() { t<1><<<1, 1>>>(); }' >> "$deep/k3.cu"
    describe 'type: "static", includes: ["src"], sources: ["src/**/*.cu"], nvcc_flags: ["-static-global-template-stub=false", "--restrict",
        "--extra-device-vectorization", "-Werror=cross-execution-space-call", "-Wreorder"]'
    same_as_cold
    grep -q 'k3.cu.*warning #1719' on.messages
    says 'k3.compute_90.cicc: cicc shares' 'k3.cudafe: cudafe++ shares'
}

# bats test_tags=once
@test "the nvcc wrapper shares within one make, and sees a header that changes meanwhile" {
    write_sources
    write_makefile 'compile 1' 'compile 2' 'compile 3' 'sed -i s/41424344/51525354/ src/common.h' 'compile 4'
    CUNINJA_VERBOSE=1 run -0 make
    says 'k3.cudafe: preprocessor shares' 'k3.compute_90.cicc: cicc shares' 'runs cold: src/common.h has changed'
    mkdir shared
    mv k[34].[od] shared
    rm -r .cuninja
    sed -i s/51525354/41424344/ src/common.h
    CUNINJA_SHARE=off CUNINJA_VERBOSE=1 run -0 make
    lacks ' shares '
    for file in k3.o k3.d k4.o k4.d; do cmp "$file" "shared/$file"; done
}

# bats test_tags=toolkits
@test "forks of a large parse give the bytes of cold runs, with huge pages and without" {
    [[ ${CXX:-} != *clang* ]] || skip "nothing is shared with clang"
    write_sources
    seq 20000 | sed "s/.*/struct Padding& { int member_$(printf '%0100d' 0); };/" > src/padding.h
    declare -f held > ../held.bash
    script ../bin/kept "temporary=$temporary; . ../held.bash; held | sed s/environ/smaps_rollup/ | xargs cat > sizes; grep LazyFree sizes > kept; held | xargs cat > settings"
    write_makefile 'compile 1 -t 1' 'compile 2 -t 1' 'compile 3 -t 1' kept
    export CUNINJA_SHARE=check CUNINJA_VERBOSE=1
    # prctl(PR_SET_THP_DISABLE)
    run -0 perl -e 'syscall(157, 41, 1, 0, 0, 0) == 0 and exec "make"'
    says 'k3.compute_90.cicc: cicc shares' 'k3.cudafe: cudafe++ shares'
    run -1 grep '[1-9]' kept
    grep -qzx GLIBC_TUNABLES=glibc.malloc.hugetlb=1 settings
    grep ^Rss sizes > in-use
    grep -qE '\[(always|madvise)\]' /sys/kernel/mm/transparent_hugepage/enabled || skip "this machine has no huge pages"
    rm -r .cuninja
    run -0 make
    says 'k3.compute_90.cicc: cicc shares' 'k3.cudafe: cudafe++ shares'
    # With one fork at a time, the two pass one fork's pages back and forth.
    [ "$(grep -c '[1-9]' kept)" = 1 ]
    # All fit into this limit, but not twice.
    rm -r .cuninja
    CUNINJA_WARM_MEMORY=$(awk '{ sum += $2 } END { print int(sum * 1.5 / 1024) }' in-use) run -0 make
    says 'k3.compute_90.cicc: cicc shares' 'k3.cudafe: cudafe++ shares'
    run -1 grep '[1-9]' kept
}

# bats test_tags=once
@test "a link in a system folder that is repointed during the build is followed" {
    write_sources
    mkdir -p a/long/system/folder
    echo '#define VALUE 1' > one.h
    echo '#define VALUE 2' > two.h
    ln -s "$PWD/one.h" a/long/system/folder/value.h
    local i flags="-isystem $PWD/a/long/system/folder"
    for i in 1 2 3; do write_source "src/k$i.cu" "$i" '#include <value.h>'; done
    write_makefile "compile 1 $flags" "compile 2 $flags" "ln -sf $PWD/two.h a/long/system/folder/value.h" "compile 3 $flags"
    CUNINJA_SHARE=check CUNINJA_VERBOSE=1 run -0 make
    says 'k2.cudafe: preprocessor shares' 'folder/value.h has changed'
}

# bats test_tags=once
@test "an error reads as in a cold run, and what has not been compared runs cold" {
    write_sources
    echo 'int broken = missing;' >> src/k3.cu
    write_makefile 'compile 2' '! compile 3 2> shared.log' '! CUNINJA_SHARE=off compile 3 2> cold.log' \
        'CUNINJA_VERBOSE=1 compile 4 -G -g'
    run -0 make
    grep -q 'in the compilation of "src/k3.cu"' cold.log
    diff <(sort -u shared.log) <(sort -u cold.log)
    # cicc leaves this file after an error.
    wait_until nothing_is_left
    [ -z "$(find "$temporary" .cuninja -name '*.lgenfe.bc')" ]
    says 'cicc runs cold: sharing has not been compared for' 'host compiler runs cold: sharing has not been compared for -g'
    CUNINJA_SHARE=yes run -1 compile 1
    says 'CUNINJA_SHARE is "yes"' 'on, off or check'
}

# bats test_tags=once
@test "CUNINJA_SHARE=check fails where a shared result differs" {
    write_sources
    script ../bin/damage 'perl -0777 -pi -e "s/MARK 1/MARK 2/g" "$TMPDIR"/*.shared/*/*/*.gch'
    waiting_script ../bin/precompiled 'exists() { ls "$TMPDIR"/*.shared/*/*/*.offsets; }; wait_until exists'
    write_makefile 'compile 1' 'compile 2' precompiled 'compile 3' damage 'compile 4'
    CUNINJA_SHARE=check run -2 make
    says 'k4.host.o_: host compiler: ' '.shared differs from'
    [ -f k3.o ]
    [ ! -f k4.o ]
}

# write_lending_makefile AFTER_EACH_COMPILE LAST_JOB
# The header's compiler is stopped until the job `last` has started. That takes a lent token, or cold compiles.
write_lending_makefile() {
    write_sources
    seq 20000 | sed "s/.*/struct Slow& { int member_$(printf '%0100d' 0); };/" >> src/padding.h
    waiting_script ../bin/pause 'stop() { pkill -STOP -f "cc1plus.* $TMPDIR/.*[.]text "; }; wait_until stop'
    # While other tests keep the core busy, a call waits 30 s for its job.
    local patiently='patiently() { wait_until "$@" || wait_until "$@" || wait_until "$@" || wait_until "$@"; }; '
    waiting_script ../bin/resume "$patiently"'touch resumed; pkill -CONT -f "cc1plus.* $TMPDIR/"; repaid() { ! ls "$TMPDIR"/*.shared/* | grep -q ^loan-; }; patiently repaid'
    waiting_script ../bin/await "$patiently"'for file; do patiently test -f "$file"; done'
    write_makefile
    printf 'all: k1.o k2.o k3.o k4.o last\nk%%.o:\n\t@compile $*; %s\nlast:\n\t@%s\n' "$1" "$2" > Makefile
    # No job is lent while a core is idle.
    setsid sh -c 'pause & while [ ! -f resumed ]; do :; done' 3>&- &
    maker=$!
    disown
}

# bats test_tags=once
@test "the nvcc wrapper lends its job to Make while a header is precompiled, and no job can keep it waiting for good" {
    # Jobs keep their tokens until all objects are there.
    write_lending_makefile 'await k1.o k2.o k3.o k4.o' 'resume'
    CUNINJA_SHARE=check CUNINJA_VERBOSE=1 run -0 make -j2
    lacks jobserver 'still being precompiled'
    says 'k4.host.o_: host compiler shares'
    wait_until nothing_is_left
}

# bats test_tags=once
@test "Make has its tokens right after calls were killed while their jobs were lent" {
    write_lending_makefile true 'kill -9 $$(ls $$TMPDIR/*.shared/* | sed -n s/^loan-//p); resume'
    run -0 make -j2
    says 'killed by signal 9'
    lacks jobserver
}

# bats test_tags=once
@test "a killed held compiler is done without, and the others end with a killed build" {
    write_sources
    declare -f held > ../held.bash
    script ../bin/kill-held "temporary=$temporary; . ../held.bash; kill -9 \$(held | cut -d/ -f3)"
    write_makefile 'compile 1' 'compile 2' kill-held 'compile 3' 'touch waiting' 'sleep 60'
    setsid make > log 2>&1 3>&- &
    maker=$!
    wait_until test -f waiting
    [ -n "$(held)" ]
    kill -9 -- "-$maker"
    wait_until nothing_is_left
    mv k3.o shared.o
    rm -r .cuninja
    CUNINJA_SHARE=off run -0 compile 3
    cmp k3.o shared.o
}
