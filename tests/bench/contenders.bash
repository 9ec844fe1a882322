# The same program, described for each build tool: sm_80, sm_90 and compute_90, at -O3. $RDC says whether it is relocatable.
PEERS=$TOOLS/extras/bin
CUNINJA=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/bin/cuninja
NINJA=${NINJA:-$(command -v ninja)}
# The peers' folder stays off PATH, where Meson would pick up sccache by itself.
MESON=("$PEERS/python" "$PEERS/meson")
ARCHS=(80-real 90)
GENCODE=(-gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_90,code=sm_90' -gencode 'arch=compute_90,code=compute_90')

describe_for() {
    local sources=(*.cu) flags
    case $1 in
    cuninja*)
        jq -n --argjson rdc "$RDC" --arg archs "${ARCHS[*]}" '{defaults: {archs: ($archs / " "), nvcc_flags: ["-O3"], rdc: $rdc},
            targets: {app: {type: "executable", sources: $ARGS.positional}}}' --args "${sources[@]}" > cuninja.json
        ;;
    cmake*)
        printf '%s\n' 'cmake_minimum_required(VERSION 3.24)' 'project(app CUDA)' "add_executable(app ${sources[*]})" \
            "set_target_properties(app PROPERTIES CUDA_ARCHITECTURES \"$(IFS=';' && echo "${ARCHS[*]}")\" CUDA_SEPARABLE_COMPILATION $RDC)" > CMakeLists.txt
        ;;
    meson)
        flags=$(printf "'%s', " "${GENCODE[@]}" "-rdc=$RDC")
        printf '%s\n' "project('app', 'cuda', default_options: ['buildtype=plain', 'warning_level=0'])" \
            "executable('app', $(printf "'%s', " "${sources[@]}") cuda_args: [$flags '-O3'], link_args: [$flags])" > meson.build
        ;;
    *)
        printf 'app: %s\n\t$(NVCC) %s $^ -o $@\n%%.o: %%.cu\n\t$(NVCC) %s -O3 -rdc=%s -c $< -o $@\n' \
            "${sources[*]/.cu/.o}" "${GENCODE[*]}" "${GENCODE[*]}" "$RDC" > Makefile
        ;;
    esac
}

# Sets the array $command.
configure_command() {
    local cmake=("$PEERS/cmake" -B build -G Ninja "-DCMAKE_MAKE_PROGRAM=$NINJA" "-DCMAKE_CUDA_COMPILER=$NVCC")
    case $1 in
    cuninja) command=("$CUNINJA" gen) ;;
    'cuninja, Make') command=("$CUNINJA" gen --backend make) ;;
    cmake) command=("${cmake[@]}" -DCMAKE_CUDA_FLAGS=-O3) ;;
    'cmake --threads') command=("${cmake[@]}" '-DCMAKE_CUDA_FLAGS=-O3 --threads=2') ;;
    'cmake, sccache') command=("${cmake[@]}" -DCMAKE_CUDA_FLAGS=-O3 "-DCMAKE_CUDA_COMPILER_LAUNCHER=$PEERS/sccache") ;;
    meson) command=(env "CUDACXX=$NVCC" "NINJA=$NINJA" "${MESON[@]}" setup build) ;;
    esac
}

configure() {
    configure_command "$1"
    "${command[@]}"
}

# Writes a script of the bare ptxas, fatbinary, as, ld -r and link that follow an edit of the PTX file $1, and prints its name.
write_bare_commands() {
    local unit stem
    unit=$(dirname "$1")
    stem=$(basename "$1" .compute_90.ptx)
    mkdir -p bare
    sed "s/{{section}}/.nv_fatbin/; s/{{label}}//; s/{{properties}}//; s|{{file}}|bare/$stem.fatbin_tmp|" \
        "${CUNINJA%/bin/*}/templates/fatbin-data.s" > "bare/$stem.fatbin-asm"
    "$NINJA" -C build -t commands app | grep -E ' (ptxas .*-arch=sm_90|fatbin |partial-link |link )' | grep -vE ' (frontend|host) --' |
        sed -E "s/.* -- //; s/ --then /\\n/" |
        sed -E "s#$unit/($stem\\.(sm_90\\.cubin|fatbin|o)_tmp|$stem\\.fatbin-(asm|data))#bare/\\1#g; s#build/app_tmp#bare/app#;
                s#$unit/($stem\\.(sm_90\\.cubin|o))( |\$)#bare/\\1_tmp\\3#" > bare/commands
    echo bare/commands
}
