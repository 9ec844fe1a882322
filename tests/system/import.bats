#!/usr/bin/env bats
# bats file_tags=once
load helpers

# announcer NAME: a source that nothing refers to, and that prints its name if it is linked.
announcer() {
    echo "int puts(const char *); __attribute__((constructor)) static void start(void) { puts(\"$1\"); }" > "$1.c"
}

# same_program NAME OUTPUT: the imported build and the description both make a program that prints these words.
same_program() {
    [ "$(LD_LIBRARY_PATH=. "./$1" | sort | xargs)" = "$2" ] && [ "$("build/$1" | sort | xargs)" = "$2" ]
}

@test "import keeps each library under the flags that enclosed it" {
    for name in own idle vendor listed loaded unused; do announcer $name; done
    echo 'const char *kind = KIND;' > kind.c
    echo 'int puts(const char *); extern const char *kind; int main(void) { puts(kind); }' > main.c
    gcc -c vendor.c listed.c kind.c '-DKIND="static"'
    gcc -shared -fPIC kind.c '-DKIND="shared"' -o libkind.so
    for name in vendor listed kind; do ar rcs lib$name.a $name.o; done
    cat > build.sh << 'EOF'
gcc -c own.c idle.c main.c
ar rcs libown.a own.o
ar rcs libidle.a idle.o
gcc -shared -fPIC loaded.c -o libloaded.so
gcc -shared -fPIC unused.c -o libunused.so
gcc main.o -L. -Wl,--start-group -Wl,--whole-archive -lown libvendor.a -Xlinker --no-whole-archive libidle.a \
    -Wl,--whole-archive,liblisted.a,--no-whole-archive -Wl,-Bstatic -lkind -Wl,-Bdynamic -Wl,--end-group \
    -Wl,--as-needed -Wl,--push-state,--no-as-needed -lloaded -Wl,--pop-state -Wl,-z -Wl,now -Wl,-z -Wl,relro -o app
gcc main.o -L. -Wl,--no-as-needed -lkind -Wl,--as-needed -lunused -o lean
EOF
    run -0 cuninja import -- sh -e build.sh
    lacks 'not carried over'
    run -1 grep start-group cuninja.json
    build
    same_program app 'listed loaded own static vendor'
    same_program lean shared
}

@test "import keeps the order of -U and -D, and of flags that undo each other" {
    lean_headers
    cat > k.cu << 'EOF'
#if AGAIN != 2 || defined GONE || __linux != 7
#error wrong macros
#endif
EOF
    cp k.cu host.cpp
    echo '_Static_assert((char)-1 > 0, "");' | tee a.c > b.c
    cat k.cu >> a.c
    cat > build.sh << 'EOF'
macros='-DAGAIN=1 -UAGAIN -DAGAIN=2 -DGONE -U GONE -U__linux -D__linux=7'
"$NVCC" -arch=sm_90 -c k.cu host.cpp $macros -Xcompiler -Werror,-DGONE,-UAGAIN
gcc -c a.c -Werror $macros -fsigned-char -funsigned-char
gcc -c b.c -funsigned-char
EOF
    cuninja import -- sh -e build.sh
    build
}

