#!/usr/bin/env bats
# "matrix", and building on past a target that fails.
load helpers

@test "a matrix makes a target of each combination, progress names it, and -k goes past one that fails" {
    tag_program
    sed -i 's/41424344;/TAG; static_assert(TAG != 5152535, "too large");/' k.cu
    echo 'int plain;' > plain.c
    jq -n '{targets: {"app-${tag}-${last}": {type: "executable", archs: ["90-real"], sources: ["k.cu", "plain.c"],
        matrix: {tag: [515253, 414243], last: [5, 44]}, defines: ["TAG=${tag}${last}"], if: {last: [5, 44]}}}}' > cuninja.json
    build_fails -k -j 1
    says 'too large' 'CUBIN k.cu sm_90 (app-414243-44)' 'CC plain.c (app-515253-44)'
    [ ! -e build/app-515253-5 ]
    holds build/app-414243-5 4142435
    holds build/app-414243-44 41424344
    holds build/app-515253-44 51525344
}

@test "build and report take patterns" {
    tag_program
    jq '.targets = {"k${n}": (.targets.app + {matrix: {n: [11, 12, 21]}})}' cuninja.json > new.json
    mv new.json cuninja.json
    build 'k1*'
    [ "$(cd build && echo k??)" = 'k11 k12' ]
    [ "$(cuninja report --json 'k?2' | jq -r '.[].target')" = k12 ]
}

@test "sass takes a pattern, and shows the members that build, and no old code of one that does not" {
    needs nvdisasm
    tag_program
    sed -i 's/41424344;/N; static_assert(N != 99, "too large");/' k.cu
    jq '.targets = {"k${n}": (.targets.app + {matrix: {n: [11, 12, 21]}, defines: ["N=${n}"]})}' cuninja.json > new.json
    mv new.json cuninja.json
    gen
    run -0 cuninja sass k.cu --target 'k1*'
    says '// k11: k.cu' '// k12: k.cu'
    lacks k21
    sed -i 's/N != 99/N != 11/' k.cu
    run -1 cuninja sass k.cu
    says 'too large' '// k12: k.cu' '// k21: k.cu'
    lacks '// k11: k.cu'
}

@test "progress counts the steps that a build has to run" {
    tag_program
    build -j 1
    [[ ${lines[-1]} =~ ^\[([0-9]+)/([0-9]+)\]\ LINK ]]
    [ "${BASH_REMATCH[1]}" = "${BASH_REMATCH[2]}" ]
    rm build/app
    build
    says '[1/1] LINK app'
}
