#!/usr/bin/env bats
load helpers

# bats test_tags=toolkits
@test "each stage is an edge, and a PTX edit runs only what follows it" {
    tag_program 'archs: ["80-real", "90"]'
    log_tools
    plain_build
    ran 'CUBIN k.cu sm_80|CUBIN k.cu sm_90|CUDAFE k.cu|FATBIN k.cu|GUARD k.cu compute_80|GUARD k.cu compute_90|HOST k.cu|LINK app|OBJECT k.cu|PTX k.cu compute_80|PTX k.cu compute_90'
    tools_ran 'cicc cicc host ptxas ptxas'
    is_settled
    edit_ptx 77777777
    plain_build
    ran 'CUBIN k.cu sm_90|FATBIN k.cu|LINK app|OBJECT k.cu'
    says 'k.cu compute_90 uses the hand edit of tag(int*); compute_80 still runs'
    tools_ran ptxas
    holds build/app 77777777
    is_settled
    run -0 find build -name '*.ii' -o -name '*.unused*' -o -name '*_tmp' -o -name '*.c' -o -name '*.cpp' -o -name '*.cu'
    [ -z "$output" ]
}

# bats test_tags=toolkits
@test "an edit in an rdc library is device-linked again, with no compile" {
    lean_headers
    copy_from examples/rdc-library
    log_tools -D archs=90-real
    build
    tools_ran
    sed -i 's/1000/77777777/' "$(cuninja ptx path src/term.cu)"
    plain_build
    tools_ran ptxas
    says 'callers that inlined it keep the old code'
    holds build/app 77777777
    is_settled
}

@test "each file, and each kind of file, is a target of its own" {
    tag_program
    build app-ptx
    ran 'GUARD k.cu compute_90|PTX k.cu compute_90'
    build app-cubin
    ran 'CUBIN k.cu sm_90'
    plain_build app.dir/k.cu.dir/k.host.o
    ran 'CUDAFE k.cu|HOST k.cu'
    build "$UNIT/k.fatbin"
    ran 'FATBIN k.cu'
    build app app-fatbin
    ran 'LINK app|OBJECT k.cu'
}

# bats test_tags=toolkits
@test "PTX that no cubin is made of is still checked, and embedded" {
    tag_program 'archs: ["90-virtual"]'
    build
    cp "$UNIT/k.fatbin" before
    edit_ptx 77777777
    build
    run -1 cmp -s before "$UNIT/k.fatbin"
    is_settled
    sed -i 's/ret;/nonsense r;/' "$PTX"
    build_fails
    says "$PTX, line"
}

@test "-Xptxas -v prints, and errors point at the user's file and line" {
    tag_program 'nvcc_flags: ["-Xptxas", "-v"]'
    build
    says 'Used ' registers
    sed -i 's/\*out = 41424344/*out = undeclared/' k.cu
    build_fails
    says 'k.cu(3): error'
}

@test "a header that only one pass includes is tracked, and may go" {
    tag_program 'archs: ["80-real", "90-real"]'
    printf '#if __CUDA_ARCH__ == 800\n#include "old.h"\n#elif !defined __CUDA_ARCH__\n#include "host.h"\n#endif\n' >> k.cu
    touch old.h host.h
    build
    echo '// more' >> old.h
    plain_build
    ran 'PTX k.cu compute_80'
    echo '// more' >> host.h
    plain_build
    ran 'CUDAFE k.cu'
    sed -i '/old.h/d' k.cu
    rm old.h
    plain_build
    is_settled
}

@test "the rules follow the description, a glob and a var's input, from any shell" {
    echo 'int main() {}' > main.cpp
    echo 1 > version
    echo '{"vars": {"v": {"command": "cat version", "inputs": ["version"]}},
           "targets": {"app": {"type": "executable", "sources": ["**/*.cpp"], "defines": ["V=${v}"]}}}' > cuninja.json
    script ../bin/my-c++ 'echo used >> "$TOOL_LOG"; exec g++ "$@"'
    CXX=my-c++ gen
    plain_build
    mkdir sub
    echo 'int f() { return V; }' > sub/f.cpp
    : > "$TOOL_LOG"
    CXX=false NVCC=false plain_build
    ran 'CXX sub/f.cpp|LINK app'
    grep -q used "$TOOL_LOG"
    echo 77777777 > version
    plain_build
    holds build/app 77777777
    rm -r sub
    plain_build
    ran 'LINK app'
    sed -i 's/"app"/"renamed"/' cuninja.json
    plain_build
    [ -x build/renamed ]
    plain_build
    lacks GEN
    is_settled
}

@test "an always var runs once at every build, even if it never repeats itself" {
    echo 'int main() { return N & 0; }' > main.c
    echo '{"vars": {"n": {"command": "echo x >> ../runs; wc -l < ../runs", "always": true}},
           "targets": {"app": {"type": "executable", "sources": ["main.c"], "defines": ["N=${n}"]}}}' > cuninja.json
    build
    plain_build
    says 'CC main.c'
    build
    [ "$(wc -l < ../runs)" = 3 ]
}

