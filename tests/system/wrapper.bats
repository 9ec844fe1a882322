#!/usr/bin/env bats
# bats file_tags=once
load helpers

ARCH=(-gencode 'arch=compute_90,code=sm_90')

# A host compiler that logs what it is asked to do.
log_host_compiler() {
    script ../bin/log-c++ 'case " $* " in *" -c "*.cudafe*) echo compile >> "$TOOL_LOG";; *" -E "*.cu\ *) echo preprocess >> "$TOOL_LOG";; esac; exec g++ "$@"'
    export NVCC_APPEND_FLAGS="-ccbin $BATS_TEST_TMPDIR/bin/log-c++"
}

@test "the Makefile workload builds, follows headers and PTX, reports, and keeps edits through make clean" {
    lean_headers
    copy_from tests/workloads/makefile-repo
    set_cuda_home
    log_host_compiler
    local make=(make NVCC=cuninja-nvcc "GENCODE=${ARCH[*]}")
    "${make[@]}" -j4
    "${make[@]}" -q
    tools_ran
    sed -i 's/4242/77777777/' "$(cuninja ptx path kernels.cu)"
    run -0 "${make[@]}"
    [ "$(grep -c 'uses the hand edit of store_tag' <<< "$output")" = 1 ]
    tools_ran ''
    holds app 77777777
    "${make[@]}" -q

    sed -i 's/LIMIT 40/LIMIT 55555555/' mathlib.cuh
    echo '// comment' >> check.h
    "${make[@]}"
    holds app 55555555
    run -0 cuninja report
    says 'dlink.o: kernels.cu' 'add_terms' 'single: count.cu'
    rm single
    make "NVCC=$NVCC" "GENCODE=${ARCH[*]}" single
    make clean
    "${make[@]}"
    holds app 77777777

    cuninja ptx pin kernels.cu
    make clean
    rm -r .cuninja
    cp -r . ../clone
    cd ../clone
    "${make[@]}" app
    holds app 77777777
    cuninja ptx status --check
    rm -r ptx
    "${make[@]}" app
    lacks_number app 77777777
}

@test "each mode and spelling makes nvcc's device code" {
    echo '__global__ void k(int *p) { *p = sizeof(TEXT) * LIST + __LINE__; }' | tee k.cu > k.cpp
    cat > options << 'EOF'
--generate-code arch=compute_90,code=sm_90
"-DTEXT=\\\"a  b\\\"" -DLIST=\"(1\\,'c')\"
EOF
    local mode
    for mode in --ptx -cubin --fatbin; do
        cuninja-nvcc --options-file options "$mode" k.cu --output-file ours
        "$NVCC" --options-file options "$mode" k.cu -o theirs
        cmp ours theirs
    done
    mkdir out
    echo 'int main() {}' > main.cpp
    cuninja-nvcc -optf options -dw k.cu main.cpp -odir out
    cuninja-nvcc -optf=options -x cu --device-c k.cpp -o rdc.o -Xcompiler -fPIC
    cuninja-nvcc -optf options -lib k.cu -o libk.a
    cuninja-nvcc -optf options -shared -Xcompiler -fPIC k.cu -o libk.so
    cuninja-nvcc "${ARCH[@]}" rdc.o out/main.o -o app
    [ "$(ar t libk.a)" = k.o ]
    [ -f out/k.o ]
    [ -x app ]
    [ "$(cuninja ptx path k.cu | wc -l)" = 4 ]
}

@test "what it does not split is nvcc's, with the same output and status" {
    tag_program
    local line
    for line in --version '-E k.cu' '-M k.cu' '-MM k.cu' '--nonsense -c k.cu' '-c missing.cu' '' '-c k.cu k.cu -o x.o'; do
        # shellcheck disable=SC2086
        diff <(cuninja-nvcc $line 2>&1; echo $?) <("$NVCC" $line 2>&1; echo $?)
    done
}

