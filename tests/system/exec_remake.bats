#!/usr/bin/env bats
# Under `cuninja exec`, the same command builds an edit in, or fails.
# bats file_tags=once
load helpers

project() {
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
    # shellcheck disable=SC2153
    export REAL_NVCC=$NVCC
    PATH=$PATH:$(dirname "$NVCC")
    set_cuda_home
    unset NVCC CUDACXX CUDA_PATH CUDA_ROOT
    lean_headers
    echo '__global__ void tag(int *out) { *out = 41424344; }' > k.cu
}

edit() { edit_ptx "${1:-77777777}" "${2:-41424344}" "$(cuninja ptx path k.cu)"; }

# takes_edit OUTPUT COMMAND...: and then has nothing more to do.
takes_edit() {
    cuninja exec -- "${@:2}"
    edit
    cuninja exec -- "${@:2}"
    holds "$1" 77777777
    touch ../built
    cuninja exec -- "${@:2}"
    [ ! "$1" -nt ../built ]
}

@test "CMake's custom commands take an edit under both generators, also if they rename nvcc's output" {
    needs cmake
    project
    local compile="$REAL_NVCC -arch=sm_90 -cubin $PWD/k.cu -o" generator command
    for generator in Ninja 'Unix Makefiles'; do
        for command in "$compile k.cubin" "$compile raw COMMAND mv raw k.cubin"; do
            printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p NONE)' \
                "add_custom_command(OUTPUT k.cubin COMMAND $command DEPENDS k.cu)" \
                'add_custom_target(code ALL DEPENDS k.cubin)' > CMakeLists.txt
            rm -rf build
            cmake -B build -G "$generator"
            takes_edit build/k.cubin cmake --build build
        done
    done
}

@test "FindCUDA, and a CMAKE_CUDA_COMPILER with a full path, take an edit" {
    needs cmake
    project
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p CXX)' 'find_package(CUDA REQUIRED)' \
        'cuda_add_library(k STATIC k.cu OPTIONS -arch=sm_90)' > CMakeLists.txt
    cmake -B build "-DCUDA_TOOLKIT_ROOT_DIR=$(dirname "$(dirname "$REAL_NVCC")")"
    takes_edit build/libk.a cmake --build build
    rm -r build
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p CUDA)' 'add_library(k STATIC k.cu)' > CMakeLists.txt
    cmake -B build -G Ninja "-DCMAKE_CUDA_COMPILER=$REAL_NVCC" -DCMAKE_CUDA_ARCHITECTURES=90-real
    takes_edit build/libk.a cmake --build build

    # Without `cuninja exec`, the depfile alone must bring the first pin.
    cuninja ptx pin k.cu
    mv ptx ../pulled
    rm -r build/.cuninja
    cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=cuninja-nvcc
    cmake --build build --clean-first
    holds build/libk.a 41424344
    mkdir -p ptx
    cp -r ../pulled/. ptx
    cmake --build build
    holds build/libk.a 77777777
}

@test "a custom target of Meson takes an edit" {
    needs meson
    project
    printf '%s\n' "project('p')" "custom_target(input: 'k.cu', output: 'k.cubin', build_by_default: true," \
        "command: [find_program('nvcc'), '-arch=sm_90', '-cubin', '@INPUT@', '-o', '@OUTPUT@'])" > meson.build
    meson setup build
    takes_edit build/k.cubin ninja -C build
}

@test "setuptools, which compares only the extension with its sources, takes an edit" {
    python3 -c 'import setuptools' 2> /dev/null || skip "no setuptools"
    project
    cat > setup.py << 'EOF'
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class WithNvcc(build_ext):
    def build_extensions(self):
        self.compiler.src_extensions.append(".cu")
        nvcc = ["nvcc", "-arch=sm_90", "-Xcompiler", "-fPIC", "-c"]
        self.compiler._compile = lambda output, source, *rest: self.spawn(nvcc + [source, "-o", output])
        super().build_extensions()

setup(name="k", ext_modules=[Extension("k", ["k.cu"])], cmdclass={"build_ext": WithNvcc})
EOF
    touch -d '1 hour ago' k.cu
    local before
    before=$(stat -c '%y %z' k.cu)
    takes_edit "k$(python3 -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')" \
        python3 setup.py -q build_ext --inplace
    [ "$(stat -c '%y %z' k.cu)" = "$before" ]
}

