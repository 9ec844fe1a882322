#!/usr/bin/env bats
# bats file_tags=once
# What a build can see of an object, and of the files beside it, is as with nvcc.
load helpers

small_source() {
    lean_headers
    echo 'namespace { __global__ void k(int *p) { *p = 41424344; } } void go() { k<<<1, 1>>>(0); }' > k.cu
}

# A library of k.cu and an embedded file; MEMBERS add to its target.
describe_with_data() {
    echo data > data.txt
    describe "type: \"static\", embed: {blob: \"data\"}, $1"
    jq '.targets.data = {type: "command", run: ["cp", "data.txt", "${build}/blob"], outputs: ["${build}/blob"]}' cuninja.json > next
    mv next cuninja.json
}

features() { readelf -n "$1" | grep -o 'feature: .*'; }

# The x86 toolkit's headers serve for a compile.
needs_cross_compiler() {
    [ "$(uname -m)" = x86_64 ] || skip "not on x86"
    needs aarch64-linux-gnu-g++
    CPATH=$(real_nvcc --dryrun -c k.cu 2>&1 | sed -n 's/^#$ INCLUDES="-I\([^"]*\)".*/\1/p')
    export CPATH
}

@test "an object has the host compiler's branch protection, and no more" {
    [ "$(uname -m)" = x86_64 ] || skip "not on x86"
    small_source
    cuninja-nvcc -Xcompiler -fcf-protection=full -c k.cu
    [ "$(features k.o)" = 'feature: IBT, SHSTK' ]
    cuninja-nvcc -Xcompiler -fcf-protection=return -c k.cu
    [ "$(features k.o)" = 'feature: SHSTK' ]
    describe_with_data 'host_flags: ["-fcf-protection=full"]'
    build
    ld -r --whole-archive build/libapp.a -o all.o
    nm all.o | grep -q blob_size
    [ "$(features all.o)" = 'feature: IBT, SHSTK' ]
}

@test "a cross build makes objects for aarch64, with their branch protection" {
    small_source
    needs_cross_compiler
    cuninja-nvcc -ccbin aarch64-linux-gnu-g++ -Xcompiler -mbranch-protection=standard -dc k.cu
    [[ $(features k.o) == 'feature: BTI, PAC'* ]]
    readelf -S k.o | grep -q __nv_relfatbin
    describe_with_data 'host_flags: ["-mbranch-protection=bti"]'
    build -D tools.cxx=aarch64-linux-gnu-g++
    aarch64-linux-gnu-ld -r --whole-archive build/libapp.a -o all.o
    holds all.o 41424344
    [ "$(features all.o)" = 'feature: BTI' ]
}

@test "clang's --target chooses the assembler and the linker too" {
    small_source
    needs_cross_compiler
    needs clang++
    describe_with_data 'host_flags: ["--target=aarch64-linux-gnu", "-mbranch-protection=bti"], nvcc_flags: ["-allow-unsupported-compiler"]'
    build -D tools.cxx=clang++
    aarch64-linux-gnu-ld -r --whole-archive build/libapp.a -o all.o
    holds all.o 41424344
    [ "$(features all.o)" = 'feature: BTI' ]
}

@test "in a program of several objects, each wrapper points at its own fatbin" {
    small_source
    echo '__global__ void other() {} int main() {}' > main.cu
    cuninja-nvcc -c k.cu main.cu
    CXX=g++ real_nvcc -Xcompiler -no-pie k.o main.o -o app
    objcopy -O binary -j .nvFatBinSegment app wrappers
    local address
    for address in $(od -An -v -w24 -tx8 wrappers | awk '{ print $2 }' | sort -u); do
        objdump -s "--start-address=0x$address" "--stop-address=$((0x$address + 4))" -j .nv_fatbin app
    done > starts
    # The device link adds the third.
    [ "$(grep -c ' 50ed55ba ' starts)" = 3 ]
}

files_made() { find . -name .cuninja -prune -o -type f -print | sort; }

