# For tests of `cuninja watch`. What it prints goes into ../log.
teardown() {
    [ -z "${watcher:-}" ] || end_with TERM
    [ ! -f ../log ] || cat ../log
}

count() { grep -c -- "$1" ../log || true; }
has_printed() { [ "$(count "$1")" -ge "${2:-1}" ]; }
builds() { count '^cuninja: \(built in\|the build failed after\) [0-9.]* s$'; }
is_gone() { ! kill -0 "$1" 2> /dev/null; }

launch() {
    : > ../log
    rests=0
    cuninja watch "$@" >> ../log 2>&1 3>&- &
    watcher=$!
}

end_with() {
    local pid=$watcher
    watcher=
    kill "-$1" "$pid" && wait "$pid"
}

# ends_by_itself STATUS
ends_by_itself() {
    local pid=$watcher status=0
    watcher=
    wait "$pid" || status=$?
    [ "$status" = "$1" ]
}

# rests_after BUILDS: waits until the watch is idle again, which must have taken that many builds in all.
rests_after() {
    wait_until has_printed 'waiting for a save' $((rests += 1))
    [ "$(builds)" = "$1" ] || die "$(builds) builds, expected $1"
}

# kill -9 for the watch and all that it has started, each stopped first so that none can clean up.
kill_watch() {
    local pids=$watcher found=$watcher
    while [ -n "$found" ]; do
        # shellcheck disable=SC2086
        kill -STOP ${found//,/ } 2> /dev/null || true
        found=$(pgrep -d, -P "$found" || true)
        pids+=" ${found//,/ }"
    done
    # shellcheck disable=SC2086
    kill -9 $pids 2> /dev/null || true
    ends_by_itself 137
}
