#!/usr/bin/env bats
# bats file_tags=once
# The stand-in reads a command line as nvcc does.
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
