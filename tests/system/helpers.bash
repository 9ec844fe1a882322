# Each test runs in an empty project folder, with the back end in $BACKEND.
bats_require_minimum_version 1.5.0
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
# shellcheck source=scripts/tools.bash
source "$ROOT/scripts/tools.bash"
use_toolkit
BACKEND=${BACKEND:-ninja}
export UNIT=build/app.dir/k.cu.dir
export PTX=$UNIT/k.compute_90.ptx
export ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99
unset MAKEFLAGS MAKELEVEL MAKEOVERRIDES MFLAGS CPPFLAGS CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS BIN OBJ

setup() {
    mkdir "$BATS_TEST_TMPDIR"/{project,bin}
    cd "$BATS_TEST_TMPDIR/project" || return
    export PATH=$BATS_TEST_TMPDIR/bin:${CUNINJA_BIN:-$ROOT/bin}:$PATH
    export TOOL_LOG=$BATS_TEST_TMPDIR/tools.log
    [ -z "${NINJA:-}" ] || ln -s "$NINJA" "$BATS_TEST_TMPDIR/bin/ninja"
    [ -z "${GNU_MAKE:-}" ] || ln -s "$GNU_MAKE" "$BATS_TEST_TMPDIR/bin/make"
}

die() {
    echo "$*" >&2
    return 1
}

says() {
    local text
    # shellcheck disable=SC2154
    for text; do [[ $output == *"$text"* ]] || die "the output lacks: $text" || return; done
}

lacks() {
    local text
    for text; do [[ $output != *"$text"* ]] || die "the output holds: $text" || return; done
}

gen() { cuninja gen --backend "$BACKEND" "$@"; }
build() { run -0 cuninja build --backend "$BACKEND" "$@"; }
build_fails() { run -1 cuninja build --backend "$BACKEND" "$@"; }
plain_build() { run -0 "$BACKEND" -C build "$@"; }

clean() {
    if [ "$BACKEND" = ninja ]; then ninja -C build -t clean; else make -C build clean; fi
}

STEP_NAMES='PTX|CUDAFE|GUARD|CUBIN|CHECK|FATBIN|HOST|OBJECT|DLINK|LINK|AR|CC|CXX|NVCC|AS|COPY|EMBED|RUN|CONFIGURE|SASS'

# The steps in $output, sorted, with | between them. A gen is no step.
steps() {
    sed -E 's/^\[[0-9]+\/[0-9]+\] //' <<< "$output" | grep -E "^($STEP_NAMES) " | LC_ALL=C sort | paste -sd '|'
}

ran() {
    [ "$(steps)" = "$1" ] || die "ran:      $(steps)"$'\n'"expected: $1"
}

is_settled() {
    plain_build
    ran ''
    build
    ran ''
}

# script PATH BODY
script() {
    printf '#!/bin/sh\n%s\n' "$2" > "$1"
    chmod +x "$1"
}

# wait_until COMMAND...: fails after 30 s or more.
wait_until() {
    local tries=0
    until "$@"; do
        [ $((tries += 1)) -lt 600 ] || die "waited in vain for: $*" || return
        sleep 0.05
    done
}

# A script that may call wait_until.
waiting_script() { script "$1" "$(declare -f die wait_until)"$'\n'"$2"; }

# A launcher that logs the name of each compiler that really runs. `tools_ran` reads the log and empties it.
log_tools() {
    script ../bin/logger 'basename "$1" >> "$TOOL_LOG"; exec "$@"'
    gen -D tools.launcher=logger "$@"
}

