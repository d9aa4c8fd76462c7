# shellcheck shell=sh disable=SC3045
# All that xjob runs inside a container. It needs only sh and sleep there.
#
# A job's processes are known by a tag in their limit on file locks, which Linux does not enforce,
# and which a process keeps whatever it does to its session, its parent or its environment.
action=$1 tag=$2
shift 2

# These start no process, so that they work in a container that is at its limit of those.
has_tag() {
    while read -r _ what kind soft _; do
        # shellcheck disable=SC2254
        [ "$what $kind" = 'file locks' ] && case $soft in $tag) return 0 ;; *) return 1 ;; esac
    done <"$1/limits"
    return 1
}

is_alive() {
    while read -r name state _; do
        [ "$name" = State: ] && case $state in [ZX]) return 1 ;; *) return 0 ;; esac
    done <"$1/status"
    return 1
}

# Sets `pids`, and fails if there is none.
find_tagged() {
    pids=
    for process in /proc/[0-9]*; do
        has_tag "$process" && is_alive "$process" && pids="$pids ${process#/proc/}"
    done 2>/dev/null
    [ -n "$pids" ]
}

signal() {
    # shellcheck disable=SC2086
    find_tagged && { kill -s "$1" $pids 2>/dev/null || :; }
}

case $action in
run)
    merges=$1 leftovers=$2 names=$3
    shift 3
    [ "$merges" = yes ] && exec 2>&1
    : >/dev/shm/.xjob-used
    for name in $names; do eval "export $name=\"\$XJOB_INSIDE_$name\"; unset XJOB_INSIDE_$name"; done
    if [ "$1 $2" = 'bash --norc' ] && ! command -v bash >/dev/null; then
        shift 2
        set -- sh "$@"
    fi
    if [ "${1#*/}" = "$1" ] && ! command -v "$1" >/dev/null; then
        printf '%s: command not found\n' "$1" >&2
        exit 127
    fi
    # This shell outlives the command, to see what that leaves, and says nothing of its death.
    trap : INT QUIT
    exec 9>&2 2>/dev/null
    (ulimit -x "$tag" || ulimit -w "$tag" || exit 125; exec "$@" 2>&9 9>&-)
    status=$?
    [ -n "$leftovers" ] && find_tagged && : >"$leftovers"
    exit "$status"
    ;;
signal)
    signal "$1"
    [ "$1" = TERM ] && signal CONT
    [ "$1" = KILL ] && while signal KILL; do :; done
    exit 0
    ;;
wait)
    while find_tagged; do sleep 1; done
    ;;
idle)
    ! find_tagged
    ;;
keep)
    step=$1 steps=$2 idle=0
    while [ "$idle" -lt "$steps" ]; do
        sleep "$step"
        idle=$((idle + 1))
        if [ ! -s /dev/shm/.xjob-used ] || find_tagged; then idle=0; fi
        echo seen >/dev/shm/.xjob-used
    done
    ;;
esac
