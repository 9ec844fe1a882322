#!/usr/bin/env bats
# bats file_tags=once
load helpers

# marked_compiler PATH MARK: the real compiler of that name, which defines MARK.
marked_compiler() { script "$1" "exec '$(PATH=${PATH#*:} command -v "${1##*/}")' -DMARK=$2 \"\$@\""; }

# A program of a CUDA, a C++ and a C source, which prints the MARK of each.
marks_program() {
    lean_headers
    echo 'extern "C" int from_cuda() { return MARK; }' > k.cu
    echo 'extern "C" int from_cxx() { return MARK; }' > host.cpp
    echo 'int printf(const char *, ...), from_cuda(void), from_cxx(void);
int main(void) { printf("%d %d %d", from_cuda(), from_cxx(), MARK); }' > main.c
    describe 'sources: ["k.cu", "host.cpp", "main.c"]'
    unset CXX CC NVCC_CCBIN
}

@test "the host compiler is the one that nvcc would choose" {
    marks_program
    mkdir ../own ../named
    for name in gcc g++; do
        marked_compiler "../own/$name" 1
        marked_compiler "../named/$name" 2
        marked_compiler "../bin/$name" 3
    done
    local home
    home=$(dirname "$(realpath "$NVCC")")
    [ -f "$home/nvcc.profile" ] || skip "nvcc is a wrapper"
    mkdir -p ../toolkit/bin
    cp "$home/nvcc" ../toolkit/bin
    ln -s "$home/../targets" ../toolkit/targets
    # Debian's profile puts a folder with a supported gcc first.
    { sed "s|\$(_HERE_)|$home|" "$home/nvcc.profile" && echo "PATH += $BATS_TEST_TMPDIR/own:"; } > ../toolkit/bin/nvcc.profile
    build -D tools.nvcc=../toolkit/bin/nvcc
    [ "$(build/app)" = '1 1 1' ]
    NVCC_APPEND_FLAGS="-ccbin $BATS_TEST_TMPDIR/named" gen
    build
    [ "$(build/app)" = '2 2 2' ]
}

@test "CXX and CC may hold a launcher and arguments" {
    marks_program
    script launch 'echo "$*" >> "$TOOL_LOG"; exec "$@"'
    CXX='./launch g++ -DMARK=4 -std=c++14' CC='env A=1 gcc -DMARK=5' build
    [ "$(build/app)" = '4 4 5' ]
    grep -q 'g++ -DMARK=4 -std=c++14 .* host.cpp' "$TOOL_LOG"
    grep -q 'g++ -DMARK=4 .*--start-group' "$TOOL_LOG"
    is_settled
    echo >> launch
    plain_build
    says 'CXX host.cpp'
    mv ../project ../moved
    cd ../moved
    gen -D "tools.cxx=./launch g++ -DMARK=6" -D "tools.cc=gcc -DMARK=7"
    mv ../moved ../project
    cd ../project
    build
    [ "$(build/app)" = '6 6 7' ]
    run -0 cuninja doctor
    says "$PWD/launch $(command -v g++) -DMARK=6"
}

needs_arch() { "$NVCC" --dryrun "-arch=sm_$1" -c k.cu 2> /dev/null || skip "the toolkit has no sm_$1"; }

# bats test_tags=toolkits
@test "a cubin suits another architecture just where nvlink takes it" {
    lean_headers
    echo 'extern "C" __global__ void marker(int *p) { *p = 41424344; }' > k.cu
    echo 'int main() {}' > main.cpp
    local pair from to
    for pair in 80:86 80:87 90a:90; do
        from=${pair%:*} to=${pair#*:}
        [ -f "$from.o" ] || real_nvcc -dc -gencode "arch=compute_$from,code=sm_$from" k.cu -o "$from.o"
        ar rcs "lib$from.a" "$from.o"
        describe "archs: [\"$to-real\"], sources: [\"main.cpp\"], libs: [\"lib$from.a\"]"
        if real_nvcc -dlink -cubin "-arch=sm_$to" "$from.o" -o linked.cubin && holds linked.cubin 41424344; then
            build
        else
            build_fails
            says "device-linked for sm_$to, but lib$from.a($from.o) has no code for that: it holds sm_$from"
        fi
    done
}

@test "a thin archive may hold ordinary and thin ones" {
    lean_headers
    mkdir vendor
    echo '__global__ void k(int *p) { *p = TAG; } void go() { k<<<1, 1>>>(0); }' > k.cu
    echo 'void go(); int main(int count, char **) { if (count > 5) go(); }' > main.cpp
    echo 'int plain;' | gcc -x c -c - -o plain.o
    real_nvcc -dc -arch=sm_90 -DTAG=41424344 k.cu
    ar rcs vendor/libinner.a plain.o k.o
    ar rcsT vendor/libmiddle.a vendor/libinner.a
    ar rcsT libouter.a vendor/libmiddle.a
    describe 'sources: ["main.cpp"], libs: ["libouter.a"]'
    build
    holds build/app.dir/dlink.o 41424344
    is_settled
    touch vendor/libinner.a
    plain_build
    says DLINK
    describe 'sources: ["main.cpp"], libs: ["libouter.a"], archs: ["80-real"]'
    build_fails
    says 'libouter.a(vendor/libinner.a(k.o)) has no code'
}

# The report's rows, and the same from what `ptxas -v` or `nvlink -v` has printed.
reported() { cuninja report --json "$@" | jq -r '.[] | "\(.arch) \(.registers) \(.stack) \(.shared)"' | sort; }
printed() {
    perl -ne 'if (/for .(sm_\w+)/ || /target: (sm_\w+)/) { $arch = $1 }
              if (/(\d+) (bytes stack frame|stack,)/) { $stack = $1 }
              if (/sed (\d+) registers.* (\d+) bytes smem/) { print "$arch $1 $stack $2\n" }' <<< "$1" | sort
}

# bats test_tags=toolkits
@test "the report's figures and labels are the tools' own on Blackwell" {
    lean_headers
    needs_arch 100f
    echo '__global__ void k(int *p) { __shared__ volatile int s[33]; volatile int own[9]; own[*p] = s[p[1]]; *p = own[p[2]]; }
int main() {}' > k.cu
    local codes=(-gencode 'arch=compute_100a,code=sm_100a' -gencode 'arch=compute_103f,code=sm_103f'
        -gencode 'arch=compute_120,code=sm_120' -gencode 'arch=compute_90a,code=sm_90a')
    run -0 cuninja-nvcc "${codes[@]}" -Xptxas -v -c k.cu -o whole.o
    [ "$(printed "$output" | cut -d ' ' -f 1 | xargs)" = 'sm_100a sm_103f sm_120 sm_90a' ]
    same_text <(printed "$output") <(reported whole.o)
    run -0 cuninja-nvcc "${codes[@]}" -Xptxas -v -dc k.cu
    same_text <(printed "$output") <(reported k.o)
    run -0 cuninja-nvcc "${codes[@]}" -Xnvlink -v k.o -o app
    same_text <(printed "$output") <(reported app)
    describe 'archs: ["100f-real", "120-real"], rdc: true, nvlink_flags: ["-v"]'
    build
    same_text <(printed "$output") <(reported)
}

@test "a package's whole archive is linked whole, and once" {
    echo 'int puts(const char *); __attribute__((constructor)) static void start(void) { puts(TEXT); } int NAME;' > p.c
    echo 'extern int whole; int main(void) { return whole; }' > main.c
    gcc -c p.c -DNAME=whole '-DTEXT="used"' -o used.o
    gcc -c p.c -DNAME=spare '-DTEXT="spare"' -o spare.o
    gcc -c p.c -DNAME=other '-DTEXT="other"' -o other.o
    gcc -shared -fPIC p.c -DNAME=whole '-DTEXT="shared"' -o libp.so
    ar rcs libp.a used.o spare.o
    ar rcs libother.a other.o
    printf 'Name: p\nDescription: p\nVersion: 1\nLibs: -L%s %s\n' "$PWD" \
        '-Wl,--whole-archive,-Bstatic -lp -Wl,--no-whole-archive,-Bdynamic -lother' > p.pc
    describe 'sources: ["main.c"], libs: ["p"], pkg_config: ["p"]'
    PKG_CONFIG_PATH=$PWD build
    [ "$(build/app | sort | xargs)" = 'spare used' ]
}

@test "every door builds on a file system without flock" {
    needs strace
    tag_program
    local no_flock=(strace -f --seccomp-bpf -o ../calls -e trace=flock -e inject=flock:error=ENOLCK)
    "${no_flock[@]}" true || skip "this system forbids ptrace"
    "${no_flock[@]}" cuninja build --backend ninja
    grep -q INJECTED ../calls
    edit_ptx 51525354
    "${no_flock[@]}" cuninja build --backend make
    holds build/app 51525354
    "${no_flock[@]}" cuninja-nvcc -c k.cu
    grep -q INJECTED ../calls
}

# bats test_tags=once
@test "clang in place of nvcc is refused in one line" {
    needs clang++
    tag_program
    run -1 cuninja gen -D tools.nvcc=clang++
    says 'is clang, and cuninja compiles CUDA only with nvcc'
    lacks 'clang: error' 'hint:'
}
