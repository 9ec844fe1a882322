# From a save to the start of the run, under `cuninja watch`. The peers rebuild after the same edit.
# shellcheck disable=SC2034,SC2154,SC2164

# await TEXT: reads the watch's output up to that line.
await() {
    local line
    while read -r -t 300 -u "$watch_output" line; do
        echo "$line" >> "$work/watch.log"
        [ "$line" != "$1" ] || return 0
        [[ $line != 'cuninja: the build failed'* ]] || break
    done
    cat "$work/watch.log" >&2
    exit 1
}

set_number() { sed -i -E "s/= [0-9]+ \\+ BIAS/= $1 + BIAS/" "$EDITED"; }

# Each waits for the whole compile, so that the next contender has the machine to itself.
watched_edit() {
    local start=$EPOCHREALTIME
    set_number "$2"
    await running
    [ -z "$1" ] || awk -v OFS='\t' -v name="$workload: $1" -v start="$start" -v end="$EPOCHREALTIME" \
        'BEGIN { print name, "cuninja", end - start, 0, 0 }' >> "$results"
    await 'cuninja: waiting for a save'
}

edit_and_rebuild() {
    local scenario='from a kernel edit to the run, under watch'
    [ "$1" = cuninja ] || set_number $((7000 + round))
    case $1 in
    cuninja) watched_edit "$scenario" $((7000 + round)) ;;
    nvcc) measure "$scenario" nvcc "$NVCC" -O3 -gencode arch=compute_90,code=sm_90 -c "$EDITED" ;;
    *) build "$scenario" "$1" ;;
    esac
}

first_build() {
    [ "$1" != nvcc ] || return 0
    configure "$1" > /dev/null
    "$NINJA" -C build -j2 > /dev/null
}

# The first edit starts the warm compilers, and is not timed. The watch takes its default number of jobs: to the peers,
# which compile one file, -j makes no difference.
watch_rounds() {
    local watch_output watcher
    each first_build
    cd "$work/$workload/cuninja"
    exec {watch_output}< <(exec "$CUNINJA" watch --run 'echo running' 2>&1)
    watcher=$!
    await 'cuninja: waiting for a save'
    watched_edit '' 7000
    for ((round = 1; round <= rounds; round++)); do each edit_and_rebuild; done
    kill "$watcher"
    wait "$watcher"
    exec {watch_output}<&-
}

run_watch_kernels() {
    workload=kernels contenders=(cuninja nvcc)
    rm -rf "${work:?}/$workload"
    prepare
    keep_one_arch
    watch_rounds
}

run_watch_heavy() {
    workload=heavy contenders=(cuninja cmake 'cmake --threads' meson)
    rm -rf "${work:?}/$workload"
    prepare
    watch_rounds
}
