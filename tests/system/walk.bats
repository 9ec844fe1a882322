#!/usr/bin/env bats
# bats file_tags=once
# A short random walk for Ninja, Make and the nvcc wrapper. CUNINJA_SEED chooses another, and CUNINJA_STEPS a longer one.
load helpers

# walk DOOR OFFSET: the offset gives each door a walk of its own.
walk() {
    # With nvdisasm the walk covers the disassembly too.
    [ ! -x "$TOOLS/extras/bin/nvdisasm" ] || needs nvdisasm
    run -0 "$ROOT/tests/walk/run" --door "$1" --seed $((${CUNINJA_SEED:-0} + $2)) --steps "${CUNINJA_STEPS:-15}"
    says "${CUNINJA_STEPS:-15} steps" ' 0 faults'
}

@test "drafts that are interrupted or killed leave nothing behind the next build" {
    local door
    for door in ninja make wrapper; do
        run -0 "$ROOT/tests/walk/run" --door $door --seed $((${CUNINJA_SEED:-0} + 5)) --steps "${CUNINJA_STEPS:-4}" --drafts --warm \
            --only kernel-body tuned-body host-code header comment
        says ' 0 faults' 'a draft'
    done
}

@test "shared parses give the bytes of cold ones, also after kills" {
    run -0 "$ROOT/tests/walk/run" --door "$BACKEND" --seed $((${CUNINJA_SEED:-0} + 6)) --steps "${CUNINJA_STEPS:-3}" --share \
        --only header shadowing-header has-include
    says ' 0 faults'
    lacks ' 0 shared runs of cicc' ' 0 shared runs of preprocessor'
}

@test "after each random change, Ninja gives the bytes of a clean build" { walk ninja 1; }
@test "after each random change, Make gives the bytes of a clean build" { walk make 2; }
@test "after each random change, the nvcc wrapper gives the bytes of a clean build" { walk wrapper 3; }
