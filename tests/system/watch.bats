#!/usr/bin/env bats
# `cuninja watch`. Each test waits for what the watch prints.
load helpers
load watching

last_build_is() { grep '^cuninja: \(built\|the build\)' ../log | tail -1 | grep -q "$1"; }

# Where the kernel does not matter, C compiles faster.
c_program() {
    mkdir -p src inc first
    echo '#define N 1' > inc/n.h
    printf '#include <stdio.h>\n#include "n.h"\nint main(void) { printf("value %%d\\n", N); }\n' > src/main.c
    describe "sources: [\"src/**/*.c\"], includes: [\"first\", \"inc\"], ${1:-}"
}

@test "a save of a source, a PTX file or a pin makes one build, which shows the rows that changed" {
    tag_program
    add_second_kernel
    launch --backend "$BACKEND"
    rests_after 1
    sed -i 's/\*out = 41424344;/__shared__ volatile int s[64]; s[*out] = 1; *out = 41424345 + s[3];/' k.cu
    rests_after 2
    has_printed 'tag.*shared 0 → [1-9]'
    run -1 grep 'second(' ../log
    edit_ptx 51525354 31323334
    rests_after 3
    holds build/app 51525354
    [ "$(count 'shared 0 →')" = 1 ]
    end_with TERM
    cuninja ptx pin k.cu
    mv ptx ../pins
    cuninja build
    launch
    rests_after 1
    lacks_number build/app 51525354
    mv ../pins ptx
    rests_after 2
    holds build/app 51525354
    sed -i s/51525354/61626364/ ptx/k.cu.pins/*.ptx
    rests_after 3
    holds build/app 61626364
}

@test "headers, shadows, patterns, inputs and the description are watched, and nothing else" {
    c_program 'inputs: ["data.bin"]'
    echo 1 > data.bin
    launch --backend "$BACKEND" -B out -j 1 app --run 'out/app; date +%N > "result.$$"'
    rests_after 1
    touch src/.main.c.swp src/main.c~ src/4913 notes.txt
    echo '#define N 2' > inc/n.h.tmp
    mv inc/n.h.tmp inc/n.h
    rests_after 2
    has_printed '^cuninja: inc/n.h has changed'
    has_printed 'value 2'
    echo '#define N 3' > first/n.h
    rests_after 3
    has_printed 'value 3'
    mkdir -p src/a/b
    echo 'int fresh_symbol;' > src/a/b/more.c
    rests_after 4
    grep -q fresh_symbol out/app
    echo 2 > data.bin
    rests_after 5
    rm first/n.h
    rests_after 6
    has_printed 'value 2' 2
    sed -i 's/"first",/"first", "second",/' cuninja.json
    rests_after 7
}

# bats test_tags=once
# bats test_tags=once
@test "a folder that is swapped, or a link that gets another target, counts anywhere on the way to a header" {
    c_program 'includes: ["../sdk/now/inc"]'
    local n
    for n in 1 2 3 4 5; do mkdir -p "../v$n/inc" && echo "#define N $n" > "../v$n/inc/n.h"; done
    mkdir ../sdk ../links && ln -s ../v1 ../sdk/now
    launch --run build/app
    rests_after 1
    ln -sfn ../v2 ../sdk/now
    wait_until has_printed 'value 2'
    mv ../v2 ../old && mv ../v3 ../v2
    wait_until has_printed 'value 3'
    ln -s ../v4/inc/n.h ../links/n.h && ln -sf ../../links/n.h ../v2/inc/n.h
    wait_until has_printed 'value 4'
    rm ../links/n.h
    wait_until has_printed 'the build failed'
    ln -s ../v5/inc/n.h ../links/n.h
    wait_until has_printed 'value 5'
}

# bats test_tags=once
@test "a project folder that is replaced is built in its new state, and one that is gone ends the watch" {
    c_program
    local home=$PWD
    launch --run build/app
    rests_after 1
    cp -a . ../new && echo '#define N 2' > ../new/inc/n.h
    # In one process, so that the name is never free for long.
    perl -e 'rename $ARGV[0], "../old" and rename "../new", $ARGV[0] or die' "$home"
    cd "$home"
    wait_until has_printed 'value 2'
    echo '#define N 3' > inc/n.h
    wait_until has_printed 'value 3'
    mv "$home" ../gone
    wait_until has_printed 'cannot enter'
    ends_by_itself 1
}

@test "a first build that fails recovers: a broken description, a missing header, one in another folder" {
    tag_program 'includes: ["../common"]'
    sed -i 's|// top|#include "deep/far.h"|' k.cu
    mv cuninja.json ../good.json
    echo '{' > cuninja.json
    launch --run 'echo has run'
    rests_after 1
    cp ../good.json cuninja.json
    rests_after 2
    last_build_is failed
    mkdir -p ../new/deep ../other
    echo '#error broken' > ../other/farther.h
    echo '#include "../../other/farther.h"' > ../new/deep/far.h
    mv ../new ../common
    rests_after 3
    has_printed '#error broken'
    [ "$(count 'has run')" = 0 ]
    : > ../other/farther.h
    rests_after 4
    has_printed 'has run'
}

# bats test_tags=once
@test "a save during a build is not lost, and the outdated program is not run" {
    c_program
    script ../bin/saver '"$@" || exit; [ ! -f ../armed ] || { rm ../armed; echo "int late_symbol;" > src/late.c; }'
    touch ../armed
    launch -D tools.launcher=saver --run 'echo has run'
    rests_after 2
    grep -q late_symbol build/app
    [ "$(count 'has run')" = 1 ]
}

# bats test_tags=once
@test "a burst of saves makes one build, even one that overflows the queue" {
    c_program
    launch --run build/app
    rests_after 1
    local round
    # shellcheck disable=SC2154
    round=$(pgrep -P "$watcher")
    kill -STOP "$round"
    perl -e 'utime undef, undef, $_ % 2 ? "src" : "inc" for 0 .. $ARGV[0]' "$(cat /proc/sys/fs/inotify/max_queued_events)"
    echo '#define N 2' > inc/n.h
    echo 'int other;' > src/other.c
    kill -CONT "$round"
    rests_after 2
    has_printed 'value 2'
}

# bats test_tags=once
@test "a save ends a run with its group, and so do SIGINT and SIGTERM" {
    c_program
    local signal first
    for signal in INT TERM; do
        launch --run 'sleep 600 & echo "child $! warm $CUNINJA_WARM $CUNINJA_WARM_OWNER"; wait'
        wait_until has_printed "^child .* warm 1 $watcher$"
        first=$(awk '/^child/ { print $2 }' ../log)
        kill -0 "$first"
        echo "// $signal" >> src/main.c
        wait_until has_printed '^child' 2
        is_gone "$first"
        end_with "$signal"
        is_gone "$(awk '/^child/ { pid = $2 } END { print pid }' ../log)"
    done
}

@test "SIGTERM ends a build" {
    c_program
    script ../bin/stuck 'echo $$ > ../new.pid; mv ../new.pid ../stuck.pid; exec sleep 600'
    launch --backend "$BACKEND" -D tools.launcher=stuck
    wait_until test -f ../stuck.pid
    end_with TERM
    wait_until is_gone "$(cat ../stuck.pid)"
}

# bats test_tags=once
@test "a run that writes an input comes to rest, and a save of that file still counts" {
    c_program
    launch --run 'build/app; echo "// more" >> inc/n.h'
    wait_until has_printed 'value 1' 2
    wait_until eval 'tail -1 ../log | grep -q "waiting for a save"'
    [ "$(builds)" = 2 ]
    sed -i 's/N 1/N 2/' inc/n.h
    wait_until has_printed 'value 2'
}

# bats test_tags=once
@test "your own build: sources, PTX and Makefiles are watched, and its outputs are not" {
    tag_program
    rm cuninja.json
    echo 'int plain = 1;' > plain.c
    echo 'N = 1' > ../settings.mk
    printf 'include ../settings.mk\napp: k.o plain.o\n\tnvcc -arch=sm_90 $^ -o $@\n' > Makefile
    printf 'k.o: k.cu\n\tnvcc -arch=sm_90 -c $< -o $@\n' >> Makefile
    echo '#include "../far.h"' >> k.cu
    launch -- make
    rests_after 1
    last_build_is failed
    : > ../far.h
    rests_after 2
    edit_ptx 51525354 41424344 "$(cuninja ptx path k.cu)"
    rests_after 3
    holds app 51525354
    echo 'int plain = 71727374;' > plain.c
    rests_after 4
    holds app 71727374
    echo '$(info new rules)' >> Makefile
    rests_after 5
    echo '$(info new settings)' >> ../settings.mk
    rests_after 6
    has_printed 'new settings'
}

# bats test_tags=once
@test "a build that rewrites headers each time comes to rest, but a save in each of many builds is never lost" {
    echo '#define N 0' > n.h
    printf '#include "n.h"\nint main(void) { return N; }\n' > main.c
    cat > Makefile << 'EOF'
all:
	echo same > same.h; date +%N > date.h; cp same.h copy.h; bash -c 'date +%N > bash.h; true'
	python3 -c 'import time; open("python.h", "w").write(str(time.time()))'
	cc main.c -o app
	echo > ../asks; read -r go < ../answers
	sed -i s/nothing/nothing/ n.h; touch main.c
EOF
    mkfifo ../asks ../answers
    launch -- make
    local n
    for n in 1 2 3 3 4 5 end; do
        timeout 30 cat ../asks
        [ "$n" = end ] || echo "#define N $n" > n.h
        echo > ../answers
    done
    rests_after 7
    run -5 ./app
}

# bats test_tags=once
@test "a save of a generated header starts a build, and its command's own write does not" {
    c_program 'deps: ["config"]'
    mv inc/n.h default.h
    jq '.targets.config = {type: "command", run: ["sh", "-c", "[ -e inc/n.h ] || cp default.h inc/n.h"], outputs: ["inc/n.h"]}' cuninja.json > new
    mv new cuninja.json
    launch --run build/app
    rests_after 1
    echo '#define N 2' > inc/n.h
    rests_after 2
    has_printed 'value 2'
}

# bats test_tags=once
@test "a new file that a command has asked for, or that its glob matches, starts a build" {
    c_program 'deps: ["config"]'
    mkdir parts
    touch parts/a.txt
    script gen.sh 'n=$(ls parts/*.txt | wc -l); [ ! -f local.conf ] || . ./local.conf; echo "#define N $n" > inc/n.h'
    rm inc/n.h
    jq '.targets.config = {type: "command", run: ["./gen.sh"], outputs: ["inc/n.h"]}' cuninja.json > new
    mv new cuninja.json
    launch --run build/app
    wait_until has_printed 'value 1'
    touch parts/b.txt
    wait_until has_printed 'value 2'
    echo n=3 > local.conf
    wait_until has_printed 'value 3'
}

# bats test_tags=once
@test "wrong uses are refused, and --stop needs no build" {
    run -1 cuninja watch
    says 'there is no description'
    run -1 cuninja watch -- no-such-program
    says 'cannot find no-such-program'
    run -2 cuninja watch --
    run -2 cuninja watch -j 2 -- make
    says 'go after --'
    run -2 cuninja watch --stop app
    run -0 cuninja watch --stop
    [ -z "$(ls -A)" ]
}

# bats test_tags=once
@test "without inotify watches it says so, once, and still sees a save" {
    c_program
    printf '#include <errno.h>\nint inotify_add_watch(void) { errno = ENOSPC; return -1; }\n' > ../full.c
    cc -shared -fPIC ../full.c -o ../full.so
    LD_PRELOAD=$BATS_TEST_TMPDIR/full.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 launch --run build/app
    rests_after 1
    echo '#define N 2' > ../n.h
    mv ../n.h inc
    rests_after 2
    has_printed 'value 2'
    [ "$(count max_user_watches)" = 1 ]
}

# bats test_tags=once
@test "errors in a source or a PTX file cost one build each, and a new stack has its spills counted" {
    tag_program 'sources: ["k.cu", "other.cu"]'
    echo '__global__ void deep(int *p) { volatile int a[99]; a[*p] = 1; *p = a[p[1]]; }' > other.cu
    launch
    rests_after 1
    sed -i 's/41424344;/41424344 +;/' k.cu
    rests_after 2
    last_build_is failed
    sed -i 's/\*out = 41424344 +;/volatile int a[50]; a[*out] = 41424344; *out = a[out[1]];/' k.cu
    rests_after 3
    has_printed '^  sm_90  *[0-9]*  *0  *0  *200 .*stack 0 → 200'
    run -1 grep 'deep(' ../log
    edit_ptx 'no such thing'
    rests_after 4
    last_build_is failed
    edit_ptx 51525354 'no such thing'
    rests_after 5
    holds build/app 51525354
}