@test "Make takes an edit with :: rules, its own .EXTRA_PREREQS, a full path, and a recipe that strips" {
    project
    echo '#include "version.h"' >> k.cu
    touch version.in tool
    local compile='-arch=sm_90 -c k.cu' rules
    while read -r rules; do
        printf '%b\n' "$rules" 'version.h:: version.in; cp $< $@' > Makefile
        rm -rf k.o .cuninja
        takes_edit k.o make k.o
    done << EOF
k.o:: k.cu version.h; $REAL_NVCC $compile && strip -g k.o
k.o: .EXTRA_PREREQS = tool\nk.o: k.cu; nvcc $compile
.EXTRA_PREREQS = tool\nk.o: k.cu; nvcc $compile
EOF
    cuninja exec -- make -q k.o
    touch -d '1 minute' tool
    run -1 cuninja exec -- make -q k.o
}

@test "ccache in front of nvcc's full path does not answer with plain nvcc's object" {
    needs ccache
    project
    export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime,time_macros
    echo "k.o: k.cu; ccache $REAL_NVCC -arch=sm_90 -c k.cu -o k.o" > Makefile
    make
    rm k.o
    takes_edit k.o make
}

@test "a build that will not compile again fails, whatever its words, and keeps its files" {
    project
    script build.sh '[ -e k.o ] || nvcc -arch=sm_90 -c k.cu'
    cuninja exec -- ./build.sh clean -n -q
    edit
    cp -p k.o ../before
    run -1 cuninja exec -- ./build.sh clean -n -q
    says 'k.o lacks the hand edit of k.cu' 'rm k.o'
    cmp k.o ../before
    [ "$(stat -c %y k.o)" = "$(stat -c %y ../before)" ]
    rm k.o
    cuninja exec -- ./build.sh clean -n -q
    holds k.o 77777777

    script build.sh '[ -e k.a ] || { nvcc -arch=sm_90 -c k.cu && ar rc k.a k.o && rm k.o; }'
    cuninja exec -- ./build.sh
    edit 55555555 77777777
    run -1 cuninja exec -- ./build.sh
    says 'what was made of k.o lacks the hand edit'

    script build.sh 'unset LD_PRELOAD; "$REAL_NVCC" -arch=sm_90 -c k.cu'
    run -1 cuninja exec -- ./build.sh
    says 'k.o did not come from the nvcc wrapper'
}

@test "a command that does not ask for an output leaves it alone, and a person's output is not overwritten" {
    project
    printf '%s\n' 'k.o: k.cu; nvcc -arch=sm_90 -c k.cu' 'docs: ;' 'clean: ; rm k.o' > Makefile
    cuninja exec -- make
    edit
    cp -p k.o ../before
    run -0 cuninja exec -- make docs
    says 'did not build k.o'
    [ "$(stat -c %y k.o)" = "$(stat -c %y ../before)" ]
    run -0 cuninja exec -- make clean
    lacks 'did not build'
    rm -r .cuninja

    script build.sh '[ k.ptx -nt k.cu ] || { nvcc -arch=sm_90 -ptx k.cu && echo "// stamp" >> k.ptx; }'
    cuninja exec -- ./build.sh
    edit
    cuninja exec -- ./build.sh
    grep -q 77777777 k.ptx
    echo '// mine' >> k.ptx
    edit 55555555 77777777
    run -1 cuninja exec -- ./build.sh
    grep -q mine k.ptx
}

