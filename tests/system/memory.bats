# Scheduling by memory. The limits are real: each is a control group below the test's own.
load helpers

# limit MIB: for all that `limited` runs.
limit() {
    local mount own file=memory.limit_in_bytes
    mount=$(findmnt -n -t cgroup -O memory -o TARGET || true)
    own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
    if [ -z "$own" ]; then
        mount=$(findmnt -n -t cgroup2 -o TARGET || true) own=$(sed -n 's/^0:://p' /proc/self/cgroup) file=memory.max
    fi
    [ "$(wc -l < /proc/swaps)" = 1 ] || skip "the machine has swap"
    mkdir "$mount$own/cuninja-test-$BASHPID" 2> /dev/null || skip "cannot make a control group"
    GROUP=$mount$own/cuninja-test-$BASHPID
    [ -f "$GROUP/$file" ] || skip "the control group has no memory controller"
    echo $(($1 << 20)) > "$GROUP/$file"
}

teardown() { [ -z "${GROUP:-}" ] || wait_until rmdir "$GROUP"; }

limited() { sh -c 'echo $$ > "$0/cgroup.procs" && exec "$@"' "$GROUP" "$@"; }

kills() { cat "$GROUP"/memory.{oom_control,events} 2> /dev/null | sed -n 's/^oom_kill //p'; }

# hungry_compiler NAME=MIB...: a g++ that first holds that much to compile the source NAME. It waits a moment
# for company, and logs whether it had any.
hungry_compiler() {
    mkdir ../sizes ../busy
    local pair
    for pair; do echo "${pair#*=}" > "../sizes/${pair%=*}"; done
    cat > ../hog.pl << 'EOF'
my ($name, $size) = @ARGV;
my $held = 'x';
$held x= $size << 20;
open(my $mark, '>', "../busy/$$");
sub others { grep { $_ != $$ && kill 0, $_ } map { s,.*/,,r } glob '../busy/*' }
for (1 .. 8) { last if others(); select(undef, undef, undef, 0.05) }
print $name, others() ? " together\n" : " alone\n";
select(undef, undef, undef, 0.1);
EOF
    script ../bin/hungry++ 'for word; do
        name=${word##*/}; size=../sizes/${name%%.*}
        case "$* " in *" -c "*) [ ! -f "$size" ] || { perl ../hog.pl "${name%%.*}" "$(cat "$size")" >> "$TOOL_LOG" || exit 1; break; };; esac
    done
    exec g++ "$@"'
}

# sources NAME=MIB...
sources() {
    local pair
    for pair; do echo "int ${pair%=*};" > "${pair%=*}.cpp"; done
    hungry_compiler "$@"
    describe 'type: "objects", sources: ["*.cpp"]'
    gen -D tools.cxx=hungry++
}

company() { sort "$TOOL_LOG" | paste -sd ' ' && : > "$TOOL_LOG"; }

@test "steps run together only where their recorded peaks fit" {
    limit 400
    sources a=230 b=230 c=20 d=20
    run -0 limited "$BACKEND" -C build -j8
    [ "$(company)" = 'a alone b alone c alone d alone' ]
    touch a.cpp b.cpp
    run -0 limited "$BACKEND" -C build -j8
    [ "$(company)" = 'a alone b alone' ]
    touch c.cpp d.cpp
    run -0 limited "$BACKEND" -C build -j8
    [ "$(company)" = 'c together d together' ]
    [ "$(kills)" = 0 ]
}

# bats test_tags=once
@test "memory that another program holds is not given out" {
    limit 400
    sources a=100 b=100
    run -0 limited "$BACKEND" -C build -j8
    touch a.cpp b.cpp
    : > "$TOOL_LOG"
    run -0 limited perl -e '$held = "x"; $held x= 230 << 20; exit !!system @ARGV' "$BACKEND" -C build -j8
    [ "$(company)" = 'a alone b alone' ]
    [ "$(kills)" = 0 ]
}

@test "a compiler that the kernel kills runs once more, alone" {
    limit 400
    sources a=1 b=1
    build
    echo 230 | tee ../sizes/a > ../sizes/b
    touch a.cpp b.cpp
    run -0 limited "$BACKEND" -C build -j8
    says 'it runs once more, alone'
    local before
    before=$(kills)
    [ "$before" -ge 1 ]
    touch a.cpp b.cpp
    run -0 limited "$BACKEND" -C build -j8
    [ "$(kills)" = "$before" ]
    echo 500 > ../sizes/a
    touch a.cpp
    run ! limited "$BACKEND" -C build
    says 'was killed even alone'
    [ "$(kills)" = $((before + 2)) ]
}

# bats test_tags=once
@test "calls of the nvcc wrapper queue for memory too" {
    limit 400
    lean_headers
    hungry_compiler a=230 b=230
    echo '__global__ void k() {}' | tee a.cu > b.cu
    printf 'all: a.o b.o\n%%.o: %%.cu\n\tcuninja-nvcc -ccbin hungry++ -arch=sm_90 -c $<\n' > Makefile
    run -0 limited make -j8
    [ "$(company)" = 'a alone b alone' ]
    [ "$(kills)" = 0 ]
}

# bats test_tags=once
@test "a suspended build holds up no other" {
    limit 400
    sources a=1
    waiting_script ../bin/stuck 'echo $PPID > ../pid; wait_until test -e ../go; exec "$@"'
    gen -B other -D tools.launcher=stuck
    limited "$BACKEND" -C other 3>&- &
    wait_until test -s ../pid
    kill -STOP "$(cat ../pid)"
    run limited timeout 20 "$BACKEND" -C build
    kill -CONT "$(cat ../pid)"
    touch ../go
    wait $!
    [ "$status" = 0 ]
}
