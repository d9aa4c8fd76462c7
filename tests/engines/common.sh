# What the engines' scripts share. Each of them starts its engine in the folder DIR, puts its clients in DIR/bin,
# prints `ready`, and takes the engine down when its stdin closes. So none outlives a test that is killed.
# shellcheck shell=bash

set -eu
engines=$(dirname "$(realpath "$0")")
mkdir -p "$2/bin"
dir=$(realpath "$2")
cd "$dir"
started=()

serve() {
    echo ready
    cat >/dev/null
}

# Repeats a command until it succeeds, for so many seconds.
await() {
    local limit=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        if ((SECONDS > limit)); then
            echo "gave up waiting for: ${*:2}" >&2
            tail -n 5 ./*.log >&2
            exit 1
        fi
        sleep 0.05
    done
}

# Writes a client, which is this shell text. Each call's arguments are added to DIR/calls.
client() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$dir" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# Sets `port` to one that leads through the relay to port $2, in the network of process $1.
listen() {
    nsenter -t "$1" -n socat -d -d TCP-LISTEN:0,bind=127.0.0.1,fork,nodelay,backlog=128 \
        "EXEC:$engines/relay pass $dir $2,nofork" </dev/null >relay.log 2>&1 &
    started+=($!)
    await 10 grep 'listening on' relay.log
    # shellcheck disable=SC2034
    port=$(sed -n '/listening on/{s/.*://p;q}' relay.log)
}

# Runs `SCRIPT inside DIR` in namespaces that have no route out, and in cgroups (version 1) of these controllers.
# The cgroups are below the caller's, so that its limits still hold.
isolate() {
    local controller parent group
    for controller in "$@"; do
        parent=/sys/fs/cgroup/$controller$(grep -E "[:=]$controller:" /proc/self/cgroup | cut -d: -f3)
        group=$parent/xjob-test-$$
        mkdir "$group"
        echo "$group" >>cgroups
        [[ $controller != cpuset ]] || for list in cpus mems; do cat "$parent/cpuset.$list" >"$group/cpuset.$list"; done
    done
    (
        while read -r group; do echo "$BASHPID" >"$group/cgroup.procs"; done <cgroups
        exec unshare --net --mount --uts --cgroup --pid --fork --kill-child --mount-proc \
            "$engines/${0##*/}" inside "$dir"
    ) </dev/null >inside.log 2>&1 &
    started+=($!)
    echo $! >pid
    await 20 test -e isolated
}

# The first step inside those namespaces.
mount_cgroups() {
    local controller
    mount -t tmpfs tmpfs /sys/fs/cgroup
    for controller in "$@"; do
        mkdir "/sys/fs/cgroup/$controller"
        mount -t cgroup -o "${controller/systemd/none,name=systemd}" cgroup "/sys/fs/cgroup/$controller"
    done
    ip link set lo up
    touch isolated
}

take_down() {
    local group
    set +e
    exec 2>/dev/null
    kill -KILL "${started[@]}"
    "$engines/relay" cut "$dir"
    wait
    while read -r group; do
        for _ in {1..200}; do
            find "$group" -depth -type d -delete && break
            sleep 0.05
        done
    done <cgroups
}

[[ $1 == inside ]] || trap take_down EXIT
