# What a build learns when it is generated: configured files, feature checks, and the environment's flags.
load helpers

@test "a configured header follows its template and its values, and rebuilds only its readers" {
    printf '#define TEXT "@NAME@ @VERSION@"\n#cmakedefine01 FAST\n' > config.h.in
    printf '#include "config.h"\n#include <stdio.h>\nint main(void) { printf("%%s %%d\\n", TEXT, FAST); }\n' > main.c
    echo 'int other;' > other.c
    cat > cuninja.json << 'EOF'
{"name": "demo", "version": "1.2", "options": {"fast": {"default": false}}, "targets": {
  "config": {"type": "configure", "template": "config.h.in", "output": "include/config.h",
             "values": {"NAME": "${project.name}", "VERSION": "${project.version}", "FAST": "${fast}"},
             "public": {"includes": ["${build}/include"]}},
  "app": {"type": "executable", "sources": ["*.c"], "deps": ["config"]}}}
EOF
    build
    [ "$(build/app)" = 'demo 1.2 0' ]
    is_settled
    build -D fast=on
    ran 'CC main.c|CONFIGURE config|LINK app'
    sed -i 's/@ @/@-@/' config.h.in
    plain_build
    [ "$(build/app)" = 'demo-1.2 1' ]
    rm build/include/config.h
    plain_build
    [ -s build/include/config.h ]
    sed -i 's,include/config.h,include/renamed.h,' cuninja.json
    build_fails
    says 'config.h: No such file'
}

# bats test_tags=once
@test "a name in a template that has no value stops the build" {
    printf '%s\n' '#cmakedefine OFF @OFF@' '#define SIZE (@SIZE@+0) // ${HOME} me@a.org@' > config.h.in
    echo '{"targets": {"config": {"type": "configure", "template": "config.h.in"}}}' > cuninja.json
    build_fails
    says 'config.h.in:2:15' 'has no "SIZE", "HOME", "a.org"'
    echo '{"targets": {"config": {"type": "configure", "template": "config.h.in",
        "values": {"SIZE": "", "HOME": "$${HOME}", "a.org": "@a.org@"}}}}' > cuninja.json
    build
    [ "$(tail -n 1 build/config.h)" = '#define SIZE (+0) // ${HOME} me@a.org@' ]
}

@test "a check is made once, and again when a header or the compiler changes" {
    script ../bin/my-cc 'case "$*" in *check.c*) echo check >> "$TOOL_LOG";; esac; exec gcc "$@"'
    printf '#include <stdbool.h>\nint main(void) { return HAS; }\n' > main.c
    cat > cuninja.json << 'EOF'
{"tools": {"cc": "my-cc"}, "vars": {"has": {"compiles": "#include <extra.h>", "language": "c"}},
 "defaults": {"includes": ["include"], "defines": ["HAS=${has}"]},
 "targets": {"app": {"type": "executable", "sources": ["main.c"]}}}
EOF
    build
    build/app
    tools_ran check
    gen
    is_settled
    tools_ran ''

    mkdir include
    touch include/extra.h
    plain_build
    run -1 build/app
    echo '#error' > include/extra.h
    plain_build
    build/app
    rm -r include
    mkdir ../elsewhere
    touch ../elsewhere/extra.h
    CPATH=$BATS_TEST_TMPDIR/elsewhere build
    run -1 build/app
    build
    build/app
    sed -i 's,exec gcc,& -I../elsewhere,' ../bin/my-cc
    plain_build
    run -1 build/app
}

# bats test_tags=once
@test "a check is CUDA for the project's architectures, links its libs, and is never false for another cause" {
    lean_headers
    echo '@new@ @linked@ @unlinked@ @flag@ @nvcc@' > out.in
    cat > cuninja.json << 'EOF'
{"vars": {"new": {"compiles": "#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 900\n#error\n#endif\n__global__ void k() {}"},
          "linked": {"compiles": "int cuInit(unsigned); int f(void) { return cuInit(0); }", "language": "c", "libs": ["cuda"]},
          "unlinked": {"compiles": "int cuInit(unsigned); int main(void) { return cuInit(0); }", "language": "c", "libs": ["m"]},
          "flag": {"compiles": "", "language": "c++", "cxx_flags": ["-fno-such-flag"]}},
 "defaults": {"archs": ["90-real"]},
 "targets": {"o": {"type": "configure", "template": "out.in", "values":
   {"new": "${new}", "linked": "${linked}", "unlinked": "${unlinked}", "flag": "${flag}", "nvcc": "${tools.nvcc}"}}}}
EOF
    build
    read -r new linked unlinked flag compiler < build/out
    [ "$new $linked $unlinked $flag" = 'true true false false' ]
    [ "$compiler" -ef "$NVCC" ]
    build -D archs=8.0
    grep -q '^false true' build/out
    build_fails -D env.CFLAGS=-fno-such-flag
    says cuninja.json:2:21 'even an empty program fails' -fno-such-flag
}

@test "a new build folder takes CXXFLAGS and its kin, and keeps them" {
    lean_headers
    # wants FILE CONDITION
    wants() { printf '#if !(%s)\n#error\n#endif\n' "$2" > "$1"; }
    wants k.cu 'ALL && FOR_CUDA && !FOR_CXX && __cplusplus == 201703'
    wants c.c 'ALL && FOR_C && !FOR_CXX'
    wants main.cpp 'ALL && !FOR_C && __cplusplus == 201703'
    echo 'int main() { return FOR_CXX; }' >> main.cpp
    describe 'sources: ["k.cu", "c.c", "main.cpp"], std: "c++17"'
    CPPFLAGS=-DALL CFLAGS=-DFOR_C CXXFLAGS="-std=c++11 '-DFOR_CXX=1 + 2'" CUDAFLAGS='-DFOR_CUDA -std=c++14' \
        LDFLAGS=-Wl,-z,now build
    lacks warning
    [ "$(grep -c -- -DALL build/compile_commands.json)" = 3 ]
    run -3 build/app
    readelf -d build/app | grep -q NOW
    CXXFLAGS=-DFOR_CXX=4 run -0 gen
    says 'only a new build folder takes CXXFLAGS' '-D env.CXXFLAGS'
    is_settled
    build -D env.CXXFLAGS=-DFOR_CXX=4
    ran 'CXX main.cpp|LINK app'
    run -4 build/app
    CUDAFLAGS='-DA="' build_fails -B other
    says 'a quote is left open' 'comes from CUDAFLAGS'
    CPPFLAGS=-I build_fails -B other
    says 'a value must follow -I'
}
