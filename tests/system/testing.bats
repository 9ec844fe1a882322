#!/usr/bin/env bats
# `cuninja test` and `cuninja run`.
load helpers

program() {
    cat > "$1.c" << 'EOF'
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    for (int i = 1; i < count; i++) printf("[%s]", words[i]);
    printf("%s\n", getenv("WORD") ? getenv("WORD") : "");
    return getenv("STATUS") ? atoi(getenv("STATUS")) : 0;
}
EOF
}

is_gone() { ! kill -0 "$(cat "$1")" 2> /dev/null; }

@test "test builds only what it needs, runs each time, and shows what fails" {
    program main
    jq -n '{targets: {
        app: {type: "executable", sources: ["main.c"]},
        good: {type: "executable", sources: ["main.c"], default: false, test: {env: {WORD: "quiet"}}},
        bad: {type: "executable", sources: ["main.c"], default: false, test: {args: ["a b", "", "$x"], env: {STATUS: "3"}}},
        absent: {type: "test", run: ["${build}/good"], env: {STATUS: "77"}},
        counted: {type: "test", run: ["sh", "-c", "echo ran >> runs"]},
        crash: {type: "test", run: ["sh", "-c", "kill -SEGV $$"]},
        typo: {type: "test", run: ["no-such-program"]}}}' > cuninja.json
    gen
    run -0 cuninja test absent 'count*'
    ran 'CC main.c (good)|LINK good'
    says 'skipped absent' 'passed  counted'
    [ "${lines[-1]}" = '1 passed, 0 failed, 1 skipped' ]
    mkdir below
    run -1 env -C below cuninja test
    says 'FAILED  bad' 'exited with status 3' '[a b][][$x]' 'Segmentation fault' no-such-program 'failed: bad, crash, typo'
    lacks quiet
    [ "${lines[-1]}" = '2 passed, 3 failed, 1 skipped' ]
    [ "$(wc -l < runs)" = 2 ]
    [ ! -e build/app ]
    run -0 cuninja test -v good
    says quiet
    rm build/good build/bad
    build
    [ ! -e build/good ]
    [ "$(wc -l < runs)" = 2 ]
    run -1 cuninja test goood
    says 'there is no test "goood"' 'did you mean "good"'
    run -1 cuninja test app
    says '"test": true'
    echo broken > main.c
    run -1 cuninja test good
    lacks passed
}

# bats test_tags=once
@test "tests run one at a time, unless -j" {
    waiting_script meet 'touch "$1"; wait_until test -e "$2"'
    script alone 'mkdir gpu && sleep 0.1 && rmdir gpu'
    jq -n '{targets: {a: {type: "test", run: ["./meet", "a", "b"]}, b: {type: "test", run: ["./meet", "b", "a"]},
        "alone${n}": {type: "test", matrix: {n: [1, 2, 3]}, run: ["./alone"]}}}' > cuninja.json
    run -0 cuninja test 'alone*'
    says '3 passed'
    run -0 cuninja test -j2 a b
    says '2 passed'
}

# bats test_tags=once
@test "a timeout, an interrupt and a kill end all that a test has started" {
    script hang 'trap "" TERM; sleep 300 & echo $! > new && mv new child; echo started; wait'
    jq -n '{targets: {slow: {type: "test", run: ["./hang"], timeout: 2}, endless: {type: "test", run: ["./hang"], timeout: 0},
        later: {type: "test", run: ["true"]}}}' > cuninja.json
    run -1 cuninja test slow later
    says 'timeout of 2 s' started '1 passed, 1 failed'
    is_gone child
    for signal in TERM KILL; do
        rm child
        cuninja test endless later > "$signal.log" 2>&1 3>&- &
        wait_until test -s child
        kill "-$signal" $!
        ! wait $! || die "it succeeded"
        wait_until is_gone child
    done
    grep -q '0 passed, 0 failed, 0 skipped, 2 not run' TERM.log
}

@test "a test waits for a file that it names inside an argument or a variable" {
    program main
    jq -n '{targets: {"p${n}": {type: "executable", matrix: {n: [1, 2, 3]}, sources: ["main.c"], default: false},
        t: {type: "test", run: ["sh", "-c", "${build}/p1 --x && $OTHER && $${0#*=}", "--tool=${build}/p3"], env: {OTHER: "${build}/p2"}}}}' > cuninja.json
    gen
    run -0 cuninja test
    run -2 cuninja run p1 a
    says 'go after --'
    describe 'sources: ["main.c"], test: true, timeout: 5'
    build_fails
    says '"test": {"timeout"'
}

@test "run builds a program, and gives it the arguments, the output and the status" {
    program main
    jq -n '{targets: {app: {type: "executable", sources: ["main.c"], output: "bin/app"},
        core: {type: "static", sources: ["main.c"]}}}' > cuninja.json
    gen
    STATUS=5 run -5 --separate-stderr cuninja run app -- -v 'a b' --
    [ "$output" = '[-v][a b][--]' ]
    [ ! -e build/libcore.a ]
    run -1 cuninja run core
    says 'is no program'
    run -1 cuninja run ap
    says 'did you mean "app"'
    run -1 cuninja test
    says 'has no test'
    echo broken > main.c
    run -1 cuninja run app -- stale
    lacks '[stale]'
}

# bats test_tags=once
@test "test lists its tests, passes arguments on, and writes a JUnit report" {
    script noisy 'printf "<%s> \033[0m \377 é" "$@"; exit 3'
    cat > cuninja.json << 'EOF'
{"targets": {"good": {"type": "test", "run": ["true"], "deps": ["made"]}, "a&b": {"type": "test", "run": ["./noisy", "own"]},
  "skips": {"type": "test", "run": ["sh", "-c", "exit 77"]},
  "made": {"type": "command", "run": ["cp", "noisy", "${build}/copy"], "outputs": ["${build}/copy"]}}}
EOF
    run -0 cuninja test --list
    [ "$(sort <<< "$output" | xargs)" = 'a&b good skips' ]
    [ ! -e build/copy ]
    read_report() {
        run -0 python3 -c 'import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).iter("testcase"):
    print(case.get("name"), *[(part.tag, part.get("message") or part.text) for part in case], end=";")' "$1"
    }
    mkdir sub
    cd sub
    run -1 cuninja test --junit out/r.xml -- 'x y'
    read_report out/r.xml
    says 'good;' "skips ('skipped', None);" "a&b ('failure', 'it exited with status 3') ('system-out', '<own> �[0m � é<x y>"
    grep -q '<testsuites tests="3" failures="1" errors="0" skipped="1"' out/r.xml

    # The last run's results must not stand for this one's.
    sed -i 's/"cp"/"false"/' ../cuninja.json
    run -1 cuninja test --junit out/r.xml good
    read_report out/r.xml
    [ "$output" = "good ('error', 'it has not run');" ]
    run -1 cuninja test --junit ../noisy
    says 'is no test report'
}
