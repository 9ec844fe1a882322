#!/usr/bin/env bats
# bats file_tags=once
# CUNINJA_SEED chooses other kernels, and CUNINJA_MERGES how many.
load helpers

@test "a clean merge gives the results of the new source, and the oracle can tell" {
    local count=${CUNINJA_MERGES:-200} clean bad
    run -0 "$ROOT/tests/merge/run" "${CUNINJA_UNIT:-$ROOT/obj/tests/unit}/../merge/driver" --seed "${CUNINJA_SEED:-0}" --count "$count"
    says ' 0 wrong'
    # shellcheck disable=SC2154
    read -r clean _ _ _ _ _ bad _ <<< "${lines[-1]}"
    # A merge that is never clean is never wrong either.
    [ "$clean" -ge $((count / 12)) ]
    [ "$bad" -ge $((count / 40)) ]
}

@test "the oracle's interpreter stops at what is undefined on a GPU" {
    python3 -B "$ROOT/tests/merge/interpreter_test.py"
}
