#!/usr/bin/env bats
# Whatever a tool reads, or looks for, reaches the program with the next build.
load helpers
load stale

repointed_links() {
    old_file one/n.h '#define N 1'
    old_file two/n.h '#define N 2'
    old_file two/other.h '#define N 3'
    mkdir include links
    ln -s ../one links/current
    ln -s ../links/current/n.h include/n.h
    number_program '#include "include/n.h"'
    rebuilds_to 1
    ln -sfn ../two links/current
    rebuilds_to 2
    ln -sf ../two/other.h include/n.h
    rebuilds_to 3
}

@test "a repointed link to a header, or to a folder on the way, is followed" { each_door repointed_links; }

shadowing_headers() {
    mkdir -p first/lib
    old_file second/lib/n.h '#define N 1'
    number_program '#include "lib/n.h"'
    with_flags '-Inot-yet -Ifirst -Isecond'
    rebuilds_to 1
    old_file first/lib/n.h '#define N 2'
    rebuilds_to 2
    old_file not-yet/lib/n.h '#define N 3'
    rebuilds_to 3
    rm -r not-yet
    rebuilds_to 2
}

@test "a new header that is found first takes over, until it goes" { each_door shadowing_headers; }

probed_header() {
    mkdir include
    number_program '#if __has_include(<local.h>)' '#define N 2' '#else' '#define N 1' '#endif'
    with_flags -Iinclude
    rebuilds_to 1
    old_file include/local.h
    rebuilds_to 2
    rm include/local.h
    rebuilds_to 1
}

@test "__has_include sees a header come and go" { each_door probed_header; }

what_dates_hide() {
    old_file one/n.h '#define N 1'
    old_file two/n.h '#define N 2'
    number_program '#include <n.h>'
    CPATH=$PWD/one rebuilds_to 1
    CPATH=$PWD/two build_for_environment
    program_has 2
    CPATH=$PWD/two door_is_settled
    echo '#define N 3' > two/n.h
    touch -d 2001-01-01 two/n.h
    CPATH=$PWD/two door_build
    program_has 3
}

@test "CPATH counts, and so does a header overwritten with its size and date kept" { each_door what_dates_hide; }

# bats test_tags=once
@test "so they do with Ninja 1.10" {
    with_ninja ninja-1.10
    what_dates_hide
}

@test "nvcc's variables count when they are set to something new, and are remembered otherwise" {
    number_program '#ifndef N' '#define N 1' '#endif'
    rebuilds_to 1
    NVCC_APPEND_FLAGS=-DN=2 rebuilds_to 2
    is_settled
    NVCC_APPEND_FLAGS=-DN=3 build
    program_has 3
    NVCC_APPEND_FLAGS='' rebuilds_to 1
}

# A C program that returns N.
returning_program() {
    printf '%s\n' "$@" 'int main(void) { return N; }' > main.c
    describe 'sources: ["main.c"]'
}

# bats test_tags=once
@test "a variable counts that is on Make's command line, or that an including Makefile exports" {
    old_file one/n.h '#define N 1'
    old_file two/n.h '#define N 2'
    returning_program '#include <n.h>'
    cuninja gen --backend make
    make -C build CPATH=one
    make -C build CPATH=one -q
    make -C build CPATH=two
    run -2 build/app
    printf '%s\n' 'all: build/app' 'include build/cuninja.mk' 'export CPATH := one' > Makefile
    make
    run -1 build/app
    make -q
}

@test "a var's input that a command makes is made first, even after a change with an old date" {
    returning_program
    old_file number.in 1
    jq '.vars.n = {command: "cat number", inputs: ["number"]} | .targets.app.defines = ["N=${n}"] |
        .targets.copy = {type: "command", run: ["cp", "number.in", "number"], inputs: ["number.in"], outputs: ["number"]}' \
        cuninja.json > ../next
    mv ../next cuninja.json
    cp number.in number
    build
    is_settled
    old_file number.in 2
    plain_build
    run -2 build/app
    is_settled
}

