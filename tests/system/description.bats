#!/usr/bin/env bats
load helpers

# bats test_tags=once
@test "bad input gets its place, its cause and a hint, and leaves the rules alone" {
    tag_program
    gen
    cp build/build.ninja good
    local text place cause
    while IFS='|' read -r text place cause; do
        printf '{"targets": {\n%s\n}}\n' "$text" > cuninja.json
        run -1 cuninja gen
        says "cuninja.json:$place: error:" "$cause" hint:
        cmp good build/build.ninja
    done << 'EOF'
"app": {"type": "executable" "sources": []}|2:30|comma
"app": {"type": "executable", "include": ["src"]}|2:31|did you mean "includes"?
"app": {"type": "executable", "sources": ["j.cu"]}|2:43|did you mean "k.cu"?
"a": {"type": "static", "deps": ["b"]}, "b": {"type": "static", "deps": ["a"]}|2:74|a -> b -> a
"app": {"type": "executable", "sources": ["k.cu"], "archs": [90, 30]}|2:66|has dropped the architecture 30
"app": {"type": "executable", "sources": ["k.cu"], "archs": ["86a"]}|2:62|86a
"app": {"type": "executable", "sources": ["k.cu"], "archs": ["9"]}|2:62|is no architecture
"app": {"type": "executable", "sources": ["k.cu"], "nvcc_flags": ["--nonsense"]}|2:66|Unknown option
"app": {"type": "cubin", "sources": ["k.cu"], "archs": [80, 90]}|2:57|exactly one architecture
"app": {"type": "executable", "sources": ["k.cu"], "libs": ["no/lib.a"]}|2:60|no library no/lib.a
"app": {"type": "executable", "sources": ["k.cu"], "pkg_config": ["no-such"]}|2:66|no-such
}, "tools": {"nvcc": "/no/nvcc"|2:22|/no/nvcc
}, "tools": {"cxx": "no-c++"|2:21|no-c++
}, "tools": {"cxx": "false"|2:21|host compiler
EOF
}

# bats test_tags=once
@test "no nvcc, no host compiler and no GPU are errors" {
    tag_program
    ln -s "$(command -v cuninja)" "$(command -v env)" ../bin
    run -1 env "PATH=$BATS_TEST_TMPDIR/bin" CXX= cuninja gen
    says 'cuninja.json:1:1: error: cannot find a host compiler' hint:
    run -1 env NVCC=/no/nvcc cuninja gen
    says 'cuninja.json:1:1: error:' 'which NVCC names'
    has_gpu && return
    describe 'archs: ["native"]'
    run -1 cuninja gen
    says 'needs a GPU'
}

# bats test_tags=once
@test "wrong usage is status 2, and every command has --help" {
    for line in '' nonsense 'gen --nonsense' 'gen -D x' 'gen extra' 'build -j many' 'ptx' 'ptx pin' 'gen --backend scons' import; do
        # shellcheck disable=SC2086
        run -2 cuninja $line
    done
    for line in gen build init report import doctor 'ptx '{path,status,diff,pin,unpin,reset,keep}; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr cuninja $line --help
        says "usage: cuninja $line" '-B DIR'
    done
}