@test "a plan is asked for again when nvcc's variables or the GPUs may have changed" {
    tag_program
    cuninja-nvcc "${ARCH[@]}" -cubin k.cu -o ours
    PTXAS_FLAGS=-O0 cuninja-nvcc "${ARCH[@]}" -cubin k.cu -o ours
    PTXAS_FLAGS=-O0 "$NVCC" "${ARCH[@]}" -cubin k.cu -o theirs
    cmp ours theirs

    script ../bin/gpu-nvcc 'for word; do shift; [ "$word" != -arch=native ] || word=-arch=sm_$GPU; set -- "$@" "$word"; done; exec "$NVCC" "$@"'
    local gpu
    for gpu in 80 90; do
        GPU=$gpu cuninja-nvcc gpu-nvcc -arch=native -ptx k.cu
        grep -q "^.target sm_$gpu" k.ptx
    done
}

@test "a time trace, which no plan shows, is written" {
    "$NVCC" --help | grep -q device-time-trace || skip "this nvcc has no time trace"
    tag_program
    cuninja-nvcc "${ARCH[@]}" --fdevice-time-trace trace -c k.cu
    [ -s trace.json ]
}

@test "it never finds itself, as a link, a copy or behind a script" {
    tag_program
    mkdir ../{link,copy,wrapper}
    ln -s "$(command -v cuninja-nvcc)" ../link/nvcc
    cp "$(command -v cuninja-nvcc)" ../copy/nvcc
    script ../wrapper/nvcc 'exec cuninja-nvcc "$@"'
    PATH=$PWD/../link:$PWD/../copy:$PWD/../wrapper:$(dirname "$NVCC"):$PATH
    NVCC=nvcc CUDA_HOME='' timeout 60 nvcc "${ARCH[@]}" -c k.cu
    [ -f .cuninja/k.o.dir/k.cu.dir/k.compute_90.ptx ]
}

@test "depfiles name what nvcc's do, and the PTX; prerequisites among the inputs do no harm" {
    tag_program
    touch 'my header.h' other.h
    echo '#include "my header.h"' >> k.cu
    cuninja-nvcc "${ARCH[@]}" -MMD -MP -MF k.deps -MT target -c k.cu
    run -0 cat k.deps
    says 'target : k.cu' 'my\ header.h:' k.compute_90.ptx
    lacks /usr/include
    cuninja-nvcc "${ARCH[@]}" -MD k.cu other.h "$(cuninja ptx path -B .cuninja k.cu)" -o app
    grep -q /usr/include/stdio.h app.d
}

@test "deps.mk sees a compiler's variable that is set to something new, and settles on one that the Makefile exports" {
    lean_headers
    mkdir one two
    echo '#define TAG 41424344' > one/tag.h
    echo '#define TAG 77777777' > two/tag.h
    printf '#include <tag.h>\n__global__ void tag(int *out) { *out = TAG; }\n' > k.cu
    printf '%s\n' 'export SOURCE_DATE_EPOCH = 1' 'k.o: k.cu; cuninja-nvcc -arch=sm_90 -c k.cu' > Makefile
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    CPATH=one cuninja exec -- make
    CPATH=one cuninja exec -- make -q
    CPATH=two cuninja exec -- make
    holds k.o 77777777
    cuninja exec -- make -q
}

@test "a user's own PTX with -dc becomes a linkable object" {
    lean_headers
    copy_from tests/data/hand-written
    cuninja-nvcc "${ARCH[@]}" -dc value.ptx main.cu
    cuninja-nvcc "${ARCH[@]}" value.o main.o -o app
    holds app 77777777
}

@test "an unknown plan is said, and still compiles" {
    tag_program
    nvcc_with_new_step
    run -0 cuninja-nvcc future-nvcc "${ARCH[@]}" -MMD -c k.cu
    says 'plain nvcc'
    holds k.o 41424344
    grep -q 'k.o : k.cu' k.d
}

@test "a call for the real nvcc alone does not drop an edit" {
    tag_program
    rm cuninja.json
    cuninja-nvcc "${ARCH[@]}" -c k.cu
    edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
    run -1 cuninja-nvcc "${ARCH[@]}" --keep -c k.cu
    says 'would leave out the PTX edit'
    sed -i s/41424344/1/ k.cu
    run -1 cuninja-nvcc "${ARCH[@]}" -c k.cu
    says stale 'tag(int*)'
}