# bats test_tags=once
@test "a forced call of the stand-in gets a new __TIME__" {
    use_stand_in
    # The hour. Another time zone changes it at once, and cuninja does not look at TZ.
    number_program '#define N (__TIME__[0] * 10 + __TIME__[1])'
    TZ=UTC0 rebuild
    local before
    before=$(./app)
    TZ=UTC-6 build_for_environment
    [ "$(./app)" != "$before" ]
    device_has "$(./app)"
}

# bats test_tags=once
@test "a call of the stand-in that a PTX edit prompts still checks the environment and the headers" {
    use_stand_in
    old_file one/n.h '#define HOST 1'
    old_file two/n.h '#define HOST 2'
    old_file three/n.h '#define HOST 3'
    ln -s two current
    number_program '#include <n.h>' '#define N 0'
    sed -i 's/, N)/, HOST)/' k.cu
    local call=(cuninja-nvcc -gencode 'arch=compute_90,code=sm_90' k.cu -o app)
    CPATH=one "${call[@]}"
    edit_ptx 41424342 41424340 "$(door_ptx)"
    CPATH=current "${call[@]}"
    program_has 2
    edit_ptx 41424343 41424342 "$(door_ptx)"
    ln -sfn three current
    CPATH=current "${call[@]}"
    program_has 3
}

compile_options_files() {
    echo -DN=1 > nvcc.options
    echo @inner.rsp > host.rsp
    echo -O0 > inner.rsp
    echo -O3 > ptxas.options
    number_program
    with_flags '--options-file nvcc.options -Xcompiler @host.rsp -Xptxas --options-file=ptxas.options'
    rebuilds_to 1
    echo -DN=2 > nvcc.options
    rebuilds_to 2
    # Neither of these changes the preprocessed text.
    run -1 grep -q GCC.command.line "$(app)"
    echo -O0 -frecord-gcc-switches > inner.rsp
    rebuild
    grep -q GCC.command.line "$(app)"
    echo -v > ptxas.options
    door_build
    says 'ptxas info'
}

@test "options and response files of nvcc, the host compiler and ptxas are read again" { each_door compile_options_files; }

# Specs, plugins and profiles differ between the compilers.
use_gcc() { export CC=gcc CXX=g++; }

specs_file() {
    printf '*cc1plus:\n+ -fno-common\n\n' > host.specs
    number_program '#define N 1'
    with_flags '-Xcompiler -specs=host.specs'
    rebuild
    run -1 grep -q GCC.command.line "$(app)"
    printf '*cc1plus:\n+ -frecord-gcc-switches\n\n' > host.specs
    rebuild
    grep -q GCC.command.line "$(app)"
}

# bats test_tags=once
@test "a specs file is read again" {
    use_gcc
    each_door specs_file
}

make_plugin() {
    gcc -shared -fPIC -x c - -o plugin.so << EOF
#include <stdio.h>
int plugin_is_GPL_compatible;
int plugin_init(void *info, void *version) { return fputs("plugin $1\n", stderr) < 0; }
EOF
}

# bats test_tags=once
@test "a compiler runs again with its new plugin" {
    use_gcc
    make_plugin first
    number_program '#define N 1'
    with_flags '-Xcompiler -fplugin=./plugin.so'
    rebuild
    make_plugin second
    door_build
    says 'HOST k.cu' 'plugin second'
}

# bats test_tags=once
@test "a new profile is used" {
    use_gcc
    echo 'int main(int count, char **words) { int sum = 0; while (*words) sum += **words++; return count > 9 && sum; }' > main.c
    describe 'sources: ["main.c"], c_flags: ["-O2", "-fprofile-generate"], link_flags: ["-fprofile-generate"]'
    build
    mv build/app ../trainer
    ../trainer
    describe 'sources: ["main.c"], c_flags: ["-O2", "-fprofile-use", "-Werror=missing-profile"]'
    rebuild
    # shellcheck disable=SC2046
    ../trainer $(seq 5000) || true
    cp build/app ../before
    rebuild
    run -1 cmp -s ../before build/app
}

