#!/usr/bin/env bats
# bats file_tags=once
# The nvcc wrapper reads a command line as nvcc does.
load helpers

# A source with an edit in its k.o.
edited_object() {
    tag_program
    rm cuninja.json
    cuninja-nvcc -c k.cu
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
}

@test "an input under CUNINJA_DIR is kept, and the editable PTX there is not an input" {
    tag_program
    export CUNINJA_DIR=build
    mkdir build
    echo 'int f;' > f.c
    gcc -c f.c -o build/f.o
    cp k.cu build/generated.cu
    cuninja-nvcc -c k.cu
    cuninja-nvcc -lib k.o build/f.o build/generated.cu build/k.o.dir/k.cu.dir/*.ptx -o libx.a
    [ "$(ar t libx.a | sort | paste -sd ' ')" = 'f.o generated.o k.o' ]
}

@test "no shell reads NVCC_APPEND_FLAGS, for the nvcc wrapper or for a description" {
    tag_program 'type: "ptx"'
    echo '__device__ int letter = C, size = sizeof(S);' > k.cu
    export NVCC_APPEND_FLAGS="-DC='1' -DS=\"12  567\""
    cuninja-nvcc -ptx k.cu
    build
    local file
    for file in k.ptx "$PTX"; do
        grep -q 'letter = 49;' "$file"
        grep -q 'size = 8;' "$file"
    done
    NVCC_APPEND_FLAGS='-DC=1 -DS=\"a\"' run ! cuninja-nvcc -ptx k.cu
    says Stray
    NVCC_APPEND_FLAGS='-o other.ptx' run -1 gen
    says '"-o" cannot stand in NVCC_APPEND_FLAGS'
}

@test "flags in nvcc's variables count like any other" {
    edited_object
    NVCC_APPEND_FLAGS='-c -MMD' cuninja-nvcc k.cu
    holds k.o 77777777
    grep -q '\.ptx' k.d
    NVCC_APPEND_FLAGS=--keep run -1 cuninja-nvcc -c k.cu
    says 'would leave out the PTX edit'

    NVCC_PREPEND_FLAGS="$NVCC_PREPEND_FLAGS -o first.o" NVCC_APPEND_FLAGS='-rdc=true -o last.o' cuninja-nvcc -c k.cu
    [ ! -e first.o ]
    readelf -SW last.o | grep -q __nv_relfatbin
    cuninja ptx path --target last.o k.cu
    NVCC_APPEND_FLAGS=k.cu cuninja-nvcc -lib -o libk.a
    [ "$(ar t libk.a)" = k.o ]
}

@test "what nvcc refuses is refused, in nvcc's words" {
    tag_program
    local flags
    for flags in -rdc=1 '-rdc=TRUE -rdc=true' '-dc -rdc=false' '-dc -dw' '-t many' '-t -1' '-x cuda -x cu' -cudart=dynamic \
        '-MF k.d' '-odir missing'; do
        # shellcheck disable=SC2086
        run ! "$NVCC" $flags -c k.cu
        local theirs="$status ${lines[-1]}"
        # shellcheck disable=SC2086
        run ! cuninja-nvcc $flags -c k.cu
        [ "$status ${lines[-1]}" = "$theirs" ]
    done
}

@test "an option of a later nvcc goes to that nvcc, even among forwarded ones, and never drops an edit" {
    tag_program
    # Its plans do not show the new mode.
    script ../bin/later-nvcc 'case " $* " in
*" --dryrun "*) for word; do shift; [ "$word" = --new-mode ] || set -- "$@" "$word"; done;;
*" --new-mode "*) echo "$*" > made; exit;;
esac
exec "$NVCC" "$@"'
    cuninja-nvcc later-nvcc --new-mode k.cu
    grep -q -- '--new-mode k.cu$' made
    cuninja-nvcc later-nvcc -forward-unknown-to-host-compiler --new-mode -c k.cu
    grep -q -- '--new-mode -c k.cu$' made
    [ ! -e k.o ]

    edited_object
    run -1 cuninja-nvcc later-nvcc --new-mode -c k.cu
    says 'would leave out the PTX edit' 'does not know the option --new-mode'
}

@test "the hidden and forwarded options of real builds are split" {
    edited_object
    cuninja-nvcc -forward-unknown-to-host-compiler -fPIC -pthread -Wall -Wl,-z,now '-fdebug-prefix-map="/a b"=.' -O2 -UX -m64 \
        -Xcudafe --diag_suppress=177 -Xcicc=-O3 --expt-relaxed-constexpr -Xfatbin=-compress=false -c k.cu
    holds k.o 77777777
}

# bats test_tags=toolkits
@test "every option in nvcc's help is known" {
    # A later nvcc may have more, and calls with those go to it.
    [ "$("$NVCC" --version | sed -n 's/.*release \([0-9]*\)\.\([0-9]\).*/\1\2/p')" -le 132 ] || skip "nvcc is newer than the table"
    local names name
    names=$("$NVCC" --help | grep '^--' | grep -oE '(^|\()--?[A-Za-z][A-Za-z0-9_-]*' | tr -d '(')
    [ "$(wc -l <<< "$names")" -gt 200 ]
    for name in $names; do
        grep -qE -- "[\" ]${name}[\" ]" "$ROOT/gen/model/toolchain/nvcc_args.c" || die "the table lacks $name"
    done
}

