# Runs a command where there is no xjob, and tells of it by marks in its output.
# The lines before this one set the xjob_ variables, and define xjob_prepare and xjob_command.
# shellcheck shell=sh disable=SC2154,SC2317

mark() { printf '\036%s %s\n' "$xjob_name" "$*" >&3; }
ignore_signals() { trap '' HUP INT QUIT TERM USR1 USR2; }

# The processes that were started with this variable, which outlasts setsid.
# With -F, BusyBox's grep would stop at the first NUL.
tagged() { grep -ls "$1=$xjob_name" /proc/[0-9]*/environ; }

kill_tagged() {
    for _ in 1 2 3 4 5 6 7 8; do
        xjob_files=$(tagged "$1")
        [ -n "$xjob_files" ] || break
        for xjob_file in $xjob_files; do
            xjob_file=${xjob_file#/proc/}
            kill -s KILL "${xjob_file%/*}"
        done
    done
}

# Process 1 has a container to itself, and is spared by a signal to all.
signal_all() { if [ $$ = 1 ]; then kill -s "$1" -- -1; else kill -s "$1" 0; fi; }
kill_all() { if [ $$ = 1 ]; then signal_all KILL; else kill_tagged XJOB_REMOTE; fi; }

# Unlike sleep alone, it lets a trap run.
nap() {
    xjob_time=$1
    sleep 0.0 || xjob_time=$((${1%.*} + 1))
    until
        XJOB_TIMER=$xjob_name sleep "$xjob_time" 3>&- &
        wait $!
    do :; done
}

finish_off() {
    trap '' URG
    kill_all
    # A command that has cleared its environment is still in this process group.
    nap 2
    signal_all KILL
}

# URG is how a stop on Slurm says that the grace is over.
watch_over() {
    ignore_signals
    trap finish_off URG
    nap "$xjob_timeout"
    mark timeout
    [ "$xjob_grace" = 0.000 ] || signal_all "$xjob_stop_signal"
    nap "$xjob_grace"
    finish_off
}

# A beat that is missing shows that a part of the log has been rotated away.
beat() {
    ignore_signals
    trap 'mark beat "$xjob_beat"; exit' ALRM
    while nap 3; do
        mark beat "$xjob_beat"
        xjob_beat=$((xjob_beat + 1))
    done
}

open_fifo() {
    xjob_fifo=$(mktemp -u) && mkfifo -m 600 "$xjob_fifo" || exit 125
}

# The command writes to a pipe, since `>/dev/stdout` would truncate a file.
copy_to() {
    open_fifo
    (
        ignore_signals
        exec cat <"$xjob_fifo" >>"$xjob_spool/$2" 3>&- 4>&-
    ) &
    xjob_copiers="$xjob_copiers $!"
    eval "exec $1>\"\$xjob_fifo\""
    rm -f "$xjob_fifo"
}

leave() {
    if [ -n "$xjob_spool" ]; then
        [ -z "$xjob_is_split" ] || mark end "$1" 3>&4
        exec 3>&- 4>&-
        # shellcheck disable=SC2086
        (nap 10 && kill -s KILL $xjob_copiers) &
        xjob_limit=$!
        # shellcheck disable=SC2086
        wait $xjob_copiers
        kill -s KILL "$xjob_limit"
        kill_tagged XJOB_TIMER
    fi
    exit "$1"
}

refuse() {
    mark "$1"
    leave 125
}

main() {
    unset XJOB_SCRIPT
    xjob_signal='' xjob_copiers='' xjob_beater='' xjob_beat=1
    trap 'xjob_signal=TERM' TERM
    trap ': "${xjob_signal:=other}"' HUP INT QUIT USR1 USR2 URG
    exec 3>&1 4>&1
    if [ -n "$xjob_spool" ]; then
        # Whoever makes this file first decides whether the command runs, so it cannot run twice.
        (set -C && : >"$xjob_spool/claim") || exit 125
        copy_to 3 stdout
        exec 4>&3
        [ -z "$xjob_is_split" ] || copy_to 4 stderr
        [ -z "$xjob_is_server" ] || { open_fifo && exec <>"$xjob_fifo" && rm -f "$xjob_fifo"; }
        eval "export HOME=~$(id -un) USER=$(id -un) LOGNAME=$(id -un)"
    fi
    exec >/dev/null 2>&1

    command -v sleep || refuse no-sleep
    [ -z "$xjob_folder" ] || CDPATH='' cd -- "$xjob_folder" || refuse no-folder
    (xjob_prepare 2>&4) || refuse no-command

    mark start
    watch_over 4>&- &
    xjob_watcher=$!
    if [ -z "$xjob_spool" ]; then
        beat 4>&- &
        xjob_beater=$!
    fi

    # A shell says so on its stderr when a signal has ended its child, which the status alone does not tell.
    xjob_notes=${xjob_spool:-/dev}/termination-log
    command exec 2>"$xjob_notes"
    (
        exec >&3 2>&4 3>&- 4>&-
        xjob_prepare
        XJOB_REMOTE=$xjob_name
        export XJOB_REMOTE
        xjob_command
    )
    xjob_status=$?
    exec 2>/dev/null
    xjob_ending="end $xjob_status"
    if [ "$xjob_status" -gt 128 ] && [ -s "$xjob_notes" ]; then
        xjob_ending="$xjob_ending $(kill -l "$xjob_status")"
    fi
    [ -z "$xjob_signal" ] || mark signalled "$xjob_signal"
    ignore_signals
    kill -s KILL "$xjob_watcher"

    # A filter, as in `command > >(tee log)`, gets a moment to finish.
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        if [ -z "$(tagged XJOB_REMOTE)" ] || ! sleep 0.1; then break; fi
    done
    if [ -n "$xjob_beater" ]; then
        kill -s ALRM "$xjob_beater"
        wait "$xjob_beater"
    fi
    kill_all
    mark "$xjob_ending"
    # The engine's own record must not show a success for a job that it has cut short.
    [ "$xjob_signal$xjob_status" != TERM0 ] || xjob_status=143
    leave "$xjob_status"
}

# Slurm's own TERM, as at a preemption, may reach only this process, and a shell that waits for a command in the
# foreground runs no trap. So the work goes on in the background. A sleeper's death shows that the group has had TERM.
pass_on_term() {
    (trap '' HUP INT QUIT USR1 USR2 && XJOB_TIMER=$xjob_name exec sleep 999999999) &
    xjob_sleeper=$!
    trap 'trap : TERM; sleep 0.1; ! kill -s 0 "$xjob_sleeper" || kill -s TERM 0' TERM
    trap : HUP INT QUIT USR1 USR2
    main &
    xjob_main=$!
    until
        wait "$xjob_main"
        xjob_status=$?
        ! kill -s 0 "$xjob_main"
    do :; done
    kill -s KILL "$xjob_sleeper"
    exit "$xjob_status"
}

# In the background, a shell other than bash would leave the command deaf to INT and QUIT.
if [ -n "$xjob_spool" ]; then
    [ -n "$BASH" ] || ! command -v bash || exec bash --posix "$0"
    (trap 'exit 0' INT && sh -c 'kill -s INT $PPID' && exit 1) &
    ! wait $! || pass_on_term
fi
main
