#!/usr/bin/env bats
# Daily use: sub-folders, clean, git, and what a failed step shows.
load helpers

@test "commands in a sub-folder use the description above, and paths mean what they mean from there" {
    tag_program 'sources: ["src/k.cu"]'
    mkdir -p src/deep
    mv k.cu src
    cd src/deep
    script ../../launch 'exec "$@"'
    build -D tools.launcher=../../launch ../../build/app.dir/src/k.cu.dir/k.compute_90.ptx
    [ ! -e build ]
    [ ! -e ../../build/app ]
    run -0 cuninja ptx path ../k.cu
    edit_ptx 77777777 41424344 "$output"
    build
    holds ../../build/app 77777777
    run -0 cuninja report
    says tag
    gen -B other
    [ -f other/compile_commands.json ]
    echo '{"targets": 3}' > ../../cuninja.json
    build_fails -B third
    says '../../cuninja.json:1:'
}

# bats test_tags=once
@test "a nearer build folder, the one around, and the stand-in's win; init does not look upward" {
    tag_program
    jq -n '{targets: {note: {type: "command", run: ["touch", "${build}/made"], outputs: ["${build}/made"]}}}' > other.json
    mkdir own by_make fresh
    (cd own && gen -f ../other.json && build)
    [ -f own/build/made ]
    gen -f other.json -B out
    mkdir out/below
    (cd out/below && build note)
    [ -f out/made ]
    cp k.cu by_make
    (cd by_make && cuninja-nvcc -arch=sm_90 -c k.cu && run -0 cuninja ptx path k.cu && says .cuninja/)
    cp k.cu fresh
    (cd fresh && cuninja init)
    [ -f fresh/cuninja.json ]
    [ ! -e build ]
}
