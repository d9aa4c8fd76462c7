# shellcheck shell=sh
# Drops the input that a command has left unread, which the shell would take for its next command.
command -p rm -f -- "$1" 2>/dev/null
settings=$(command -p stty -g)
command -p stty -icanon min 0 time 0 && command -p cat >/dev/null
command -p stty "$settings"
