# A small program whose host and device code both depend on the macro N, in any kind of build: $DOOR is ninja, make or
# wrapper. Loaded after helpers.bash.
DOOR=$BACKEND

use_wrapper() { DOOR=wrapper; }

# each_door COMMAND...: for the back end, and with Ninja's turn for the nvcc wrapper too. Each has a project of its own, so
# that no door's writes prompt another to look again.
each_door() {
    local DOOR doors=("$BACKEND")
    [ "$BACKEND" != ninja ] || doors+=(wrapper)
    for DOOR in "${doors[@]}"; do
        echo "door: $DOOR"
        mkdir -p "$BATS_TEST_TMPDIR/$DOOR/project"
        cd "$BATS_TEST_TMPDIR/$DOOR/project" || return
        "$@"
    done
}

# number_program LINE...: the lines come first, and define N.
number_program() {
    lean_headers
    printf '%s\n' "$@" '__global__ void k(int *out) { *out = 41424340 + N; }' 'int main() { printf("%d\n", N); }' > k.cu
    with_flags ''
}

# with_flags NVCC_FLAGS
with_flags() {
    if [ "$DOOR" != wrapper ]; then
        describe "nvcc_flags: (\"$1\" / \" \")"
        gen
        return
    fi
    printf '%s\n' 'NVCC := cuninja-nvcc -gencode arch=compute_90,code=sm_90' 'app: k.o; $(NVCC) k.o -o $@' \
        "k.o: k.cu; \$(NVCC) $1 -c k.cu" '-include .cuninja/deps.mk' > Makefile
}

app() {
    if [ "$DOOR" = wrapper ]; then echo ./app; else echo build/app; fi
}

door_ptx() { cuninja ptx path k.cu; }

# As users build every day, with no word to cuninja.
door_build() {
    if [ "$DOOR" = wrapper ]; then run -0 make; else plain_build; fi
}

# A Makefile's audit cannot see the environment, so the nvcc wrapper is forced.
build_for_environment() {
    if [ "$DOOR" = wrapper ]; then run -0 make -B; else plain_build; fi
}

# Every change must meet a build at rest: one with work left could come across it by luck.
door_is_settled() {
    if [ "$DOOR" = wrapper ]; then
        make -q
        return
    fi
    door_build
    ran ''
}

rebuild() {
    door_build
    door_is_settled
}

host_prints() {
    local printed
    printed=$("$(app)")
    [ "$printed" = "$1" ] || die "the program prints $printed, not $1"
}

device_has() { holds "$(app)" $((41424340 + $1)) || die "the device code is not that of $1"; }

program_has() {
    host_prints "$1"
    device_has "$1"
}

rebuilds_to() {
    rebuild
    program_has "$1"
}

# old_file PATH LINE...: as an archive or a package would bring it, so that its date gives nothing away.
old_file() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" > "$1.new"
    touch -d 2001-01-01 "$1.new"
    mv "$1.new" "$1"
}

# with_ninja FOLDER: of the checkout's tools.
with_ninja() {
    [ -x "$TOOLS/$1/bin/ninja" ] || skip "no Ninja in $TOOLS/$1"
    ln -sf "$TOOLS/$1/bin/ninja" ../bin/ninja
}