@test "the linker's response file, linker scripts and version script are read again" {
    number_program '#define N 1' 'extern "C" int first() { return 1; }' 'extern "C" int second() { return 2; }'
    echo '--defsym=from_options=0x11' > link.rsp
    echo '{ global: first; local: *; };' > exports.map
    # Only the linker knows of the inner script.
    echo 'INCLUDE inner.ld' > outer.ld
    echo 'from_script = 0x11;' > inner.ld
    describe 'link_flags: ["-Wl,@link.rsp", "-rdynamic", "-Wl,--version-script=exports.map", "-Wl,outer.ld"]'
    rebuild
    echo '--defsym=from_options=0x22' > link.rsp
    rebuild
    nm "$(app)" | grep '22 . from_options'
    echo 'from_script = 0x33;' > inner.ld
    rebuild
    nm "$(app)" | grep '33 . from_script'
    run -0 nm -D "$(app)"
    lacks second
    echo '{ global: first; second; local: *; };' > exports.map
    rebuild
    nm -D "$(app)" | grep -w second
}

# make_archive NAME NUMBER
make_archive() {
    echo "int $1(void) { return $2; }" | cc -c -x c - -o ../member.o
    ar rcs "../package/lib$1.a" ../member.o
}

@test "an archive that pkg-config names, with -l or by its path, is linked again" {
    export PKG_CONFIG_PATH=$BATS_TEST_TMPDIR/package
    old_file ../package/both.pc 'Name: both' 'Description: two archives' 'Version: 1' \
        'Libs: -L${pcfiledir} -ltens ${pcfiledir}/libones.a'
    printf '%s\n' '#include <stdio.h>' 'int tens(void), ones(void);' 'int main(void) { printf("%d", tens() + ones()); }' > main.c
    describe 'sources: ["main.c"], pkg_config: ["both"]'
    make_archive tens 10
    make_archive ones 1
    gen
    rebuild
    host_prints 11
    make_archive tens 20
    rebuild
    host_prints 21
    make_archive ones 2
    rebuild
    host_prints 22
}

embedded_data() {
    printf 1 > data.txt
    # No line holds the file's name, so only the assembler can report it.
    number_program '#define N 0' '#define STEM "data"' 'extern "C" const char blob[];' \
        'asm(".pushsection .rodata\nblob: .incbin \"" STEM ".txt\"\n.byte 0\n.popsection");'
    sed -i 's/"%d\\n", N/"%s", blob/' k.cu
    rebuild
    host_prints 1
    printf 2 > data.txt
    rebuild
    host_prints 2
}

@test "data that .incbin takes in is read again" { each_door embedded_data; }

@test "the setting inputs names what only a compiler's wrapper reads" {
    # The flag leaves the preprocessed text as it is, so the file must count in the decision to skip, too.
    script ../bin/wrapped-c++ "exec g++ \$(cat '$PWD/secret.flags') \"\$@\""
    : > secret.flags
    number_program '#define N 1'
    describe 'inputs: ["*.flags"]'
    CXX=wrapped-c++ gen
    rebuild
    run -1 grep -q GCC.command.line build/app
    echo -frecord-gcc-switches > secret.flags
    rebuild
    grep -q GCC.command.line build/app
}

@test "a description that is saved while gen runs is read again" {
    echo 'int main(void) { return N; }' > main.c
    echo 's/N=1/N=0/' > ../save.sed
    echo '{"vars": {"v": {"command": "test -e ../saved || { sed -i -f ../save.sed cuninja.json; touch ../saved; }"}},
           "targets": {"app": {"type": "executable", "sources": ["main.c"], "defines": ["N=1", "V=${v}"]}}}' > cuninja.json
    gen
    [ -e ../saved ]
    rebuild
    build/app
}
