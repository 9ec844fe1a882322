#!/usr/bin/env bats
# Daily use: sub-folders, clean, git, and what a failed step shows.
load helpers

@test "commands in a sub-folder use the description above, and paths mean what they mean from there" {
    tag_program 'sources: ["src/k.cu"]'
    mkdir -p src/deep
    mv k.cu src
    cd src/deep
    script ../../launch 'exec "$@"'
    build -D tools.launcher=../../launch ../../build/app.dir/src/k.cu.dir/k.compute_90.ptx
    [ ! -e build ]
    [ ! -e ../../build/app ]
    run -0 cuninja ptx path ../k.cu
    edit_ptx 77777777 41424344 "$output"
    build
    holds ../../build/app 77777777
    run -0 cuninja report
    says tag
    gen -B other
    [ -f other/compile_commands.json ]
    echo '{"targets": 3}' > ../../cuninja.json
    build_fails -B third
    says '../../cuninja.json:1:'
}

# bats test_tags=once
@test "a nearer build folder, the one around, and the nvcc wrapper's win; init does not look upward" {
    tag_program
    jq -n '{targets: {note: {type: "command", run: ["touch", "${build}/made"], outputs: ["${build}/made"]}}}' > other.json
    mkdir own by_make fresh
    (cd own && gen -f ../other.json && build)
    [ -f own/build/made ]
    gen -f other.json -B out
    mkdir out/below
    (cd out/below && build note)
    [ -f out/made ]
    cp k.cu by_make
    (cd by_make && cuninja-nvcc -arch=sm_90 -c k.cu && run -0 cuninja ptx path k.cu && says .cuninja/)
    cp k.cu fresh
    (cd fresh && cuninja init)
    [ -f fresh/cuninja.json ]
    [ ! -e build ]
}

@test "clean removes the outputs, and keeps seen and unseen edits and the folder's options" {
    tag_program 'archs: ["80-real", "90-real"]'
    run -0 cuninja clean
    [ ! -e build ]
    log_tools
    build
    edit_ptx 77777777
    build
    edit_ptx 88888888 41424344 "$UNIT/k.compute_80.ptx"
    echo mine > build/notes.txt
    mv cuninja.json good.json
    echo '{' > cuninja.json
    mkdir below
    (cd below && cuninja clean)
    mv good.json cuninja.json
    [ "$(find build/app* -name 'k.*' -type f ! -name '*.base' -printf '%f\n' | sort | paste -sd ' ')" = 'k.compute_80.ptx k.compute_90.ptx' ]
    [ ! -e build/app ]
    [ -f build/notes.txt ]
    tools_ran
    plain_build
    tools_ran 'cicc cicc host ptxas ptxas'
    holds build/app 77777777
    holds build/app 88888888
    is_settled
}

unknown_to_git() { git status --porcelain --untracked-files=all | sed -n 's/^?? //p' | paste -sd ' '; }

@test "a build folder hides itself from git, and none of the user's files" {
    echo 'int main(void) { return 0; }' > main.c
    describe 'sources: ["main.c"], output: "bin/a b"'
    mkdir -p shared/bin ruled
    echo mine > shared/bin/tool
    echo '*.log' > ruled/.gitignore
    git init -q
    git add .
    build_fails -B failed -D nothing=1
    build
    build -B shared
    [ -x 'shared/bin/a b' ]
    [ "$(unknown_to_git)" = '' ]
    touch shared/bin/new shared/new
    jq '.targets.more = .targets.app | del(.targets.more.output)' cuninja.json > ../new.json
    cp ../new.json cuninja.json
    build -B shared
    [ "$(unknown_to_git)" = 'shared/bin/new shared/new' ]
    gen -B ruled
    [ "$(cat ruled/.gitignore)" = '*.log' ]
    git check-ignore ruled/.cuninja/folder.json
}

# on_terminal COMMAND...: 50 columns wide.
on_terminal() {
    TERM=xterm python3 -c 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))' \
        sh -c 'stty cols 50 rows 20; exec "$@"' sh "$@" < /dev/null
}

@test "a failed step shows the error and not the command, unless -v" {
    tag_program
    sed -i 's/41424344/undeclared/' k.cu
    build_fails
    says '"undeclared" is undefined'
    lacks ' step -B ' __CUDA_ARCH
    run -1 cuninja ptx path k.cu
    says '"undeclared" is undefined'
    lacks ' step -B '
    build_fails -v
    says '"undeclared" is undefined' ' step -B ' __CUDA_ARCH
    [ "$BACKEND" = ninja ] || return 0
    run -1 on_terminal cuninja build -j1
    says $'\r[0/' $'\e[K' $'\e[31mFAILED: ' '"undeclared" is undefined'
    lacks ' step -B ' $'\r\r\n'
    mv k.cu a_source_whose_name_is_too_long_for_fifty_columns.cu
    describe 'sources: ["*.cu"]'
    run -1 on_terminal cuninja build -j1
    says ...
}

# bats test_tags=once
@test "init finds include folders and toolkit libraries, and writes a debug and a release mode" {
    needs_library cublas
    mkdir -p src/kernels third/x/include/x compat unused
    printf '%s\n' '#include <runner.cuh>' '#include <time.h>' '#include <cuda.h>' 'int main() { return run() + !time(0); }' > main.cpp
    printf '%s\n' '#include "kernels/one.cuh"' 'int run();' > src/runner.cuh
    printf '%s\n' ' #  include <x/x.h>' > src/kernels/one.cuh
    printf '%s\n' '#include <cublas_v2.h>' > third/x/include/x/x.h
    printf '%s\n' '#include "runner.cuh"' '__global__ void k() {}' 'int run() { return cublasDestroy(0); }' > src/runner.cu
    echo '#error wrong' > compat/time.h
    echo '#include <nccl.h>' > unused/old.h
    cuninja init
    [ "$(jq -c '.defaults | [.includes, .libs]' cuninja.json)" = '[["src","third/x/include"],["cublas"]]' ]
    mv main.cpp main.cu
    sed -i s/main.cpp/main.cu/ cuninja.json
    build
    run -1 grep -q '^\.target.*debug' build/app.dir/src/runner.cu.dir/*.ptx
    build -B debug -D mode=debug app-ptx
    grep -q '^\.target.*debug' debug/app.dir/src/runner.cu.dir/*.ptx
}

# bats test_tags=once
@test "init marks tests, and leaves out environments, other projects and what it cannot link" {
    mkdir -p venv/lib vendor/m tests
    touch venv/pyvenv.cfg vendor/m/cuninja.json
    echo '#error foreign' | tee venv/lib/x.c > vendor/m/m.c
    echo 'PYBIND11_MODULE(m, module) {}' > binding.cpp
    echo '#include <gtest/gtest.h>' > tests/suite.cpp
    echo 'int main(void) { return 0; }' > tests/plain.c
    echo 'int main(void) { return 1; }' > main.c
    echo '#include "system.h"' > timer.c
    printf '%s\n' '#ifndef SYSTEM_H' '#define SYSTEM_H' '#include <windows.h>' '#endif' > system.h
    printf '%s\n' '#ifdef _WIN32' '#include <windows.h>' '#endif' > portable.c
    touch Makefile
    run -0 cuninja init
    says 'timer.c: it is for Windows' 'cuninja import -- make'
    lacks portable.c
    says 'left out binding.cpp' 'left out tests/suite.cpp' 'left out vendor/m'
    build
    run -0 cuninja test
    says '1 passed'
}
