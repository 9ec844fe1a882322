#!/usr/bin/env bats
# bats file_tags=once
# CUNINJA_SEED chooses other kernels, and CUNINJA_MERGES how many.
load helpers

@test "a merged edit gives the code of the same change in the source, or a conflict" {
    local count=${CUNINJA_MERGES:-100}
    lean_headers
    run -0 "$ROOT/tests/merge/run" "${CUNINJA_UNIT:-$ROOT/obj/tests/unit}/../merge/driver" --seed "${CUNINJA_SEED:-0}" --count "$count"
    says ' 0 wrong'
    # A merge that always conflicts is never wrong either.
    # shellcheck disable=SC2154
    [ "${lines[-1]%% *}" -ge $((count / 2)) ]
}
