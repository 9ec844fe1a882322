#!/usr/bin/env bats
load helpers

# A built program with two architectures. The log gets each preprocessor's architecture, and each cicc's.
# The host's preprocessor is held until the first cicc starts, and that until the second does, so no timing decides.
# $1 runs before the first cicc.
staged_program() {
    tag_program 'archs: ["80-real", "90-real"]'
    sed -i '1i #include "k.h"' k.cu
    sed -i 's/= 41424344/& + EXTRA/' k.cu
    echo '#define EXTRA 0' > k.h
    local await='await() { n=0; while [ "$STAGED" ] && ! grep -q "$1" "$TOOL_LOG" && [ $((n += 1)) -lt 300 ]; do sleep 0.1; done; }'
    script ../bin/staged-c++ "$await"'
case " $* " in
*__CUDA_ARCH__=900*" -E "*) await host; echo pre90 >> "$TOOL_LOG" ;;
*__CUDA_ARCH__=800*" -E "*) echo pre80 >> "$TOOL_LOG" ;;
*" -E "*" k.cu "*) echo host >> "$TOOL_LOG"; await cicc90 ;;
esac
exec g++ "$@"'
    script ../bin/stager "$await"'
case "$*" in
*/cicc\ *compute_90*) [ -z "$STAGED" ] || { '"${1:-:}"'; }; echo cicc90 >> "$TOOL_LOG"; await cicc80 ;;
*/cicc\ *compute_80*) echo cicc80 >> "$TOOL_LOG" ;;
esac
exec "$@"'
    build -D tools.cxx=staged-c++ -D tools.launcher=stager
    : > "$TOOL_LOG"
}

logged() {
    [ "$(paste -sd ' ' "$TOOL_LOG")" = "$1" ] || die "logged: $(paste -sd ' ' "$TOOL_LOG")"
    [ -z "$(find build -name '*.ii' -o -name '*_ahead*')" ]
}

@test "with two slots the first cicc's step preprocesses for the waiting one, and the bytes are a clean build's" {
    staged_program
    echo '#define EXTRA 1' > k.h
    STAGED=1 build -j2
    logged 'host pre90 pre80 cicc90 cicc80'
    holds "$UNIT/k.sm_80.cubin" 41424345
    is_settled
    echo '// the headers are still tracked' >> k.h
    plain_build
    says 'PTX k.cu compute_80'
    mv build incremental
    build -D tools.cxx=staged-c++ -D tools.launcher=stager
    cmp build/app incremental/app
}

@test "a head start is thrown away if a header is saved after it" {
    staged_program 'grep -q cicc90 "$TOOL_LOG" || echo "#define EXTRA 2" > k.h'
    echo '#define EXTRA 1' > k.h
    STAGED=1 build -j2
    [ "$(head -n 6 "$TOOL_LOG" | grep -c pre80)" = 2 ]
    holds "$UNIT/k.sm_80.cubin" 41424346
}

@test "a warning from a head start is printed once, by its own step" {
    staged_program
    printf '#define EXTRA 1\n#if __CUDA_ARCH__ == 800\n#warning for eighty\n#endif\n' > k.h
    STAGED=1 build -j2
    logged 'host pre90 pre80 cicc90 pre80 cicc80'
    [ "$(grep -c 'warning: .*for eighty' <<< "$output")" = 1 ]
}

@test "with one slot, or one architecture asked for, there is no head start" {
    staged_program
    echo '#define EXTRA 1' > k.h
    build -j1
    logged 'pre90 cicc90 host pre80 cicc80'
    echo '#define EXTRA 2' > k.h
    : > "$TOOL_LOG"
    build -j2 "$PTX"
    logged 'pre90 cicc90'
}