@test "gen overwrites no file of the user's" {
    tag_program
    mkdir build
    for file in build.ninja Makefile; do echo mine > "build/$file"; done
    run -1 gen
    says 'did not write it'
    rm build/*
    echo '[]' > build/compile_commands.json
    run -1 gen
    [ "$(cat build/compile_commands.json)" = '[]' ]
    run -1 gen -B .
}

# bats test_tags=once
@test "a byte-order mark, CRLF and tabs give the same rules" {
    tag_program
    gen
    cp build/build.ninja plain
    sed -i 's/$/\r/; s/  /\t/g; 1s/^/\xef\xbb\xbf/' cuninja.json
    gen
    cmp plain build/build.ninja
}

# bats test_tags=once
@test "input past the limits is refused at once, under a memory cap too" {
    ! grep -q __asan "$(command -v cuninja)" || skip "AddressSanitizer needs its address space"
    capped() { ulimit -v 400000 -t 20 && cuninja gen; }
    truncate -s 2G cuninja.json
    run -1 capped
    says 'limit of 8 MiB'
    head -c 100000 /dev/zero | tr '\0' '[' > cuninja.json
    run -1 capped
    says 'nested deeper'
    jq -n '{vars: ([range(40) | {key: "v\(.)", value: "${v\(. + 1)}${v\(. + 1)}"}] | from_entries | .v40 = "x"), name: "${v0}", targets: {}}' > cuninja.json
    run -1 capped
    says 'limit of 32 MiB'
    touch {1..400}.c
    jq -n '{targets: {"t${stem}": {type: "static", foreach: ["*.c"], sources: ["*.c"]}}}' > cuninja.json
    run -1 capped
    says 'more sources than the limit'
}

# bats test_tags=once
@test "-D is remembered and -U forgets; -D archs names the targets that keep their own" {
    tag_program
    echo '{"options": {"n": {"default": 1}}, "defaults": {"archs": [80], "defines": ["N=${n}"]}, "targets": {
        "app": {"type": "executable", "sources": ["k.cu"]}, "own": {"type": "fatbin", "sources": ["k.cu"], "archs": ["75-real"]}}}' > cuninja.json
    run -0 gen -D n=2 -D archs=86-real,sm_90
    says 'keep their own: own'
    gen
    grep -q -- -DN=2 build/build.ninja
    run -0 ninja -C build -t targets all
    says k.sm_86.cubin k.sm_90.cubin k.sm_75.cubin
    lacks compute_80
    run -1 gen -D m=3
    says 'no such option'
    gen -U n
    grep -q -- -DN=1 build/build.ninja
}

# bats test_tags=once
@test "every archs spelling plans the images that nvcc's does" {
    tag_program
    images() { grep -oE 'kind=[a-z]+,sm=[0-9af]+' | sort -u; }
    local pair
    for pair in 'all -arch=all' 'all-major -arch=all-major' '90 -arch=sm_90' '90-virtual -arch=compute_90' \
        '90a-real -gencode=arch=compute_90a,code=sm_90a'; do
        describe "archs: [\"${pair% *}\"]"
        gen
        same_text <(images < build/build.ninja) <(real_nvcc --dryrun -c "${pair#* }" k.cu 2>&1 | images)
    done
}

@test "variants, objects, device targets, commands, output and pkg_config work together" {
    lean_headers
    mkdir src pc
    echo 'template <class T> __global__ void NAME(T *p) { *p = *p / 3; } template __global__ void NAME(float *);' > src/k.cu
    echo 'extern "C" __global__ void __raygen__main() {}' > ray.cu
    echo '#include <stddef.h>
#include "made.h"
extern const char image[]; extern const size_t image_size;
int main(void) { return !(FROM_PC == 7 && MADE == 5 && image_size > 100 && image[0] == 0x50 && !image[image_size]); }' > ../main.c
    printf '#include <stdio.h>\nint main(int n, char **v) { return fputs("#define MADE 5", fopen(v[n - 1], "w")) < 0; }\n' > tool.c
    printf 'Name: thing\nDescription: x\nVersion: 1\nCflags: -DFROM_PC=7\nLibs: -lm\n' > pc/thing.pc
    cat > cuninja.json << 'EOF'
{ "defaults": { "archs": ["90-real"] },
  "targets": {
    "app": { "type": "executable", "output": "bin/program", "sources": ["../main.c"], "deps": ["kernels", "header"],
             "includes": ["${build}/gen"], "embed": { "image": "image" }, "pkg_config": ["thing"] },
    "kernels": { "type": "objects", "sources": [{ "path": "src/k.cu", "defines": ["NAME=exact"] },
                 { "path": "src/k.cu", "variant": "fast", "defines": ["NAME=fast"], "nvcc_flags": ["--use_fast_math"] }] },
    "image": { "type": "fatbin", "sources": ["ray.cu"] },
    "machine": { "type": "cubin", "sources": ["ray.cu"] },
    "ray": { "type": "optixir", "sources": ["ray.cu"], "ptxas_flags": ["-v"] },
    "tool": { "type": "executable", "sources": ["tool.c"] },
    "header": { "type": "command", "run": ["${build}/tool", "", "${build}/gen/made.h"], "outputs": ["${build}/gen/made.h"] } } }
EOF
    PKG_CONFIG_PATH=$PWD/pc run -0 gen
    says '"ptxas_flags" of target "ray" have no effect'
    touch cuninja.json
    plain_build
    build/bin/program
    [ -s build/ray.optixir ]
    [ -f build/app.dir/@up/main.c.dir/main.o ]
    grep -q 'div.rn' build/kernels.dir/src/k.cu.dir/k.compute_90.ptx
    grep -q '\.ftz' build/kernels.dir/src/k.cu.fast.dir/k.compute_90.ptx
    real_nvcc -cubin -arch=sm_90 ray.cu
    cmp ray.cubin build/machine.cubin
    [ "$(jq length build/compile_commands.json)" = 4 ]
    is_settled
}

@test "hand-written PTX joins the device link, and the runtime can be shared" {
    lean_headers
    copy_from tests/data/hand-written
    build
    holds build/app.dir/dlink.o 77777777
    run -0 ldd build/app
    says 'libcudart.so'
    lacks 'not found'
    sed -i s/77777777/55555555/ value.ptx
    plain_build
    holds build/app.dir/dlink.o 55555555
    lacks HOST
    nvcc_with_new_step
    build -D tools.nvcc=future-nvcc
    says 'NVCC app' 'NVCC value.ptx'
    holds build/app.dir/dlink.o 55555555
}

# bats test_tags=once
@test "a call across files without rdc, and a missing architecture, are explained" {
    lean_headers
    echo '__device__ int helper(int x) { return x; }' > helper.cu
    echo '__device__ int helper(int); __global__ void k(int *p) { *p = helper(*p); } int main() { k<<<1, 1>>>(0); }' > k.cu
    echo '{"options": {"rdc": {"default": false}}, "defaults": {"rdc": "${rdc}"}, "targets": {
        "lib": {"type": "static", "sources": ["helper.cu"], "archs": ["80-real"]},
        "app": {"type": "executable", "sources": ["k.cu"], "deps": ["lib"], "archs": ["90-real"]}}}' > cuninja.json
    build_fails
    says 'Unresolved extern function' 'k.cu of target "app" uses helper(int)' 'helper.cu of target "lib"' '"rdc": true'
    build_fails -D rdc=true
    says 'device-linked for sm_90' 'helper.cu (target "lib")'
}

# bats test_tags=once
@test "a toolkit that cannot do LTO is told what it lacks" {
    cuninja doctor | grep -q 'device LTO *missing' || skip "this toolkit is complete"
    copy_from tests/cases/device-lto
    build_fails
    says nvvm/lib64/libnvvm.so
}

@test "seeded: odd characters in paths and defines arrive byte for byte, or are refused by name" {
    lean_headers
    local number round word built=0
    seed 1
    local path_characters=(' ' "'" '"' ',' '$' '#' ':' é 字 '(' ')' '&' '+' '@' '!' '~' '`' '{' '<' '^')
    local rare_characters=(';' '=' '%' '|' '*' '[' "\\")
    draw_word() {
        word=
        for _ in 1 2 3 4; do draw $# && word+=${*:number+1:1}; done
        word=a${word//\$\{/\$}z
    }
    for ((round = 0; round < ${CUNINJA_EDITS:-5}; round++)); do
        mkdir "../$round"
        cd "../$round"
        local characters=("${path_characters[@]}")
        ((round % 3 != 2)) || characters+=("${rare_characters[@]}" "${rare_characters[@]}")
        draw_word "${characters[@]}" && local folder=$word
        draw_word "${characters[@]}" && local stem=$word
        draw_word "${characters[@]}" && local include=$word
        draw_word "${path_characters[@]}" "${rare_characters[@]}" && local text=$word
        echo "round $round: $folder/$stem.cu, -I$include, $text"
        mkdir "$folder" "$include.d"
        echo '#define VALUE 41424344' > "$include.d/value.h"
        printf '#include <value.h>\n__device__ char on_device[] = "D" TEXT;\n__global__ void k(int *p) { *p = VALUE + on_device[*p]; }\nchar in_cuda[] = "H" TEXT;\nvoid f() { k<<<1, 1>>>(0); }\n' > "$folder/$stem.cu"
        printf '#include <value.h>\nchar in_cxx[] = "C" TEXT;\nint main() { return VALUE; }\n' > "$folder/$stem.cpp"
        jq -n --arg file "$folder/$stem" --arg headers "$include.d" --arg text "$text" '{targets: {app: {type: "executable", rdc: true,
            archs: ["90"], sources: [$file + ".cu", $file + ".cpp"], includes: [$headers], defines: ["TEXT=" + ($text | tojson)]}}}' > cuninja.json
        run cuninja build --backend "$BACKEND"
        if [ "$status" != 0 ]; then
            says 'cannot express the path' "$folder/$stem"
            ((round % 3 == 2))
            continue
        fi
        for mark in D H C; do grep -qaF -- "$mark$text" build/app; done
        is_settled
        echo '#define VALUE 77777777' > "$include.d/value.h"
        plain_build
        holds build/app.dir/dlink.o 77777777
        built=$((built + 1))
    done
    [ "$built" -ge 3 ]
}

# bats test_tags=once
@test "clangd accepts compile_commands.json for CUDA, and still finds real errors" {
    needs clangd
    copy_from tests/workloads/thrust
    echo '#include <cuda_fp16.h>
__constant__ float scale;
template <class T> __global__ void k(T *p) { __shared__ T s[4]; s[threadIdx.x] = __expf(scale) + FLAG; __syncthreads(); atomicAdd(p, s[0]); }
void f() { register int n = 2; k<float><<<1, dim3(n, 2)>>>(nullptr); }' > k.cu
    describe 'sources: ["*.cu"], nvcc_flags: ["-DFLAG=1", "--use_fast_math"], archs: [80, 90]'
    gen
    for file in k.cu sort.cu; do
        run -0 clangd "--check=$file" --compile-commands-dir=build
        says ' 0 errors'
    done
    sed -i s/threadIdx/threadIndex/ k.cu
    run ! clangd --check=k.cu --compile-commands-dir=build
    says threadIndex
}

# bats test_tags=once
@test "the committed schema is the key table's, takes every description here, and refuses a wrong one" {
    cuninja schema | diff - "$ROOT/packaging/cuninja.schema.json"
    /usr/bin/python3 -c 'import jsonschema' || skip "no jsonschema"
    describe 'include: ["src"]'
    validate() { /usr/bin/python3 -m jsonschema "${@/#/--instance=}" "$ROOT/packaging/cuninja.schema.json"; }
    validate "$ROOT"/{examples,tests/cases,tests/data}/*/cuninja.json
    run -1 validate cuninja.json
}