# Links without the runtime, which is slow to link.
LINK='g++ -shared -o $@'
COMPILE='nvcc -arch=sm_90 -Xcompiler -fPIC -c k.cu -o k.o'
WHOLE='-Wl,--whole-archive libk.a -Wl,--no-whole-archive'

@test "a program whose rule does not name its archive is linked again, whichever command compiled the edit" {
    project
    touch other
    local link
    for link in "$LINK $WHOLE" "$LINK.new $WHOLE && mv \$@.new \$@"; do
        printf '%s\n' "k.so: other | libk.a; $link" 'libk.a: k.o; ar rc $@ $^' "k.o: k.cu; $COMPILE" > Makefile
        rm -rf .cuninja k.o
        cuninja exec -- make -B
        edit
        run -0 cuninja exec -- make k.o
        says 'did not link k.so'
        cuninja exec -- make
        holds k.so 77777777
        cuninja exec -- make -q
    done
    cuninja ptx reset k.cu
    cuninja exec -- make libk.a
    cuninja exec -- make
    holds k.so 41424344

    # Neither a change of the source alone, nor a copy that the build never linked, is a missing edit.
    sed -i s/41424344/41424345/ k.cu
    run -0 cuninja exec -- make k.o
    lacks 'did not'
    edit 77777777 41424345
    cuninja exec -- make
    cp k.so kept.so
    sed -i 's/^k.so: other/k.so:/' Makefile
    edit 55555555 77777777
    run -1 cuninja exec -- make
    says 'k.so lacks the latest PTX of k.cu' 'rm k.so'
    lacks kept.so
}

@test "a program that is linked again is a whole second newer, for tools that copy by dates" {
    project
    printf '%s\n' "k.so: k.o; $LINK \$^" "k.o: k.cu; $COMPILE" > Makefile
    cuninja exec -- make
    edit
    touch k.so && touch -r k.so ../linked
    cuninja exec -- sh -c 'touch ../started; make'
    holds k.so 77777777
    (($(date -r ../started +%s%N) - $(date -r ../linked +%s%N) >= 1000000000))
}

@test "behind a stamp, each command that wants the program fails and names the stamp" {
    project
    touch install
    printf '%s\n' 'libk.a: k.o; ar rc $@ $^' "k.o: k.cu; $COMPILE" > sub.mk
    printf '%s\n' '.PHONY: install' 'install: ; $(MAKE) k.so' "k.so: stamp; $LINK $WHOLE" \
        'stamp: k.cu; $(MAKE) -f sub.mk && touch $@' 'docs: ;' > Makefile
    cuninja exec -- make
    edit
    run -1 cuninja exec -- make
    says '`rm stamp`'
    run -1 cuninja exec -- make -j2 k.so
    says 'k.so lacks the hand edit of k.cu' '`rm stamp`'
    cuninja exec -- make docs
    cuninja exec -- make -f sub.mk k.o
    run -1 cuninja exec -- make
    says 'k.so lacks the latest PTX' '`rm stamp`'
    rm stamp
    cuninja exec -- make
    holds k.so 77777777

    edit 55555555 77777777
    cuninja exec -- make -f sub.mk
    cuninja exec -- make
    holds k.so 55555555

    # With no program to tell by, any command may have wanted the archive.
    rm -r .cuninja stamp k.o k.so
    cuninja exec -- make stamp
    edit
    run -1 cuninja exec -- make -j2 stamp
    says '`rm stamp`'
}

@test "an edit of an output whose name changes with each build fails, and its pin arrives" {
    project
    echo 'k.bin: k.cu; d=$$(mktemp -d ./tmpXXXX) && nvcc -arch=sm_90 -cubin k.cu -o $$d/k && mv $$d/k $@' > Makefile
    cuninja exec -- make
    edit
    run -1 cuninja exec -- make
    says 'the hand edit of k.cu is for the output tmp'
    eval "${output##*any name: }"
    cuninja exec -- make
    holds k.bin 77777777
    run -0 cuninja exec -- make -q
    lacks 'did not build'
}