# depfiles PROGRAM ARGUMENT...: the name, the target and the project's files in each depfile that the call writes.
depfiles() {
    find . -name .cuninja -prune -o -name '*.d' -exec rm {} +
    "$@" || return
    local file
    find . -name .cuninja -prune -o -name '*.d' -print | sort | while read -r file; do
        echo "$file"
        sed 's/ \\$//; s/^ *//' "$file" | grep -E ' : |own_' | sort
    done
}

@test "depfiles have nvcc's names and targets, and its spelling of each header" {
    tag_program
    mkdir out inc system
    touch own_beside.h own_forced.h inc/own_found.h system/own_system.h
    printf '#include "own_beside.h"\n#include <own_found.h>\n#include <own_system.h>\n' >> k.cu
    echo '#include "own_beside.h"' > other.cpp
    local line
    for line in '-MD -c k.cu -odir out' '-MMD -MP -c ./k.cu -odir out/ -o x.o' '-MMD -c k.cu -odir out -MT t -MF f.d' \
        '-MMD -ptx k.cu' '-MMD -lib k.cu other.cpp' '-MD -c k.cu -isystem inc' "-MMD -c k.cu -include $PWD/own_forced.h"; do
        # shellcheck disable=SC2086
        set -- -I "$PWD/inc" -Xcompiler -isystem,system $line
        depfiles "$NVCC" "$@" > theirs
        depfiles cuninja-nvcc "$@" > ours
        same_text theirs ours
    done
}

@test "a link's one depfile names the CUDA sources, their PTX, and the other sources" {
    tag_program
    touch other.h
    echo '#include "other.h"' > other.cpp
    cuninja-nvcc -MMD -lib k.cu other.cpp -o libk.a
    run -0 cat libk.d
    says 'libk.a : k.cu' .ptx 'libk.a : other.cpp' other.h
}

@test "a call with two modes does not drop an edit" {
    edited_object
    run -1 cuninja-nvcc -c -lib k.cu
    says 'would leave out the PTX edit'
}

@test "-x applies to an object too, which fails as under nvcc" {
    tag_program
    echo 'int f;' | gcc -x c -c - -o f.o
    run ! "$NVCC" -x cu -lib k.cu f.o
    run ! cuninja-nvcc -x cu -lib k.cu f.o
}

# CUNINJA_SEED chooses other lines, and CUNINJA_LINES more.
@test "random command lines give what nvcc gives" {
    run -0 "$ROOT/tests/differential/run" --seed "${CUNINJA_SEED:-0}" --lines "${CUNINJA_LINES:-20}"
    says ' 0 differing'
    lacks ' 0 split'
}

@test "the comparison of random lines sees a wrong symbol and a stray file" {
    script ../bin/cuninja-nvcc 'touch stray; exec "$NVCC" -Xcompiler -fvisibility=hidden "$@"'
    TMPDIR=$BATS_TEST_TMPDIR run -1 "$ROOT/tests/differential/run" --lines 3
    says '+file stray' HIDDEN
}

@test "a tool that fails gives the call its status" {
    lean_headers
    echo '__global__ void k() { asm("nonsense;"); }' > k.cu
    run -255 "$NVCC" -arch=sm_90 -c k.cu
    run -255 cuninja-nvcc -arch=sm_90 -c k.cu
}

@test "the depfile tells of a pin that comes into ptx/" {
    tag_program
    rm cuninja.json
    printf '%s\n' 'k.o: k.cu; cuninja-nvcc -gencode arch=compute_90,code=sm_90 -MD -MP -c $^' '-include k.d' > Makefile
    mkdir -p ../mate ptx
    cp k.cu Makefile ../mate
    make -C ../mate
    (cd ../mate && edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)" && cuninja ptx pin k.cu)
    make
    make -q
    cp -r ../mate/ptx/. ptx
    make
    holds k.o 77777777
    make -q
}

@test "an output that is a symbolic link is treated as nvcc treats it" {
    lean_headers
    echo '__global__ void k() {}' > k.cu
    local mode compiler
    for mode in -ptx -cubin -fatbin -c; do
        for compiler in "$NVCC" cuninja-nvcc; do
            echo old > behind
            ln -sf behind out
            "$compiler" "$mode" k.cu -o out
            echo "$mode $(stat -c %F out) $(grep -cx old behind)" >> "$(basename "$compiler").log"
        done
    done
    diff nvcc.log cuninja-nvcc.log
}

@test "commands tell an output that is gone from one that is there" {
    tag_program
    rm cuninja.json
    cuninja-nvcc -arch=sm_90 -c k.cu -o old.o
    rm old.o
    cuninja-nvcc -arch=sm_90 -c k.cu -o new.o
    run -0 --separate-stderr cuninja ptx path k.cu
    [ "$output" = .cuninja/new.o.dir/k.cu.dir/k.compute_90.ptx ]
    edit_ptx 77777777 41424344 "$output"
    cuninja-nvcc -arch=sm_90 -c k.cu -o new.o
    rm new.o
    run -0 cuninja ptx status
    says 'not built yet'
}
