#!/usr/bin/env bats
# Everyday changes that must not leave old code behind. C programs show them fastest.
load helpers

# c_program TEXT VALUE [MEMBERS]: a program that starts with TEXT and prints VALUE.
c_program() {
    printf '%s\nint printf(const char *, ...);\nint main(void) { printf("%%d", %s); }\n' "$1" "$2" > m.c
    describe "sources: [\"m.c\"], cudart: \"none\", ${3:-}"
}

# amend FILTER: changes the description.
amend() {
    jq "$1" cuninja.json > ../amended.json
    cp ../amended.json cuninja.json
}

# One plain build must do.
prints() {
    plain_build
    [ "$(build/app)" = "$1" ] || die "the program prints $(build/app), not $1" || return
    is_settled
}

# header PATH VALUE
header() {
    mkdir -p "$(dirname "$1")"
    echo "#define V $2" > "$1"
}

# bats test_tags=once
@test "a cycle through a built file is refused where the file is named" {
    c_program '' 1
    amend '.targets.g = {type: "command", deps: ["app"], run: ["touch", "${build}/v"], outputs: ["${build}/v.c"]}'
    cp cuninja.json sound.json
    amend '.defaults.inputs = ["${build}/v.c"]'
    build_fails
    says 'in a cycle: app -> g -> app' '"app" reads build/v.c, which "g" makes' '"inputs": [' 'applies to every target'
    cp sound.json cuninja.json
    amend '.targets.app.sources += ["${build}/*.c"]'
    build_fails
    says 'cuninja.json:' 'in a cycle: app -> g -> app'
    cp sound.json cuninja.json
    amend '.targets.g.inputs = ["${build}/v.c"]'
    build_fails
    says 'cuninja.json:' 'in a cycle: g -> g'
}

# A command that copies v.in to build/made/v.h, for the program.
add_generator() {
    amend '.targets.app.deps = ["g"] | .targets.g = {type: "command", inputs: ["v.in"],
        run: ["cp", "v.in", "${build}/made/v.h"], outputs: ["${build}/made/v.h"]}'
}

@test "a new generated header wins its search in the build that makes it" {
    c_program '#include "v.h"' V 'includes: ["${build}/made", "late"]'
    header late/v.h 1
    header v.in 2
    build
    add_generator
    prints 2
}

@test "a generated header goes with its command, unless it lies among the sources" {
    c_program '#include "v.h"' V 'includes: ["${build}/made", "late"]'
    header late/v.h 1
    header v.in 2
    cp cuninja.json without.json
    add_generator
    amend '.targets.other = {type: "command", run: ["touch", "kept.h"], outputs: ["kept.h"]}'
    build
    cp without.json cuninja.json
    prints 1
    [ -f kept.h ]
}

# precompile VALUE OUTPUT
precompile() {
    header ../precompiled.h "$1"
    gcc -x c-header ../precompiled.h -o "$2"
}

@test "a precompiled header that comes, changes or goes is followed" {
    c_program '#include "v.h"' V 'includes: ["inc"]'
    header inc/v.h 1
    build -D tools.cc=gcc
    precompile 2 inc/v.h.gch
    prints 2
    precompile 3 inc/v.h.gch
    prints 3
    rm inc/v.h.gch
    prints 1
    c_program '' V 'c_flags: ["-include", "inc/v.h"]'
    prints 1
    precompile 4 inc/v.h.gch
    prints 4
}

@test "a linker script's INCLUDE is followed" {
    c_program 'extern char s[];' '(int)(long)s' 'link_flags: ["-no-pie", "-Lfirst", "-Lsecond", "a.ld"]'
    mkdir first second
    echo 'INCLUDE b.ld' > a.ld
    echo 'INCLUDE "c.ld"' > b.ld
    echo 's = 1;' > second/c.ld
    build
    echo 's = 2;' > second/c.ld
    prints 2
    echo 's = 3;' > first/c.ld
    prints 3
}

@test "new .incbin data earlier on the search path is followed" {
    c_program '__asm__(".data\nd: .incbin \"d.bin\"\n.text"); extern char d[];' 'd[0] - 48' \
        'includes: ["first", "second"]'
    mkdir first second
    echo 1 > second/d.bin
    build -D tools.cc=gcc
    echo 2 > first/d.bin
    prints 2
    echo 3 > d.bin
    prints 3
}

@test "__has_include is followed through macros" {
    c_program '#define NAMED "named.h"
#define HAS(name) __has_include(name)
#if __has_include(GIVEN)
#define V 4
#elif HAS("wrapped.h")
#define V 3
#elif __has_include(NAMED)
#define V 2
#else
#define V 1
#endif' V 'defines: ["GIVEN=\"given.h\""]'
    build
    touch named.h
    prints 2
    touch wrapped.h
    prints 3
    touch given.h
    prints 4
}

@test "a folder that is renamed into place is followed" {
    c_program '#include "v.h"' V 'includes: ["third/lib/inc"]'
    header third/lib/inc/v.h 1
    header third/new/inc/v.h 2
    build
    is_settled
    mv third/lib third/old
    mv third/new third/lib
    prints 2
}

@test "a command that repoints a link leaves no old code" {
    c_program '#include "v.h"' V 'includes: ["${build}/made"]'
    header v.in 1
    header other.in 2
    add_generator
    amend '.targets.g.run = ["ln", "-sf", "${root}/v.in", "${build}/made/v.h"]'
    build
    amend '.targets.g.run[2] = "${root}/other.in"'
    build
    [ "$(build/app)" = 2 ]
}

@test "a file that is renamed into place behind a link counts, whatever its date" {
    header real/v.h 1
    ln -s real/v.h v.h
    c_program '#include "v.h"' V
    gen
    prints 1
    header ../new.h 2
    touch -d 2001-01-01 ../new.h
    mv ../new.h real/v.h
    prints 2
}

@test "a dangling link that gains its target wins the search" {
    header second/v.h 1
    mkdir first real
    ln -s ../real/v.h first/v.h
    c_program '#include "v.h"' V 'includes: ["first", "second"]'
    gen
    prints 1
    header real/v.h 2
    prints 2
}

# bats test_tags=once
@test "search folders and libraries count in their long and their split spellings" {
    mkdir first second
    header second/v.h 10
    library() {
        echo "int f(void) { return $2; }" | cc -c -x c - -o ../f.o
        ar rc "$1/libf.a" ../f.o
    }
    library second 1
    c_program $'#include "v.h"\nint f(void);' 'V + f()' \
        'c_flags: ["--include-directory=first", "-Isecond"], link_flags: ["-Lfirst", "-Lsecond", "-u", "f", "-l", "f"]'
    gen
    prints 11
    header first/v.h 20
    prints 21
    library first 2
    prints 22
}