@test "a fatbin, a cubin or PTX that plain nvcc has made again gets its edit back" {
    project
    local kind
    for kind in fatbin cubin ptx; do
        echo "out: k.cu; nvcc -arch=sm_90 -$kind k.cu -o out" > Makefile
        rm -rf .cuninja out
        cuninja exec -- make
        edit
        cuninja exec -- make
        cp out ../edited
        make -B
        run -1 cmp -s out ../edited
        cuninja exec -- make
        cmp out ../edited
    done
}

@test "what plain nvcc has made fails --check, and is made again with its pin" {
    project
    echo 'int main() {}' >> k.cu
    printf '%s\n' 'app: k.cu; nvcc -arch=sm_90 -rdc=true k.cu -o app && strip app' 'clean: ; rm app' > Makefile
    cuninja exec -- make
    edit
    cuninja ptx pin k.cu
    cuninja exec -- make
    cuninja ptx status --check
    make -B
    run -1 cuninja ptx status --check
    says 'app lacks it'
    cuninja exec -- make
    holds app 77777777

    make -B
    rm -r .cuninja
    CUNINJA_PINS=false cuninja exec -- make -q
    run -1 cuninja exec -- test -e app
    says 'app lacks the pins of k.cu' 'rm app'
    cuninja exec -- make
    holds app 77777777
    rm -r .cuninja
    cuninja exec -- make clean
}

@test "the first pin arrives through the depfile that Make reads, with no folder made for it" {
    project
    printf '%s\n' 'k.o: k.cu; cuninja-nvcc -arch=sm_90 -MMD -c $^ -o $@' '-include k.d' > Makefile
    make
    edit
    cuninja ptx pin k.cu
    mv ptx ../pulled
    rm -r .cuninja k.o k.d
    make
    make -q
    [ ! -e ptx ]
    cp -r ../pulled ptx
    make
    holds k.o 77777777
    make -q
}

@test "without exec, a later folder of a recursive Make sees that a template of its own is pinned elsewhere" {
    project
    mkdir one two
    echo 'template <class T> __global__ void tag(T *out) { *out = 41424344; }' > tag.cuh
    local name
    for name in one two; do
        printf '%s\n' '#include "../tag.cuh"' "void *$name() { return (void *)tag<int>; }" > $name/k.cu
        echo 'k.o: k.cu; cuninja-nvcc -arch=sm_90 -c k.cu' > $name/Makefile
    done
    echo 'all: ; $(MAKE) -C one && $(MAKE) -C two' > Makefile
    make -C one
    (cd one && edit && cuninja ptx pin k.cu && rm -r k.o .cuninja)
    run -2 make
    says 'if no program links both'
    [ ! -e two/k.o ]
}

@test "a program with AddressSanitizer starts, and a user's LD_PRELOAD stays" {
    project
    echo 'int main(void) { return 0; }' > main.c
    cuninja exec -- gcc -fsanitize=address main.c -o main
    cuninja exec -- ./main
    LD_PRELOAD=libm.so.6 ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 \
        run -0 cuninja exec -- cuninja exec -- printenv LD_PRELOAD
    [[ $output =~ ^libm.so.6:[^:]*$ ]]
}

@test "as a launcher, the nvcc wrapper gives clang's call to clang, unless that would drop a pin" {
    needs clang++
    project
    echo '__attribute__((global)) void tag(int *out) { *out = 41424344; }' > k.cu
    local clang=(clang++ -x cuda -nocudainc -nocudalib --cuda-gpu-arch=sm_80 --cuda-device-only -S k.cu -o)
    "${clang[@]}" theirs
    cuninja-nvcc "${clang[@]}" ours
    cmp ours theirs
    cuninja-nvcc -arch=sm_80 -c k.cu
    edit
    cuninja ptx pin k.cu
    run -1 cuninja-nvcc "${clang[@]}" ours
    says 'clang++ would compile k.cu without the pin'
}
