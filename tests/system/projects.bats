#!/usr/bin/env bats
# Subprojects, and a third party's CMake build.
load helpers

# vendor/m has the rdc library core, whose function gives 41424344 + SCALE.
library_in() {
    mkdir -p "$1/include"
    echo '__device__ int number();' > "$1/include/m.cuh"
    printf '%s\n' '#include "m.cuh"' '__device__ int number() { return 41424344 + SCALE; }' > "$1/core.cu"
    echo 'int main(void) { return 0; }' > "$1/demo.c"
    jq -n '{name: "m", options: {scale: {default: 0, choices: [0, 1, 2]}}, defaults: {archs: ["80-real"], rdc: true}, targets: {
        core: {type: "static", sources: ["*.cu"], defines: ["SCALE=${scale}"], public: {includes: ["include"]}},
        demo: {type: "executable", sources: ["demo.c"], test: true}}}' > "$1/cuninja.json"
}

# outer PROJECTS DEPS
outer() {
    lean_headers
    printf '%s\n' '#include "m.cuh"' '__global__ void k(int *out) { *out = number(); }' 'int main() { k<<<1, 1>>>(0); }' > k.cu
    jq -n "{projects: $1, defaults: {archs: [\"90-real\"]},
        targets: {app: {type: \"executable\", rdc: true, sources: [\"k.cu\"], deps: $2}}}" > cuninja.json
}

CORE=build/m.project/core.dir/core.cu.dir

@test "a project is built with its own options and the outer architectures, as far as it is needed" {
    library_in vendor/m
    outer '{m: {path: "vendor/m", options: {scale: 1}}}' '["m:core"]'
    build
    holds build/app 41424345
    [ -f "$CORE/core.sm_90.cubin" ]
    [ ! -e "$CORE/core.sm_80.cubin" ]
    [ ! -e build/m.project/demo ]
    is_settled
    plain_build m:demo
    run -0 cuninja test 'm:*'
    says '1 passed'
    run -1 cuninja test
    build -D m:scale=2
    holds build/app 41424346
    sed -i 's/SCALE=/SCALE=4+/' vendor/m/cuninja.json
    plain_build
    holds build/app 41424350
    echo '__device__ int more() { return 1; }' > vendor/m/more.cu
    plain_build
    says 'vendor/m/more.cu'
    build_fails -D m:scael=1
    says 'did you mean "m:scale"'
}

@test "its pins and module ids are those that it has alone" {
    library_in ../m
    echo 'static __global__ void own() {} void call() { own<<<1, 1>>>(); }' >> ../m/core.cu
    outer '{m: {path: "../m"}}' '["m:core"]'
    (cd ../m && cuninja build -D archs=90-real core)
    build
    same_text <(grep -F .entry "$CORE/core.compute_90.ptx") <(grep -F .entry ../m/build/core.dir/core.cu.dir/*.ptx)
    mkdir vendor
    mv ../m vendor
    outer '{m: {path: "vendor/m"}}' '["m:core"]'
    build
    edit_ptx 77777777 41424344 "$CORE/core.compute_90.ptx"
    cuninja ptx pin vendor/m/core.cu --target m:core
    [ ! -e ptx ]
    rm -r build
    build
    holds build/app 77777777
    cuninja ptx status --check
    cd vendor/m
    cuninja build core
    holds build/core.dir/core.cu.dir/core.sm_90.cubin 77777777
    cuninja ptx status --check
}

@test "a subproject that is named twice is built once, at any depth" {
    library_in vendor/m
    mkdir -p vendor/a vendor/b
    echo 'int a(void) { return 0; }' | tee vendor/a/a.c > vendor/b/a.c
    jq -n '{projects: {n: {path: "../m", options: {scale: 1}}}, targets: {core: {type: "static", sources: ["a.c"], deps: ["n:core"]}}}' |
        tee vendor/a/cuninja.json > vendor/b/cuninja.json
    outer '{a: {path: "vendor/a"}, b: {path: "vendor/b/cuninja.json"}}' '["a:core", "b:core", "b:n:core"]'
    build
    [ "$(grep -c 'PTX vendor/m/core.cu' <<< "$output")" = 1 ]
    holds build/app 41424345
    sed -i 's/"scale": 1/"scale": 2/' vendor/b/cuninja.json
    build_fails
    says vendor/b/cuninja.json: 'is built once' vendor/a/cuninja.json: '-D a:n:scale='
    build -D a:n:scale=0
    holds build/app 41424344
}

@test "its commands, vars, tests and flags start at its own folder" {
    mkdir -p sub/extra
    echo '#define WORD 1' > sub/extra/forced.h
    mkdir extra
    echo '#error outer' > extra/forced.h
    echo '{ global: kept; local: *; };' > sub/exports.map
    echo 3 > sub/value
    script sub/make.sh 'echo "#define MADE $(cat value)" > "$1"'
    printf '%s\n' '#include "made.h"' 'int kept(void) { return WORD + MADE + VAR; }' 'int hidden(void) { return 0; }' > sub/lib.c
    jq -n '{version: "2.1", vars: {v: {command: "cat value", inputs: ["value"]}}, targets: {
        header: {type: "command", run: ["./make.sh", "${build}/made.h"], inputs: ["value"], outputs: ["${build}/made.h"]},
        lib: {type: "shared", soversion: 2, sources: ["${root}/lib.c"], deps: ["header"], includes: ["${build}"], defines: ["VAR=${v}"],
            c_flags: ["-include", "extra/forced.h"], link_flags: ["-Wl,--version-script=exports.map"]},
        here: {type: "test", run: ["test", "-f", "value"]}}}' > sub/cuninja.json
    echo 'int kept(void); int main(void) { return kept(); }' > main.c
    jq -n '{projects: {s: {path: "sub"}}, targets: {app: {type: "executable", sources: ["main.c"], deps: ["s:lib"]}}}' > cuninja.json
    build
    run -7 build/app
    run -0 nm -D build/s.project/liblib.so.2.1
    lacks hidden
    echo 4 > sub/value
    plain_build
    run -9 build/app
    is_settled
    cuninja test s:here
}

# bats test_tags=once
@test "no flag of it finds a header of the outer project" {
    lean_headers
    mkdir -p m/include include only_outer
    echo '#define K 41424344' > m/include/config.h
    echo '#define K 77777777' | tee include/config.h > only_outer/config.h
    printf '%s\n' '#ifndef K' '#include <config.h>' '#endif' '__global__ void k(int *out) { *out = K; }' > m/k.cu
    echo '{"projects": {"m": {"path": "m"}}, "targets": {}}' > cuninja.json
    for flags in '"-Ia,include"' '"--include-path=only_outer,include"' '"-I", "only_outer,include"' \
        '"-Xcompiler=--include=include/config.h"' '"-Iinclude", "-include", "config.h"'; do
        jq -n "{targets: {k: {type: \"ptx\", archs: [90], sources: [\"k.cu\"], nvcc_flags: [$flags]}}}" > m/cuninja.json
        build m:k
        grep -q 41424344 build/m.project/k.ptx
    done
    cp include/config.h .
    build_fails m:k
    says m/cuninja.json: "the outer project's file would be taken"
}

# bats test_tags=once
@test "shared libraries of one name from two projects cannot go into one program" {
    mkdir a b
    echo 'int f(void) { return 0; }' | tee a/f.c > b/f.c
    echo '{"targets": {"core": {"type": "shared", "sources": ["f.c"]}}}' | tee a/cuninja.json > b/cuninja.json
    echo 'int main(void) { return 0; }' > main.c
    jq -n '{projects: {a: {path: "a"}, b: {path: "b"}},
        targets: {app: {type: "executable", sources: ["main.c"], deps: ["a:core", "b:core"]}}}' > cuninja.json
    build_fails
    says cuninja.json: '"a:core"' '"b:core"' libcore.so
}

# bats test_tags=once
@test "a cycle and other faults are errors at their place" {
    library_in vendor/m
    outer '{m: {path: "vendor/n"}}' '["m:core"]'
    build_fails
    says cuninja.json:4: 'no description at vendor/n'
    outer '{m: {path: "vendor/m", options: {scael: 1}}}' '["m:core"]'
    build_fails
    says cuninja.json:6: 'did you mean "scale"'
    outer '{m: {path: "vendor/m", options: {scale: 5}}}' '["m:core"]'
    build_fails
    says cuninja.json:6: 'its choices are 0, 1, 2'
    outer '{m: {path: "vendor/m"}}' '["m:cor"]'
    build_fails
    says 'did you mean "m:core"'
    outer '{m: {path: "vendor/m"}}' '["m:core"]'
    cp vendor/m/cuninja.json good.json
    jq '.targets.core.nvcc_flags = ["--no-such-flag"]' good.json > vendor/m/cuninja.json
    build_fails
    says vendor/m/cuninja.json:
    jq '.projects.up.path = "../.."' good.json > vendor/m/cuninja.json
    build_fails
    says vendor/m/cuninja.json: 'cycle: cuninja.json -> vendor/m/cuninja.json -> cuninja.json'
}

# The description is the manual's.
cmake_dependency() {
    needs cmake
    mkdir -p vendor/zeta/include
    echo 'int zeta(void);' > vendor/zeta/include/zeta.h
    echo 'int zeta(void) { return 5; }' > vendor/zeta/zeta.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(zeta C)' 'add_library(zeta STATIC zeta.c)' > vendor/zeta/CMakeLists.txt
    printf '%s\n' '#include <zeta.h>' 'int main(void) { return zeta(); }' > main.c
    sed -n '/^## A third party/,$p' "$ROOT/docs/projects.md" | sed -n '/^```json/,/^```$/{/```/!p}' > cuninja.json
}

@test "a third party's CMake build is a dependency, and needs no device link" {
    cmake_dependency
    build
    lacks DLINK
    [ ! -e build/app.dir/dlink.o ]
    run -5 build/app
    run -0 readelf -S build/app
    lacks nv_fatbin
    is_settled
    sed -i s/5/6/ vendor/zeta/zeta.c
    plain_build
    run -6 build/app
    is_settled
    cp -a . ../copy
    cd ../copy
    sed -i s/6/7/ vendor/zeta/zeta.c
    build
    run -7 build/app
}

@test "an archive that a command makes gets a device link once it holds relocatable code" {
    lean_headers
    echo 'extern "C" int f() { return 0; }' > made.cu
    echo 'int f(void); int main(void) { return f(); }' > main.c
    script make.sh "'$NVCC' -arch=sm_90 \$(grep -q global made.cu && echo -dc || echo -c) made.cu -o \"\$1.o\" && ar rcs \"\$1\" \"\$1.o\""
    jq -n '{targets: {made: {type: "command", run: ["./make.sh", "${build}/libmade.a"], inputs: ["made.cu"], outputs: ["${build}/libmade.a"]},
        app: {type: "executable", archs: ["90-real"], sources: ["main.c"], libs: ["${build}/libmade.a"]}}}' > cuninja.json
    build
    [ ! -e build/app.dir/dlink.o ]
    echo '__global__ void tag(int *out) { *out = 41424344; } void call() { tag<<<1, 1>>>(0); }' >> made.cu
    plain_build
    holds build/app.dir/dlink.sm_90.cubin 41424344
    holds build/app 41424344
    is_settled
    sed -i s/41424344/77777777/ made.cu
    build
    holds build/app.dir/dlink.sm_90.cubin 77777777
    is_settled
}

# bats test_tags=once
@test "a chain of projects past the limit is refused, in little memory" {
    local i
    mkdir p{1..1002}
    for i in {1..1002}; do
        echo "{\"projects\": {\"a\": {\"path\": \"../p$((i + 1))\"}}, \"targets\": {}}" > "p$i/cuninja.json"
    done
    cd p1
    # AddressSanitizer maps far more.
    if ldd "$(command -v cuninja)" | grep -q asan; then skip 'a sanitized build'; fi
    run -1 bash -c 'ulimit -v 400000; exec cuninja gen'
    says 'more projects than the limit of 1000'
}
