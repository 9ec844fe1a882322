#!/usr/bin/env bats
# What the nvcc wrapper takes of disk and cores.
# bats file_tags=once
load helpers

compile() { cuninja-nvcc -gencode arch=compute_90,code=sm_90 "$@"; }
tag_source() { tag_program && rm cuninja.json; }

# A host compiler that logs each of its compiles, and each time that it preprocesses for cudafe++.
log_host_compiler() {
    script ../bin/log-c++ 'case " $* " in
*" -c "*.cudafe*) echo compile >> "$TOOL_LOG";;
*__CUDA_ARCH__=*) ;;
*" -E "*.cu\ *) echo preprocess >> "$TOOL_LOG";;
esac; exec g++ "$@"'
}

kept_bytes() { find .cuninja -type f -not -path '*/plans/*' -printf '%s\n' | awk '{ sum += $1 } END { print sum }'; }

@test "a finished compile keeps little more than one copy of its PTX" {
    echo '__global__ void k(volatile float *p) {
#pragma unroll
    for (int i = 0; i < 1000; i++) p[i] = p[i + 1] * p[i + 2] + i;
}' > k.cu
    cuninja-nvcc -gencode arch=compute_90,code=sm_90 -c k.cu
    local ptx cubin
    ptx=$(stat -c %s "$(cuninja ptx path k.cu)")
    cubin=$(stat -c %s .cuninja/k.o.dir/k.cu.dir/*.cubin)
    [ "$ptx" -gt 100000 ]
    # The lists of headers take about 100 kB.
    [ "$(kept_bytes)" -lt $((ptx * 3 / 2 + cubin + 150000)) ]
}

@test "what was deleted is made again only for a step that reads it" {
    tag_source
    log_host_compiler
    printf 'k.o: k.cu; cuninja-nvcc -ccbin log-c++ -gencode arch=compute_90,code=sm_90 -c k.cu\n-include .cuninja/deps.mk\n' > Makefile
    make
    make -q
    tools_ran
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    make
    holds k.o 77777777
    tools_ran ''
    cp k.o ../edited.o
    make -B
    tools_ran preprocess
    rm .cuninja/k.o.dir/k.cu.dir/k.host*
    make
    grep -q compile "$TOOL_LOG"
    cmp k.o ../edited.o
    make -q
    run -0 cuninja ptx status
    says 'in the output'
}

@test "an edit is carried over a source change from its packed base, and outlives a damaged one" {
    tag_source
    compile -c k.cu
    [ "$(head -n 1 .cuninja/edits/*.state)" = 'cuninja-edit-state 2' ]
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    add_second_kernel
    compile -c k.cu
    holds k.o 77777777
    holds k.o 31323334

    rm -r .cuninja
    compile -c k.cu
    truncate -s -20 .cuninja/edits/*.state
    edit_ptx 55555555 41424344 "$(cuninja ptx path k.cu)"
    compile -c k.cu
    holds k.o 55555555
}

# Logs how many preprocessors run at once.
count_preprocessors() {
    script ../bin/count-c++ 'case " $* " in *" -E "*.cu\ *)
touch "$TOOL_LOG.$$"; sleep 1; ls "$TOOL_LOG".* | wc -l >> "$TOOL_LOG"; rm "$TOOL_LOG.$$";;
esac; exec g++ "$@"'
}

most_at_once() { sort -n "$TOOL_LOG" | tail -n 1; }

# with_cores idle|busy COMMAND...: /proc/stat tells it that, whatever else this machine is doing.
with_cores() {
    cc -shared -fPIC "-DIDLE=$([ "$1" = idle ] && echo 1 || echo 0)" "$ROOT/tests/data/fake_stat.c" -o ../fake_stat.so
    LD_PRELOAD=$BATS_TEST_TMPDIR/fake_stat.so ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0 "${@:2}"
}

@test "without a jobserver, a lone compile uses an idle core, and no busy one" {
    [ "$(nproc)" -gt 1 ] || skip "one core"
    tag_source
    count_preprocessors
    with_cores busy compile -ccbin count-c++ -c k.cu
    [ "$(most_at_once)" = 1 ]
    with_cores idle compile -ccbin count-c++ -c k.cu
    [ "$(most_at_once)" = 2 ]
}

@test "a build that has a compile for each core starts no more, and --threads is obeyed" {
    [ "$(nproc)" -gt 1 ] || skip "one core"
    tag_source
    count_preprocessors
    local two_cores
    two_cores=$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')
    printf '%s\n' 'rule cu' '  command = cuninja-nvcc -ccbin count-c++ -arch=sm_90 -c k.cu -o $out' 'build a.o: cu' 'build b.o: cu' > build.ninja
    compile -ccbin count-c++ -c k.cu --threads 1
    [ "$(most_at_once)" = 1 ]
    taskset -c "$two_cores" ninja -j2
    [ "$(most_at_once)" -le 2 ]
}

@test "on two cores, two calls begin with different tools" {
    tag_source
    # Logs which source and tool each preprocessor is for. The two of a round end together.
    waiting_script ../bin/log-c++ 'round_is_full() { [ $(($(wc -l < "$TOOL_LOG") % 2)) = 0 ] || [ "$(wc -l < "$TOOL_LOG")" -gt "$line" ]; }
case " $* " in *" -E "*" "k?.cu\ *)
    case "$*" in *__CUDA_ARCH__=*) tool=cicc;; *) tool=cudafe;; esac
    echo "$(echo "$*" | grep -o "k[0-9]\.cu" | head -n 1) $tool" >> "$TOOL_LOG"
    line=$(wc -l < "$TOOL_LOG")
    wait_until round_is_full;;
esac
exec g++ "$@"'
    for i in 1 2; do cp k.cu "k$i.cu"; done
    printf 'all: k1.o k2.o\n%%.o: %%.cu\n\tcuninja-nvcc -ccbin log-c++ -arch=sm_90 -c $<\n' > Makefile
    taskset -c "$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')" make -j2
    [ "$(head -n 2 "$TOOL_LOG" | cut -d ' ' -f 1 | sort | xargs)" = 'k1.cu k2.cu' ]
    [ "$(head -n 2 "$TOOL_LOG" | cut -d ' ' -f 2 | sort | xargs)" = 'cicc cudafe' ]
}