@test "import carries over the variables that a build exports, or lists them" {
    lean_headers
    mkdir any c cxx lib tools
    echo '#define ANY 1' > any/any.h
    echo '#define OWN 2' > c/own.h
    echo '#define OWN 3' > cxx/own.h
    printf '#include <any.h>\n#include <own.h>\n' | tee k.cu > main.c
    echo '__global__ void k(int *p) { *p = FIRST + LAST + ANY + OWN; }' >> k.cu
    echo 'extern int base; int main(void) { return base + ANY + OWN - 3; }' >> main.c
    echo 'int base;' | gcc -x c -c - -o base.o
    ar rcs lib/libbase.a base.o
    ln -s "$(command -v gcc)" tools/gcc
    cat > Makefile << 'EOF'
export NVCC_PREPEND_FLAGS += -DFIRST=41424000
export NVCC_APPEND_FLAGS = -arch=sm_90 -DLAST=340
export CPATH = any
export C_INCLUDE_PATH = c
export CPLUS_INCLUDE_PATH = cxx
export LIBRARY_PATH = lib
export SOURCE_DATE_EPOCH = 5
all:
	$(NVCC) -cubin k.cu
	PATH=$(CURDIR)/tools:$$PATH gcc main.c -lbase -o app
EOF
    LIBRARY_PATH=/elsewhere run -0 cuninja import -- make
    says 'overrides the LIBRARY_PATH' 'SOURCE_DATE_EPOCH=5, which the build exports' "on which gcc is $PWD/tools/gcc" \
        "NVCC_PREPEND_FLAGS=$NVCC_PREPEND_FLAGS from your environment"
    lacks 'over: NVCC_APPEND_FLAGS' 'over: CPATH'
    run -1 grep lean cuninja.json
    [ "$(jq -c .defaults.archs cuninja.json)" = '["90"]' ]
    build
    holds build/k.cubin 41424344
    build/app
}

@test "import lists the headers and libraries that a build generates" {
    mkdir include seed
    printf '#include <old.h>\n#include "linked.h"\nint main(void) {}\n' > main.c
    printf '#define NAME "computed.h"\n#include NAME\n' > other.c
    echo '#include "deep/table.inc"' > include/old.h
    touch seed/{linked.h,forced.h}
    ar rcs seed/libcopied.a
    cat > build.sh << 'EOF'
: > include/unused.h
mkdir -p gen/deep more sub
touch gen/deep/table.inc more/computed.h
cp -p seed/forced.h gen
cp seed/libcopied.a .
ln -s seed/linked.h .
cp other.c sub/made.c
gcc -c -Imore sub/made.c
cd sub
gcc -I../include -isystem ../gen -include forced.h ../main.c ../made.o ../libcopied.a -o app
EOF
    run -0 cuninja import -- sh -e build.sh
    [ "$(sed -n 's/.*the build generates \(.*\);.*/\1/p' <<< "$output" | LC_ALL=C sort | xargs)" = \
        'gen/deep/table.inc gen/forced.h libcopied.a linked.h more/computed.h sub/made.c' ]
}

@test "import of a CMake build leaves out its probes, keeps sonames, and loads the new libraries" {
    needs cmake
    mkdir lib
    printf '%s\n' '#include "config.h"' 'int f(void) { return ANSWER; }' > lib/f.c
    echo '#define ANSWER 3' > config.h.in
    echo 'int f(void); int main(void) { return f(); }' > main.c
    cat > CMakeLists.txt << 'EOF'
cmake_minimum_required(VERSION 3.18)
project(p C)
configure_file(config.h.in config.h)
include_directories(${CMAKE_BINARY_DIR})
add_library(f SHARED lib/f.c)
set_target_properties(f PROPERTIES VERSION 1.2.3 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY lib BUILD_RPATH /opt/kept)
add_executable(app main.c)
target_link_libraries(app f)
install(TARGETS app)
EOF
    run -0 cuninja import -- sh -c 'cmake -B old && cmake --build old'
    [ "$(grep -c 'not carried over' <<< "$output")" = 1 ]
    mv cuninja.json first.json
    run -0 cuninja import -- cmake --build old --clean-first
    says 'old/config.h; the description needs it from the old build folder'
    cmp cuninja.json first.json
    [ "$(jq -c '[.version, (.targets | keys), .targets.f.soversion, .targets[].link_flags]' cuninja.json)" = '["1.2.3",["app","f"],"1",["-Wl,-rpath,/opt/kept"],null]' ]
    sed -i 's/ANSWER/ANSWER + 1/' lib/f.c
    build
    run -4 build/app
    [ "$(readlink build/libf.so.1)" = libf.so.1.2.3 ]
}