# bats test_tags=once
@test "the reference page has every key" {
    run -0 jq -r '.definitions[].properties | keys[]' <(cuninja schema)
    says sources
    for key in $output; do
        grep -q "\`$key\`" "$ROOT/docs/description.md" || die "not in the docs: $key"
    done
}

# bats test_tags=once
@test "init describes what it finds, and never overwrites" {
    lean_headers
    copy_from examples/rdc-library
    run -1 cuninja init
    cmp cuninja.json "$ROOT/examples/rdc-library/cuninja.json"
    rm cuninja.json
    cuninja init
    build
    [ -f build/app.dir/dlink.o ]
}

# bats test_tags=once
@test "the examples build" {
    local description
    for description in "$ROOT"/examples/{first-kernel,shared-library,embedded-ptx,options-cublas}/cuninja.json; do
        [[ $description != *cublas* ]] || needs_library cublas
        rm -rf build
        build -f "$description"
        [ -x build/app ]
    done
}

# bats test_tags=once
@test "variants that give an inline launcher or device function two bodies stop the link" {
    lean_headers
    cat > k.cu << 'END'
inline __device__ __noinline__ int called(int x) { return x * x + CALLED; }
inline __device__ int inlined() { return INLINED; }
__global__ void KERNEL(int *p) { *p = called(*p) + inlined(); }
inline void LAUNCH() { KERNEL<<<1, 1>>>(0); }
void KERNEL() { LAUNCH(); }
END
    echo 'int main(void) { return 0; }' > main.c
    with() {
        describe "rdc: true, sources: [\"main.c\", {path: \"k.cu\", defines: [\"KERNEL=a\", \"INLINED=1\", \"CALLED=1\", \"LAUNCH=go\"]},
            {path: \"k.cu\", variant: \"b\", defines: [\"KERNEL=b\", \"INLINED=2\", \"CALLED=$1\", \"LAUNCH=$2\"]}]"
    }
    with 1 run
    build
    with 2 run
    build_fails
    says 'has other code for called(int)'
    with 1 go
    build_fails
    says 'has other code for go()'
}

# bats test_tags=once
@test "variants that give one template kernel two bodies stop the link" {
    lean_headers
    echo 'template <int N> __global__ void k(int *p) { *p = VALUE; } void NAME() { k<ARG><<<1, 1>>>(0); }' > k.cu
    echo 'int main(void) { return 0; }' > main.c
    with() {
        describe "rdc: true, sources: [\"main.c\", {path: \"k.cu\", defines: [\"NAME=a\", \"VALUE=1\", \"ARG=1\"]},
            {path: \"k.cu\", variant: \"b\", defines: [\"NAME=b\", \"VALUE=$1\", \"ARG=$2\"]}]"
    }
    with 1 1
    build
    with 2 1
    build_fails
    says 'the variant "b" of k.cu has other code for void k<1>(int*)'
    with 2 2
    build
}

@test "assembly sources follow what they include, and a glob takes them only if it asks" {
    printf '#include "a.h"\n.data\n.globl a\na: .long A + MORE\n.section .note.GNU-stack,"",%%progbits\n' > a.S
    printf '.include\t"b.inc"\n.data\n.globl b\nb: .long linux\n.section .note.GNU-stack,"",%%progbits\n' > b.s
    echo '#define A 1' > a.h
    mkdir src inc
    echo '.include "c.inc"' > b.inc
    echo '.set linux, 20' > inc/c.inc
    echo 'extern int a, b; int main(void) { return a + b; }' > src/main.c
    echo 'left by -save-temps' > src/main.s
    describe 'sources: ["src/*", "*.S", "b.s"], includes: ["inc"], defines: ["MORE=100"]'
    build
    run -121 build/app
    is_settled
    echo '#define A 2' > a.h
    plain_build
    ran 'AS a.S|LINK app'
    echo '.set linux, 30' > inc/c.inc
    plain_build
    run -132 build/app
}

# bats test_tags=once
@test "a ptx target takes the oldest architecture, however the list is typed" {
    lean_headers
    echo '__global__ void k() {}' > k.cu
    describe 'type: "ptx", archs: ["9.0a;8.6+PTX", 8.9]'
    build
    grep -qx '.target sm_86' build/app.ptx
    jq 'del(.targets.app.archs)' cuninja.json > other.json
    build -f other.json -D archs=$'9.0\n8.0\n'
    grep -qx '.target sm_80' build/app.ptx
    run -0 cuninja ptx path --arch 8.0 k.cu
    says k.compute_80.ptx
    build_fails -D 'archs=9.0a 10.0'
    says 'PTX for 90a, the oldest of the architectures, does not run on 100'
}
