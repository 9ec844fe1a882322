#!/usr/bin/env bats
# bats file_tags=once,gpu
# `cuninja verify`, `capture` and `replay` on a GPU. The cases are in tests/gpu, which also runs without bats.
load helpers

export BATS_NO_PARALLELIZE_WITHIN_FILE=true

on_gpu() {
    needs_gpu
    needs_cupti
    XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache TMPDIR=$BATS_TEST_TMPDIR run -0 "$ROOT/tests/gpu/run" "$@"
}

@test "gpu: each of the seeded wrong edits is caught, and each harmless one passes" { on_gpu seeded; }
@test "gpu: a dropped barrier is caught" { on_gpu barriers; }
@test "gpu: one wrong element is found wherever it lies" { on_gpu one_element; }
@test "gpu: each kind of memory and of launch is verified, or named" { on_gpu features; }
@test "gpu: so it is in relocatable code" { on_gpu relocatable; }
@test "gpu: so it is where the driver compiles the PTX" { on_gpu older_ptx; }
@test "gpu: a program that holds nearly all of the GPU is verified" { on_gpu crowded; }
@test "gpu: a stray store, a crash, a hang and no GPU each have their verdict" { on_gpu faults; }

@test "gpu: a PyTorch extension is verified and replayed, with each of its allocators" {
    needs_gpu
    python3 -c 'import torch' 2> /dev/null || skip "no PyTorch"
    on_gpu torch
}
