#!/usr/bin/env bats
# bats file_tags=once
load helpers

# many_kernels COUNT: a project in a folder of that name, where a stub gives that many kernels in place of cicc's.
many_kernels() {
    mkdir "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
    awk -v count="$1" 'BEGIN {
        print ".version 8.0\n.target sm_90\n.address_size 64"
        for (i = 0; i < count; i++) printf ".global .b8 $str$%d[3] = {%d, %d};\n", i, 1 + i % 100, 1 + i / 100
        for (i = 0; i < count; i++)
            printf ".visible .entry k%d()\n{\n\t.reg .b32 %%r<3>;\n\t.reg .b64 %%rd<2>;\n\tmov.u64 %%rd1, $str$%d;\n" \
                "\tmov.u32 %%r1, 41424344;\n\tst.u32 [%%rd1], %%r1;\n\tmov.u32 %%r2, 51525354;\n\tret;\n}\n", i, i
    }' > made.ptx
    echo 'int first;' > k.cu
    describe 'type: "ptx"'
    gen -D tools.launcher=stub-cicc -D tools.ptxas=stub-ptxas
}

# measure ARGUMENT...: adds a line with the most memory that the command took, in KiB.
measure() {
    python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, *sys.argv[1:])' cuninja "$@" >> memory
}

@test "four times the edited kernels take about four times the memory" {
    ! ldd "$(command -v cuninja)" | grep -q asan || skip "the sanitizer holds memory of its own"
    lean_headers
    script ../bin/stub-cicc 'case $1 in *cicc) while [ "$1" != -o ]; do shift; done; cp made.ptx "$2";; *) exec "$@";; esac'
    # Each changed base is assembled, to see whether its machine code is the same.
    script ../bin/stub-ptxas 'exec cp "$3" "$5"'
    local count
    for count in 200 800; do
        many_kernels "$count"
        edit_ptx 77777777 41424344 "$(cuninja ptx path k.cu)"
        measure ptx pin k.cu
        measure ptx status --check
        sed -i s/51525354/55555555/ made.ptx
        echo 'int second;' >> k.cu
        cuninja ptx status --kernel k0
        measure ptx merge
        measure ptx pin k.cu
        [ "$(grep -l 55555555 ptx/k.cu.pins/* | wc -l)" = "$count" ]
        measure ptx unpin k.cu
    done
    paste ../{200,800}/memory | awk -F '\t' '{ print } $2 + 0 > 5 * $1 { grows = 1 } END { exit grows }'
}