@test "NVCC_APPEND_FLAGS is remembered, and --threads is dropped" {
    tag_program 'nvcc_flags: ["--threads", "2"]'
    NVCC_APPEND_FLAGS='-lineinfo -t0' gen
    touch cuninja.json
    plain_build app-ptx
    grep -q '\.loc' "$PTX"
    gen
    plain_build app-ptx
    run -1 grep -q '\.loc' "$PTX"
}

@test "the flags that nvcc takes from other variables are followed and remembered" {
    tag_program 'type: "cubin"'
    build
    PTXAS_FLAGS=-O0 gen
    touch cuninja.json
    plain_build
    PTXAS_FLAGS=-O0 real_nvcc -cubin -gencode arch=compute_90,code=sm_90 k.cu
    cmp k.cubin build/app.cubin
    gen
    plain_build
    run -1 cmp -s k.cubin build/app.cubin
}

@test "a compiler that is replaced in place causes a rebuild, even with an old date" {
    tag_program
    mkdir ../tools
    script ../tools/c++ 'exec g++ "$@"'
    log_tools -D tools.cxx=../tools/c++
    plain_build
    tools_ran
    script ../tools/next 'exec g++ -O1 "$@"'
    touch -d 2001-01-01 ../tools/next
    mv ../tools/next ../tools/c++
    plain_build
    tools_ran 'cicc host ptxas'
    is_settled
}

@test "so does a toolkit" {
    tag_program
    mkdir ../tools
    script ../tools/nvcc "exec '$NVCC' \"\$@\""
    build -D tools.nvcc=../tools/nvcc app-ptx
    script ../tools/nvcc "exec '$NVCC' -lineinfo \"\$@\""
    touch -d 2001-01-01 ../tools/nvcc
    build app-ptx
    grep -q '\.loc' "$PTX"
}

@test "an unknown step means plain nvcc, said once, and no PTX edits" {
    lean_headers
    copy_from tests/cases/define-quoting
    build
    cp build/app split
    nvcc_with_new_step
    sed -i 's/ret;/exit;/' build/app.dir/main.cu.dir/main.compute_90.ptx
    build_fails -D tools.nvcc=future-nvcc
    [ "$(grep -c 'tileiras.*plain nvcc' <<< "$output")" = 1 ]
    says 'cannot take effect'
    cuninja ptx reset main.cu
    build
    says 'NVCC main.cu'
    same_text <(strings -n 3 split | grep -E 'one two|say|a,b|4,5|HOME|dir.new|it.s|#1' | sort -u) \
        <(strings -n 3 build/app | grep -E 'one two|say|a,b|4,5|HOME|dir.new|it.s|#1' | sort -u)
    run -1 cuninja ptx path main.cu
    says 'plain nvcc'
    is_settled
    echo >> show.h
    build
    says 'NVCC main.cu'
}

# bats test_tags=once
@test "the stub's cicc and cudafe++ start first, then the host compile, on old and new Ninja and on Make" {
    [ -x "$TOOLS/extras/bin/ninja" ] || skip "no second Ninja"
    tag_program 'archs: ["75-real", "80-real", "90"]'
    local driver
    for driver in ninja "$TOOLS/extras/bin/ninja" make; do
        rm -rf build
        BACKEND=${driver##*/} gen
        run -0 "$driver" -C build -j1
        [ "$(grep -oE '(PTX|CUDAFE|HOST) k.cu.*' <<< "$output" | head -n 3 | paste -sd '|')" = 'PTX k.cu compute_90|CUDAFE k.cu|HOST k.cu' ]
    done
}

# bats test_tags=once
@test "Ninja and Make build the same bytes, and a folder can change between them" {
    lean_headers
    copy_from examples/rdc-library
    BACKEND=ninja build -D archs=90
    cp build/app by-ninja
    rm -r build
    BACKEND='make' build -D archs=90
    cmp by-ninja build/app
    sed -i 's/1000/77777777/' src/term.cu
    BACKEND=ninja build
    holds build/app 77777777
    [ ! -e build/Makefile ]
}

@test "with tools.remote, only what goes past the launcher queues for memory" {
    tag_program
    heavy_rules() { cat build/[bc]*.{ninja,mk} 2> /dev/null | grep -c -e '--heavy 1'; }
    gen -D tools.remote=true
    [ "$(heavy_rules)" = 4 ]
    gen -D tools.launcher=env
    [ "$(heavy_rules)" = 1 ]
    jq '.tools = {remote: true}' cuninja.json > ../next && mv ../next cuninja.json
    gen -D tools.remote=off
    [ "$(heavy_rules)" = 4 ]
    gen -U tools.remote
    [ "$(heavy_rules)" = 1 ]
    run -1 gen -D tools.remote=8
    says 'takes true or false'
}