# same_files_as_nvcc ARGUMENT...: leaves nvcc's in ../theirs.
same_files_as_nvcc() {
    rm -rf out ../theirs
    mkdir out
    real_nvcc "$@"
    files_made > ../expected
    mv out ../theirs
    mkdir out
    cuninja-nvcc -ccbin "${CXX:-g++}" "$@"
    same_text ../expected <(files_made)
}

@test "coverage notes, split DWARF, stack usage and dumps lie beside the object, also when nothing has changed" {
    small_source
    echo 'int main() {}' >> k.cu
    local flags=(-g -Xcompiler '--coverage,-gsplit-dwarf,-fstack-usage,-fdump-tree-original' -c k.cu -o out/z.o)
    [[ ${CXX:-} != *clang* ]] || flags[2]=${flags[2]%,*}
    same_files_as_nvcc "${flags[@]}"
    same_text <(strings ../theirs/z.o | grep -E '\.(gcda|dwo)$' | sort -u) <(strings out/z.o | grep -E '\.(gcda|dwo)$' | sort -u)
    same_text <(grep -oE ':(void go\(\)|_Z2gov).*' ../theirs/z.su) <(grep -oE ':(void go\(\)|_Z2gov).*' out/z.su)
    rm out/*
    cuninja-nvcc -ccbin "${CXX:-g++}" "${flags[@]}"
    same_text ../expected <(files_made)
    real_nvcc -Xcompiler --coverage out/z.o -o app
    ./app
    [ -s out/z.gcda ]
}

@test "a PTX edit runs the host compiler only if a side file is gone, and Make does not miss one that it moves" {
    small_source
    printf '%s\n' 'k.o: k.cu; cuninja-nvcc -Xcompiler -fstack-usage -c k.cu' '-include .cuninja/deps.mk' > Makefile
    make
    echo untouched > k.su
    edit_ptx 66666666 41424344 "$(cuninja ptx path k.cu)"
    make
    holds k.o 66666666
    grep -q untouched k.su
    mv k.su moved
    make -q
    edit_ptx 77777777 66666666 "$(cuninja ptx path k.cu)"
    make
    holds k.o 77777777
    grep -q go k.su
}

@test "a depfile that is asked of the host compiler is written, by any route" {
    small_source
    mkdir system
    echo '#define N 1' > system/n.h
    echo '#include <n.h>' >> k.cu
    # clang lacks the last route.
    local route CXX=g++
    for route in -MMD -MD,-MF,out/named,-MT,other '-Wp\,-MMD\,out/named' -Xpreprocessor,-MD,-Xpreprocessor,out/named; do
        same_files_as_nvcc -isystem system -Xcompiler "$route" -c k.cu -o out/z.o
        rm {out,../theirs}/z.o
        # Their prerequisites are generated files.
        same_text <(grep -ho '^[^ :]*:' ../theirs/* | sed 's/.*tmpxft.*/k.o:/') <(grep -ho '^[^ :]*:' out/*)
    done
    same_files_as_nvcc -isystem system -Xcompiler -MD,-MF,out/named -ptx k.cu -o out/z.ptx
    same_text ../theirs/named out/named
    DEPENDENCIES_OUTPUT=by-variable cuninja-nvcc -ccbin g++ -isystem system -ptx k.cu
    grep -q '^k.o: k.cu' by-variable
    # -MMD must not keep the system's headers from cuninja's own records.
    cuninja-nvcc -isystem system -Xcompiler -MMD -MD -MF out/nvccs -c k.cu
    grep -q system/n.h out/nvccs
}

@test "a host object that a kill leaves in the place of the output does not link" {
    small_source
    echo 'int main() {}' >> k.cu
    script ../bin/dying-c++ 'g++ "$@" || exit; case " $* " in *" -o k.o "*) kill -9 $PPID;; esac'
    run -1 cuninja-nvcc -ccbin dying-c++ -Xcompiler -fstack-usage -c k.cu
    run -1 real_nvcc k.o
    says __cuninja_fatbin
}