tools_ran() {
    local found
    [ -f "$TOOL_LOG" ] || die "no tool was ever logged" || return
    found=$(sed 's/.*++.*/host/' "$TOOL_LOG" | LC_ALL=C sort | paste -sd ' ')
    : > "$TOOL_LOG"
    [ $# = 0 ] || [ "$found" = "$1" ] || die "tools: '$found', expected: '$1'"
}

# describe [MEMBERS]: a program of k.cu; MEMBERS add to its target, or replace what is there.
describe() {
    jq -n "{targets: {app: ({type: \"executable\", archs: [\"90-real\"], sources: [\"k.cu\"]} + {${1:-}})}}" > cuninja.json
}

# For the rest of the test, a small kernel compiles several times faster. It can use only what
# tests/data/lean/cuda_runtime.h declares. The link keeps the checkout's path out of the flags.
lean_headers() {
    [ "${CUNINJA_HEADERS:-}" != real ] || return 0
    ln -sfn "$ROOT/tests/data/lean" "$BATS_TEST_TMPDIR/lean"
    export NVCC_PREPEND_FLAGS=-I$BATS_TEST_TMPDIR/lean
}

real_headers() { unset NVCC_PREPEND_FLAGS; }

# A program that prints the number that its kernel stores. The numbers are long, so that `holds` can find them.
tag_program() {
    lean_headers
    cat > k.cu << 'EOF'
#include <stdio.h>
// top
__global__ void tag(int *out) { *out = 41424344; }
// bottom
int main() {
    int *out = 0, value = 0;
    cudaMalloc(&out, sizeof value);
    tag<<<1, 1>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    printf("tag %d\n", value);
}
EOF
    describe "$@"
}

# A second kernel for tag_program, with the number 31323334.
add_second_kernel() {
    sed -i 's|// bottom|__global__ void second(int *out) { *out = 31323334; } void call() { second<<<1, 1>>>(0); }\n&|' k.cu
}

edit_ptx() {
    grep -q "${2:-41424344}" "${3:-$PTX}" && sed -i "s/${2:-41424344}/$1/" "${3:-$PTX}"
}

# Whether the machine code in a file holds a 32-bit number.
holds() {
    perl -0777 -e 'exit(index(<STDIN>, pack("V", $ARGV[0])) < 0)' "$2" < "$1"
}

lacks_number() {
    [ -s "$1" ] || die "$1 is missing or empty" || return
    ! holds "$@" || die "$1 holds $2"
}

# same_text FILE FILE: two empty outputs prove nothing.
same_text() {
    local first second
    first=$(cat "$1")
    second=$(cat "$2")
    [ -n "$first" ] || die "nothing to compare" || return
    diff <(echo "$first") <(echo "$second")
}

copy_from() {
    cp -r "$ROOT/$1/." . && chmod -R u+w . && rm -rf build .cuninja || return
    if grep -rqs '#include.*check\.h' .; then cp "$ROOT/tests/data/check.h" .; fi
}

real_nvcc() { "$NVCC" -ccbin "${CXX:-g++}" "$@"; }

# For Makefiles that expect NVIDIA's own layout, with the libraries in lib64, which conda-forge's toolkits lack.
set_cuda_home() {
    export CUDA_HOME=$BATS_TEST_TMPDIR/cuda
    mkdir "$CUDA_HOME"
    ln -s "$(dirname "$(realpath "$NVCC")")" "$CUDA_HOME/bin"
    ln -s "$(real_nvcc --dryrun -dlink x.o 2>&1 | sed -n 's/^#$ LIBRARIES=.*"-L\([^"]*\)".*/\1/p')" "$CUDA_HOME/lib64"
}

needs_gpu() { has_gpu || skip "no GPU"; }

# needs PROGRAM: puts it on PATH, from the checkout's tools if need be.
needs() {
    command -v "$1" > /dev/null && return
    [ -x "$TOOLS/extras/bin/$1" ] || skip "no $1"
    ln -s "$TOOLS/extras/bin/$1" "$BATS_TEST_TMPDIR/bin/$1"
}

needs_lto() {
    cuninja doctor | grep -q 'device LTO *available' && return
    [ -x "$TOOLS/cuda-newest/bin/nvcc" ] || skip "no toolkit with LTO"
    export NVCC=$TOOLS/cuda-newest/bin/nvcc
}

# needs_library cublas
needs_library() {
    echo 'int main() {}' > ../probe.cpp
    real_nvcc ../probe.cpp "-l$1" -o ../probe 2> /dev/null || skip "the toolkit has no $1"
}

needs_cupti() { cuninja doctor | grep -q '^CUPTI */' || skip "the toolkit has no CUPTI"; }

# An nvcc whose plans have a step that cuninja cannot know.
nvcc_with_new_step() {
    script ../bin/future-nvcc "case \" \$* \" in *' --dryrun '*) echo '#\$ tileiras --new' >&2;; esac; exec '$NVCC' \"\$@\""
}

seed() { SEED=$((${CUNINJA_SEED:-0} + $1)); }

# A small generator of its own, so that a seed means the same under every bash. Sets $number.
draw() {
    SEED=$(((SEED * 1103515245 + 12345) % 2147483648))
    # shellcheck disable=SC2034
    number=$((SEED / 65536 % $1))
}

# kill_at STEPS MILLISECONDS ARGUMENT...: kill -9 for cuninja and all that it has started, that long after it has
# printed that many steps. Adds one to $kills if it was still running.
kill_at() {
    local steps=$1 delay=$2 pipe=$BATS_TEST_TMPDIR/progress leader progress line result=0
    shift 2
    [ -p "$pipe" ] || mkfifo "$pipe"
    setsid cuninja "$@" --backend "$BACKEND" > "$pipe" 2>&1 3>&- &
    leader=$!
    exec {progress}< "$pipe"
    while ((steps > 0)) && read -r -u "$progress" line; do
        [[ ! ${line#\[*\] } =~ ^($STEP_NAMES)\  ]] || steps=$((steps - 1))
    done
    sleep "${delay}e-3"
    kill -9 "$leader" 2> /dev/null || true
    while pkill -9 --session "$leader" --runstates D,R,S,T; do :; done
    wait "$leader" 2> /dev/null || result=$?
    exec {progress}<&-
    [ "$result" != 137 ] || kills=$((${kills:-0} + 1))
}

kill_after() { kill_at 0 "$@"; }
kill_build_after() { kill_after "$1" build; }
