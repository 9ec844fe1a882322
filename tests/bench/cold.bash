# Cold builds for sm_90, by description and by the nvcc wrapper, of sources that begin alike and of sources that do not.
# The forks of held compilers are no children of a build, so the CPU time and memory in these rows leave them out.
# shellcheck disable=SC2034,SC2154
OPERATORS=$(cd "$(dirname "${BASH_SOURCE[0]}")/../workloads/operators" && pwd)
[ -z "${ALIKE:-}" ] || ALIKE=$(realpath "$ALIKE")

write_tensor_operators() {
    RDC=false
    cp "$OPERATORS/tensor.cuh" .
    local i
    for ((i = 1; i <= 24; i++)); do sed "s/@N@/$i/g" "$OPERATORS/operator.cu.in" > "operator$i.cu"; done
    echo 'int main() {}' >> operator1.cu
}

# ALIKE names a folder of other sources and headers, with no main function.
write_alike() {
    if [ -z "${ALIKE:-}" ]; then
        write_tensor_operators
        return
    fi
    RDC=false
    find "$ALIKE" -type f \( -name '*.cu' -o -name '*.cuh' -o -name '*.h' \) -exec cp {} . \;
    local sources=(*.cu)
    echo 'int main() {}' >> "${sources[0]}"
}

# Each begins with code of its own, so only what nvcc includes in every source is common.
write_unlike() {
    write_tensor_operators
    rm operator[7-9].cu operator??.cu
    local i
    for ((i = 1; i <= 6; i++)); do sed -i "1i struct First$i;" "operator$i.cu"; done
}

cold_by_wrapper() {
    rm -rf .cuninja ./*.o app
    measure 'cold build, by the nvcc wrapper' wrapper make -j2 "NVCC=$CUNINJA-nvcc"
}

cold_builds() {
    local peers ARCHS=(90) GENCODE=(-gencode 'arch=compute_90,code=sm_90' -gencode 'arch=compute_90,code=compute_90')
    # Each of cuninja's builds follows a peer's, so that neither gets the memory that the other has just left.
    contenders=(cmake cuninja meson)
    prepare wrapper
    for ((round = 1; round <= rounds; round++)); do
        each cold
        cd "$work/$workload/wrapper" || return
        cold_by_wrapper
    done
    # The peers' times stand for both ways.
    peers=$(sed -nE "s/^($workload: cold build)(\t(cmake|meson)\t)/\1, by the nvcc wrapper\2/p" "$results")
    echo "$peers" >> "$results"
}

run_alike() { cold_builds; }
run_unlike() { cold_builds; }
