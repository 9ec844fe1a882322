#!/usr/bin/env bats
# bats file_tags=once
load helpers

@test "cuninja.mk gives a Makefile the objects, and leaves its goal, variables and clean alone" {
    lean_headers
    copy_from examples
    cd make-include
    run -0 make -j4
    lacks warning
    make -q
    sed -i 's/1000/77777777/' "$(cuninja ptx path ../rdc-library/src/term.cu)"
    make
    holds app 77777777
    echo '// comment' >> ../rdc-library/src/term.cuh
    make
    make -q
    make clean
    make
    holds app 77777777

    mkdir ../elsewhere
    cd ../elsewhere
    printf 'first:\n\t@echo $(CXX) $(series_PTX)\nCXX := mine\ninclude %s/../make-include/build/cuninja.mk\nall: $(series_OBJS)\n' "$PWD" > Makefile
    run -0 make
    says mine term.compute_80.ptx
    sed -i 's/total, term/total, 55555555 + term/' ../rdc-library/src/sum.cu
    make all
    grep -q 55555555 ../make-include/build/series.dir/@up/rdc-library/src/sum.cu.dir/sum.compute_80.ptx
    run -1 grep -E '^(all|clean|%[^:]*):' ../make-include/build/cuninja.mk
}

@test "under .SECONDARY, a pin or a header that goes is still noticed, by cuninja.mk and by deps.mk" {
    lean_headers
    local way
    for way in 'include build/cuninja.mk\nk.o: $(app_OBJS)\n\tcp $< $@' \
        '-include .cuninja/deps.mk\nk.o: k.cu\n\tcuninja-nvcc -gencode arch=compute_90,code=sm_90 -Ibehind -c $<'; do
        mkdir -p "../${way:0:1}/behind"
        cd "../${way:0:1}"
        printf '#include "k.h"\n__global__ void k(int *p) { *p = VALUE; }\n' > k.cu
        echo '#define VALUE 41424344' > k.h
        echo '#define VALUE 55555555' > behind/k.h
        [[ $way == -* ]] || { describe 'type: "objects", includes: ["behind"]' && cuninja gen --backend make; }
        printf '.SECONDARY:\n%b\n' "$way" > Makefile
        make
        edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
        cuninja ptx pin k.cu
        make
        holds k.o 77777777
        rm -r ptx
        make
        holds k.o 41424344
        rm k.h
        make
        holds k.o 55555555
        make -q
    done
}

# bats test_tags=toolkits
@test "cuninja.mk works whatever special targets and variables the Makefile sets" {
    mkdir -p src/util
    echo 'extern "C" int util(); int main() { return util(); }' > src/main.cpp
    printf '#include "a$b.h"\nint util(void) { return VALUE; }\n' > src/util.c
    # Newer than the folder of the same name, which Make's built-in rules would make of it.
    touch -d 2001-01-01 src/util
    describe 'type: "objects", sources: ["src/**"]'
    echo '#define VALUE 0' > 'src/a$b.h'
    cuninja gen --backend make
    local line tab value=0
    for line in '' .SECONDARY: .SECONDEXPANSION: .ONESHELL: .POSIX: .DELETE_ON_ERROR: .NOTPARALLEL: export \
        'MAKEFLAGS += --warn-undefined-variables' 'SHELL := /bin/bash' '.RECIPEPREFIX = >'; do
        [[ $line == .RECIPEPREFIX* ]] && tab='>' || tab=$'\t'
        printf '%s\ninclude build/cuninja.mk\napp: $(app_OBJS)\n%sg++ $^ -o $@\n%senv > environment\n' "$line" "$tab" "$tab" > Makefile
        echo "#define VALUE $((++value))" > 'src/a$b.h'
        run -0 make
        lacks warning
        run "-$value" ./app
        run -0 make
        ran ''
        run -1 grep -e '--say' environment
    done

    mv build 'my build'
    echo 'include my\ build/cuninja.mk' > Makefile
    run -2 make
    says 'no space'
}

@test "import describes the Makefile workload, and that builds the same device code" {
    lean_headers
    copy_from tests/workloads/makefile-repo
    set_cuda_home
    cuninja import -- make -j2 "NVCC=$NVCC"
    run -0 jq -c '.defaults.archs, (.targets | map_values(.type) | to_entries | sort_by(.key) | from_entries), .targets.app.deps, .targets.mathlib.rdc' cuninja.json
    [ "$output" = '["80-real","90-real"]
{"app":"executable","mathlib":"static","plugin":"fatbin","single":"executable"}
["mathlib"]
true' ]
    run -1 grep -E '"/|cudart' cuninja.json
    build
    cmp plugin.fatbin build/plugin.fatbin
    holds build/app.dir/dlink.o 4242

    cp cuninja.json before
    run -1 cuninja import -- make
    says 'never overwritten'
    cmp before cuninja.json
    run -1 cuninja import -f other.json -- make "NVCC=$NVCC"
    says 'compiled nothing'
}

@test "import follows sub-makes, C, shared objects and libraries, and lists what it cannot carry" {
    mkdir lib include
    echo 'int util(void);' > include/util.h
    printf '#include "util.h"\nint util(void) { return sizeof TEXT; }\n' > lib/util.c
    echo 'int common() { return 1; }' > common.cpp
    echo 'extern "C" int util(); int common(); int main() { return util() + common() - 7; }' | tee one.cpp > two.cpp
    touch extra.s
    cat > lib/Makefile << 'EOF'
libutil.so: util.c
	gcc -O1 -O2 -fPIC -I../include '-DTEXT="$${a,}"' -shared $< -o $@
EOF
    cat > Makefile << 'EOF'
PROBE := $(shell echo 'int main(){}' | g++ -x c++ - -o /dev/null)
all: one two extra.o
one two: %: %.o common.o lib/libutil.so
	g++ $@.o common.o -Llib -lutil -fopenmp -o $@
lib/libutil.so:
	$(MAKE) -C lib
EOF
    run -0 cuninja import -- make
    says 'not carried over' extra.s
    [ "$(jq -c '.targets | [.one.deps, .common.type, .util.type]' cuninja.json)" = '[["util","common"],"objects","shared"]' ]
    rm lib/libutil.so
    build
    build/one
    build/two
}

@test "the import example builds" {
    lean_headers
    copy_from examples
    cd make-import
    cuninja import -- make "NVCC=$NVCC"
    build
    [ -f build/libseries.a ]
    [ -f build/app.dir/dlink.o ]
}
