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

# GCC reports a system header by its real path if that is shorter.
repointed_system_links() {
    local view=$BATS_TEST_TMPDIR/$DOOR/view/of/packages/include
    old_file ../1/lib/n.h '#include <m.h>' '#define N (M + 1)'
    old_file ../2/lib/n.h '#include <m.h>' '#define N (M + 2)'
    old_file ../1/m-0.h '#define M 0'
    old_file ../2/m-4.h '#define M 4'
    mkdir -p "$view/lib"
    ln -sr ../1/lib/n.h "$view/lib"
    ln -sr ../1/m-0.h "$view/m.h"
    number_program '#include <lib/n.h>'
    with_flags "-isystem $view"
    rebuilds_to 1
    ln -sfr ../2/lib/n.h "$view/lib"
    rebuilds_to 2
    ln -sfr ../2/m-4.h "$view/m.h"
    rebuilds_to 6
}

@test "so is one in a system folder, whatever its name" { each_door repointed_system_links; }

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

probed_header_elsewhere() {
    mkdir -p lib/deep/src include ../outside
    old_file lib/deep/src/a.h '#if __has_include("../config.h")' '#define N 2' '#elif __has_include(<linked.h>)' '#define N 3' \
        "#elif __has_include(\"${PWD%/*}/outside/x.h\")" '#define N 4' '#else' '#include "../z.h"' '#endif'
    old_file z.h '#define N 1'
    number_program '#include "lib/deep/src/a.h"'
    with_flags -Iinclude
    rebuilds_to 1
    old_file lib/deep/z.h '#define N 5'
    rebuilds_to 5
    old_file lib/deep/config.h
    rebuilds_to 2
    old_file target/real.h
    ln -s ../target/real.h include/linked.h
    rm lib/deep/config.h
    rebuilds_to 3
    rm target/real.h
    rebuilds_to 5
    old_file ../outside/x.h
    rebuilds_to 4
}

@test "headers come and go behind .., an absolute path and a link" { each_door probed_header_elsewhere; }

@test "a new package can shadow a header, or be what an installed header asks for" {
    local packages=$BATS_TEST_TMPDIR/site-packages
    mkdir -p "$packages/first"
    old_file "$packages/second/n.h" '#if __has_include(<extra/extra.h>)' '#define N 2' '#else' '#define N 1' '#endif'
    returning_program '#include <n.h>'
    describe "sources: [\"main.c\"], system_includes: [\"$packages/first\", \"$packages/second\"]"
    build
    is_settled
    old_file "$packages/first/extra/extra.h"
    plain_build
    run -2 build/app
    old_file "$packages/first/n.h" '#define N 3'
    plain_build
    run -3 build/app
    old_file "$packages/first/deep/inner/m.h" '#include "../z.h"'
    old_file "$packages/z.h" '#define N 4'
    sed -i 's|<n.h>|<deep/inner/m.h>|' main.c
    plain_build
    run -4 build/app
    old_file "$packages/first/deep/z.h" '#define N 5'
    plain_build
    run -5 build/app
}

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

# precompile NUMBER FILE
precompile() {
    echo "#define N $1" > ../n.h
    gcc -x c-header ../n.h -o "$2"
}

# bats test_tags=once
@test "a folder of precompiled headers counts when it comes, and when a file in it changes or goes" {
    use_gcc
    echo '#define N 1' > n.h
    returning_program '#include "n.h"'
    build
    mkdir n.h.gch
    precompile 2 n.h.gch/c
    plain_build
    run -2 build/app
    precompile 3 n.h.gch/c
    plain_build
    run -3 build/app
    rm n.h.gch/c
    plain_build
    run -1 build/app
    is_settled
}

@test "a link that a command points at an older file or folder is followed in the same build" {
    old_file one/n.h '#define N 1'
    old_file two/n.h '#define N 2'
    local ending
    for ending in /n.h ''; do
        rm -rf build
        echo one > which
        returning_program '#include "current/n.h"'
        jq --arg link "\${build}/current$ending" --arg run "ln -sfn \"\$PWD/\$(cat which)$ending\" \"\$0\"" \
            '.targets.app += {deps: ["point"], includes: ["${build}"]} |
            .targets.point = {type: "command", run: ["sh", "-c", $run, $link], inputs: ["which"], outputs: [$link]}' \
            cuninja.json > ../next
        mv ../next cuninja.json
        build
        run -1 build/app
        echo two > which
        plain_build
        run -2 build/app
        is_settled
    done
}

@test "another compiler behind a wrapper counts, whether a variable or PATH chooses it" {
    script ../bin/mpicxx 'exec ${BEHIND:-behind} "$@"'
    mkdir ../other
    script ../bin/behind 'exec g++ -DN=1 "$@"'
    script ../bin/second 'exec g++ -DN=2 "$@"'
    script ../other/behind 'exec g++ -DN=3 "$@"'
    CXX=mpicxx number_program
    rebuilds_to 1
    BEHIND=second rebuilds_to 2
    PATH=$BATS_TEST_TMPDIR/other:$PATH rebuilds_to 3
    rebuilds_to 1
}

# bats test_tags=once
@test "so does one behind the C compiler's wrapper" {
    script ../bin/mpicc 'exec gcc -DN=$(cat ../chosen) "$@"'
    echo 1 > ../chosen
    returning_program
    CC=mpicc build
    echo 2 > ../chosen
    plain_build
    run -2 build/app
    is_settled
}

# bats test_tags=once
@test "the host compiler's own depfile names the source and its headers" {
    echo '#define N 1' > n.h
    use_wrapper
    number_program '#include "n.h"'
    with_flags '-Xcompiler -MMD,-MP'
    sed -i 's|.cuninja/deps.mk|k.d|' Makefile
    rebuilds_to 1
    echo '#define N 2' > n.h
    rebuilds_to 2
    rm -r n.h .cuninja
    sed -i 's/#include "n.h"/#define N 3/' k.cu
    rebuilds_to 3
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
@test "a forced call of the nvcc wrapper gets a new __TIME__" {
    use_wrapper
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
@test "a call of the nvcc wrapper that a PTX edit prompts still checks the environment and the headers" {
    use_wrapper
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
