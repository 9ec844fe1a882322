# Tools from conda-forge, kept in the checkout. Sourced by the scripts and the tests.
TOOLS=${CUNINJA_TOOLS:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools}

# from_conda NAME PACKAGE...: installs the packages into $TOOLS/NAME, once.
from_conda() {
    local prefix=$TOOLS/$1 installer
    shift
    [ -f "$prefix/.complete" ] && return
    installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    mkdir -p "$TOOLS"
    if ! "$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" > "$prefix.log" 2>&1; then
        tail -n 20 "$prefix.log" >&2
        echo "$installer failed; $prefix.log has all that it said." >&2
        return 1
    fi
    touch "$prefix/.complete"
}

# toolkit_from_conda 12.0|...|newest
toolkit_from_conda() {
    local extra=cuda-version=$1
    [ "$1" = newest ] && extra=cuda-driver-dev
    from_conda "cuda-$1" "$extra" cuda-nvcc cuda-cudart-dev cuda-cudart-static
}

EXTRAS=(cuda-cuobjdump cuda-nvdisasm ccache sccache cmake meson ninja)

# The newest toolkit is complete, which device LTO needs.
extras_from_conda() {
    from_conda extras "${EXTRAS[@]}" && toolkit_from_conda newest
}

# The oldest that cuninja supports.
old_ninja_from_conda() {
    from_conda ninja-1.10 ninja=1.10
}

# Sets NVCC to the machine's nvcc, or else to the checkout's.
use_toolkit() {
    local candidate
    for candidate in "${NVCC:-}" "${CUDACXX:-}" "${CUDA_HOME:-}/bin/nvcc" "${CUDA_PATH:-}/bin/nvcc" nvcc \
        /usr/local/cuda/bin/nvcc "$TOOLS/cuda-newest/bin/nvcc"; do
        NVCC=$(command -v "$candidate") && export NVCC && return
    done
    return 1
}

has_gpu() {
    nvidia-smi -L 2> /dev/null | grep -q GPU
}