# The rules that deps.mk includes are the subject of another test.
sought_names() {
    find "$@" -regextype posix-extended -regex '.*\.(o|d|a|c|cc|cpp|cu|cuh|h|inc|s|S|i|ii|mk)' ! -name deps.mk ! -path '*/deps/*'
}

@test "no name under .cuninja is one that a Makefile's find takes, even while a tool runs" {
    small_source
    mkdir llama.cpp obj.d
    echo 'void go(); int main() { go(); }' > llama.cpp/main.cu
    script ../bin/seeing-c++ 'g++ "$@" && find .cuninja >> "$TOOL_LOG"'
    cuninja-nvcc -ccbin seeing-c++ -rdc=true k.cu llama.cpp/main.cu -Xcompiler -MMD -o obj.d/app
    obj.d/app
    grep -q 'main\.cudafe$' "$TOOL_LOG"
    run -1 grep -E '\.(o|d|c|cpp|cu|inc|ii)$' "$TOOL_LOG"
    [ -z "$(sought_names .cuninja)" ]
    cuninja-nvcc -lib k.cu -o libk.a
    [ "$(ar t libk.a)" = k.o ]
    describe 'type: "static"'
    BACKEND='make' build
    [ -z "$(sought_names build/.cuninja)" ]
}

# repository FOLDER: with the working folder's k.cu.
repository() {
    git init -q "$1"
    cp k.cu "$1"
    git -C "$1" add k.cu
    git -C "$1" -c user.name=t -c user.email=t@example.org commit -qm k
}

# compile_in FOLDER ARGUMENT...
compile_in() { (cd "$1" && shift && cuninja-nvcc "$@"); }

@test "clones and worktrees give the same object, and so do any two folders where nvcc's has no module id" {
    small_source
    repository first
    git clone -q first second
    git -C second worktree add -q ../third
    local folder
    for folder in first second third; do
        compile_in $folder -dc "$PWD/$folder/k.cu" "-I$PWD/$folder" -o "$PWD/$folder/k.o"
    done
    cmp first/k.o second/k.o
    cmp first/k.o third/k.o
    for folder in a b; do
        mkdir $folder
        echo '__global__ void k() {}' > $folder/k.cu
        compile_in $folder -c k.cu
    done
    cmp a/k.o b/k.o
}

@test "objects link together that differ only in their defines, include folders, working folder or project" {
    lean_headers
    echo 'namespace { __global__ void k() {} } void NAME() { k<<<1, 1>>>(); }' > k.cu
    repository one
    repository two
    mkdir one/{a,b}
    local name
    for name in a b; do
        echo "#define NAME included_$name" > one/$name/name.h
        compile_in one -dc -DNAME=defined_$name k.cu && mv one/k.o defined_$name.o
        compile_in one -dc -I$name -include name.h k.cu && mv one/k.o included_$name.o
        echo "#define NAME folder_$name" > one/$name/name.h
        compile_in one/$name -dc -include name.h ../k.cu && mv one/$name/k.o folder_$name.o
    done
    for name in one two; do
        sed -i s/NAME/$name/ $name/k.cu
        compile_in $name -dc k.cu && mv $name/k.o $name.o
    done
    echo 'int main() {}' > main.cpp
    real_nvcc main.cpp {defined,included,folder}_{a,b}.o one.o two.o -o app
}

@test "an edit of the source keeps the module id, and a PTX edit follows one that a define changes" {
    small_source
    cuninja-nvcc -c k.cu
    local name
    name=$(nm -gj k.o | grep '^_ZN.*GLOBAL')
    edit_ptx 66666666 41424344 "$(cuninja ptx path k.cu)"
    sed -i '1i void before() {}' k.cu
    cuninja-nvcc -c k.cu
    [ "$(nm -gj k.o | grep '^_ZN.*GLOBAL')" = "$name" ]
    cuninja-nvcc -DOTHER -c k.cu
    [ "$(nm -gj k.o | grep '^_ZN.*GLOBAL')" != "$name" ]
    holds k.o 66666666
}
