#!/usr/bin/env bats
# bats file_tags=once
load helpers

PROGRAMS=${CUNINJA_UNIT:-$ROOT/obj/tests/unit}

@test "every unit program passes" {
    "$ROOT/tests/unit/run" "$PROGRAMS"
}

@test "the PTX reader rejoins the examples' and Thrust's PTX unchanged, with and without -G" {
    local source number=0
    for source in "$ROOT"/examples/*/*.cu "$ROOT"/examples/*/src/*.cu "$ROOT/tests/workloads/thrust/sort.cu"; do
        [[ $source != */torch-operator/* ]] || continue
        grep -q cublas "$source" && ! real_nvcc -E -DREAL=float "$source" > /dev/null 2>&1 && continue
        for debug in -O3 -G; do
            real_nvcc -ptx -rdc=true "$debug" -DREAL=float "-I$(dirname "$source")/"{,../}include "$source" -o "$((++number)).ptx"
        done
    done
    PTX_FILES=$(echo ./*.ptx) run -0 "$PROGRAMS/ptx"
    says "rejoined $number files"
}
