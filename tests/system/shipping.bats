#!/usr/bin/env bats
# bats file_tags=once
load helpers

# A copy of the sources, which the test deletes before it uses what was installed.
copy_sources() {
    mkdir ../sources
    cp -a "$ROOT"/{Makefile,README.md,CHANGELOG.md,LICENSE,gen,templates,scripts,packaging,docs,examples} ../sources
    # Objects that are up to date save a compile, and the others need no optimiser.
    export CFLAGS=-O0
    [ ! -d "$ROOT/obj/gen" ] || { mkdir ../sources/obj && cp -a "$ROOT/obj/gen" ../sources/obj; }
}

builds_example() {
    lean_headers
    copy_from examples/first-kernel
    "$1/bin/cuninja" build
    "$1/bin/cuninja-nvcc" -c main.cu
    [ -x build/app ]
}

@test "installed programs need no file from the checkout, and uninstall leaves nothing" {
    copy_sources
    make -s -C ../sources install PREFIX=/opt/c "DESTDIR=$PWD/../stage"
    make -s -C ../sources install "PREFIX=$PWD/../prefix"
    [ -x ../stage/opt/c/bin/cuninja ]
    make -s -C ../sources uninstall PREFIX=/opt/c "DESTDIR=$PWD/../stage"
    [ -z "$(find ../stage -type f)" ]
    [ ! -e ../stage/opt/c/share/doc/cuninja ]
    rm -r ../sources
    builds_example ../prefix
    ls ../prefix/share/{man/man1/cuninja.1,cuninja/cuninja.schema.json,bash-completion/completions/cuninja,zsh/site-functions/_cuninja}
    "$ROOT/tests/doc-links" ../prefix/share/doc/cuninja
    ../prefix/bin/cuninja gen -f ../prefix/share/doc/cuninja/examples/rdc-library/cuninja.json -B library
    [ -n "$(find ../prefix/share/doc/cuninja/examples/pinned-kernel -name '*.ptx')" ]
    [ "$(../prefix/bin/cuninja --version)" = "cuninja $(sed -n '/^## /{s///p;q}' "$ROOT/CHANGELOG.md")" ]
}

@test "the manual's links and anchors lead somewhere" {
    "$ROOT/tests/doc-links" "$ROOT"
    cp -a "$ROOT"/{README.md,CHANGELOG.md,docs,examples} .
    echo '[a](docs/pins.md#none) [b](none.md) examples/none' >> README.md
    run -1 "$ROOT/tests/doc-links" .
    says 'docs/pins.md#none leads' ' none.md leads' 'examples/none leads'
}

@test "so do those of the Debian package" {
    needs dpkg-shlibdeps
    copy_sources
    make -s -C ../sources deb
    dpkg-deb --field ../sources/dist/*.deb Depends | grep -q libcjson1
    dpkg-deb --extract ../sources/dist/*.deb ../system
    rm -r ../sources
    builds_example ../system/usr
}

@test "make dist packs what a build needs" {
    git -C "$ROOT" rev-parse HEAD > /dev/null 2>&1 || skip "no git checkout"
    make -s -C "$ROOT" dist "DIST=$PWD"
    tar xf cuninja-*.tar.gz
    make -C cuninja-*/ -n all test > /dev/null
}

@test "plain make installs nothing, and names what is missing" {
    copy_sources
    rm -rf ../sources/obj
    script ../bin/apt-get 'touch "$TOOL_LOG"'
    PKG_CONFIG_LIBDIR=/nowhere run -2 make -C ../sources
    says libcjson-dev
    [ ! -e "$TOOL_LOG" ]
}

@test "completion offers the commands and options that --help lists" {
    # shellcheck source=packaging/completion.bash
    source "$ROOT/packaging/completion.bash"
    offers() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) && _cuninja && echo "${COMPREPLY[*]}"; }
    [ "$(offers cuninja doc)" = doctor ]
    [ "$(offers cuninja ptx p)" = 'path pin' ]
    [ "$(offers cuninja report --no)" = --no-spills ]
    [ "$(offers cuninja time --against '')" = 'compiler pin HEAD' ]
    needs zsh
    run -0 zsh -fc "compadd() { print -- \${\${@:#-*}}; }; _files() { :; }; words=(cuninja ptx ''); CURRENT=3; source '$ROOT/packaging/completion.zsh'"
    says unpin
}

@test "the man page has an entry for every command and option" {
    local commands name option entry count=0
    # The head of each entry, where a name stands in bold.
    sed -n '/^\.T[PQ]/{n;s/\\-/-/g;s/\\fB/</g;s/\\fR/>/g;p}' "$ROOT/packaging/cuninja.1" > entries
    mapfile -t commands < <(cuninja --help | sed -En 's/^  ([a-z]+( [a-z]+)?) .*/\1/p')
    [ "${#commands[@]}" -gt 10 ]
    for name in "${commands[@]}"; do
        entry=$(grep -F "<$name>" entries) || die "not in the man page: $name"
        [[ $entry != *'options of gen'* ]] || entry+=$(grep '^<gen>' entries)
        entry+=$(grep '^<-' entries)
        # shellcheck disable=SC2086
        for option in $(cuninja $name --help | grep -oE '^  -[-a-zA-Z]+'); do
            [[ $entry == *"<$option>"* ]] || die "not in the man page: $name $option"
            count=$((count + 1))
        done
    done
    [ "$count" -gt 50 ]
}

@test "doctor shows the toolchain, and the fix for what is wrong" {
    run -0 cuninja doctor
    says 'CUDA ' 'host compiler' ninja ' 90'
    script ../bin/ninja 'echo 1.8.2'
    script ../bin/odd-c++ 'exec g++ -U__GNUC__ -D__GNUC__=99 -U__clang__ "$@"'
    run -1 cuninja doctor -D tools.cxx=odd-c++
    says 'install ninja 1.10 or later' 'unsupported GNU version' 'choose a host compiler'
}