# bats test_tags=toolkits
@test "it gives Make's tokens back when a signal ends it, and deps.mk takes any recipe prefix" {
    tag_program
    # Ends the nvcc wrapper once two preprocessors run, that is, once it holds a token.
    waiting_script ../bin/ender-c++ 'both_run() { [ "$(wc -l < "$TOOL_LOG")" -ge 2 ]; }
case "$END $* " in 1*" -E "*" k.cu "*) echo >> "$TOOL_LOG"; wait_until both_run && kill "$(cat pid)" 2> /dev/null;; esac
exec g++ "$@"'
    printf '.RECIPEPREFIX = >\n-include .cuninja/deps.mk\nk.o: k.cu\n>echo $$$$ > pid; exec cuninja-nvcc -ccbin ender-c++ -arch=sm_90 -c k.cu\n' > Makefile
    END=1 run -2 make -j2
    says Terminated
    lacks jobserver
    make
    make -q
}

# bats test_tags=toolkits
@test "sub-makes with the same file names link together, within Make's job limit" {
    lean_headers
    script ../bin/count-c++ 'case " $* " in *" -E "*.cu\ *) touch "$TOOL_LOG.$$"; sleep 0.4; ls "$TOOL_LOG".* | wc -l >> "$TOOL_LOG"; rm "$TOOL_LOG.$$";; esac; exec g++ "$@"'
    for name in a b; do
        mkdir $name
        echo "static __global__ void k() {} void $name() { k<<<1, 1>>>(); }" > $name/util.cu
        printf -- '-include .cuninja/deps.mk\nutil.o: util.cu\n\tcuninja-nvcc -ccbin count-c++ -arch=sm_90 -gencode arch=compute_80,code=sm_80 -dc $^\n' > $name/Makefile
    done
    echo 'void a(); void b(); int main() { a(); b(); }' > main.cpp
    printf 'app: a b\n\tcuninja-nvcc -arch=sm_90 main.cpp a/util.o b/util.o -o $@\n.PHONY: a b\na b:\n\t$(MAKE) -C $@\n' > Makefile
    run -0 make -j3
    lacks jobserver
    [ "$(sort -n "$TOOL_LOG" | tail -n 1)" = 3 ]
    make -q -C a
    rm "$TOOL_LOG" a/util.o
    taskset -c "$(python3 -c 'import os; print(min(os.sched_getaffinity(0)))')" make -C a
    [ "$(sort -n "$TOOL_LOG" | tail -n 1)" = 1 ]
}

@test "as CMake's launcher it relinks after an edit, and settles, under Make and both Ninjas" {
    needs cmake
    tag_program
    printf 'cmake_minimum_required(VERSION 3.20)\nproject(app CUDA)\nadd_executable(app k.cu)\n' > CMakeLists.txt
    local driver generator
    for driver in "$(command -v make)" "$(command -v ninja)" "$TOOLS/extras/bin/ninja"; do
        [ -x "$driver" ] || continue
        [[ $driver == *make ]] && generator='Unix Makefiles' || generator=Ninja
        rm -rf out ptx
        cmake -B out -G "$generator" "-DCMAKE_MAKE_PROGRAM=$driver" "-DCMAKE_CUDA_COMPILER=$NVCC" \
            -DCMAKE_CUDA_COMPILER_LAUNCHER=cuninja-nvcc -DCMAKE_CUDA_ARCHITECTURES=90-real
        for value in 41424344 77777777; do
            [ "$value" = 41424344 ] || edit_ptx "$value" 41424344 "$(cuninja ptx path -B out/.cuninja k.cu)"
            cmake --build out
            holds out/app "$value"
            run -0 cmake --build out
            lacks Building Linking
        done
    done
}

@test "the example builds" {
    lean_headers
    copy_from examples
    cd make-stand-in
    set_cuda_home
    make NVCC=cuninja-nvcc
    sed -i 's/add\.s32/mul.lo.s32/' "$(cuninja ptx path ../first-kernel/main.cu)"
    run -0 make NVCC=cuninja-nvcc
    says 'uses the hand edit of combine'
}
