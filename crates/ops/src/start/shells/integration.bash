# shellcheck shell=bash disable=SC1090,SC1091,SC2016
# Read in the place of ~/.bashrc. It reads the user's own files, then marks where commands begin and end.
# Without PS0, a person's running command would look like an idle prompt.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
    echo "a named terminal needs bash 4.4 or later; install that, or give --shell zsh"
    builtin exit 1 2>/dev/null
fi
__xjob_secret=$XJOB_SECRET __xjob_files=$XJOB_SHELL_FILES __xjob_start=$PWD
__xjob_id=$XJOB_ID __xjob_parents=$XJOB_PARENTS __xjob_prompted=
[[ -n $XJOB_LOGIN && -r /etc/profile ]] && . /etc/profile
unset XJOB_SECRET XJOB_SHELL_FILES XJOB_LOGIN XJOB_START

__xjob_profile=
for __xjob_file in ~/.bash_profile ~/.bash_login ~/.profile; do
    if [[ -r $__xjob_file ]]; then
        __xjob_profile=$(<"$__xjob_file")
        . "$__xjob_file"
        break
    fi
done
[[ $__xjob_profile != *bashrc* && -r ~/.bashrc ]] && . ~/.bashrc
unset __xjob_file __xjob_profile
builtin cd -- "$__xjob_start" || :

# The profile may have locked the variables that the hooks below set.
__xjob_locked=$(builtin readonly -p)$'\n'
for __xjob_name in PROMPT_COMMAND PS0 PS2 HISTCONTROL HISTIGNORE; do
    if [[ $__xjob_locked == *" $__xjob_name"[=$'\n']* ]]; then
        echo "the profile makes $__xjob_name read-only; have it skip that when XJOB_ID is set, or give --shell zsh"
        builtin exit 1 2>/dev/null
    fi
done
unset __xjob_name __xjob_locked

# A typed command's text comes from the history, so none may be left out of it. One that the user
# wants left out is taken out again afterwards, and is recorded nowhere.
__xjob_ignored=(' eval "$(xjob_job)"*')
function __xjob_take_over_history {
    local patterns
    [[ ${HISTCONTROL-} != *ignore[sb]* ]] || __xjob_ignored+=(' *')
    HISTCONTROL=${HISTCONTROL-}
    HISTCONTROL=${HISTCONTROL//ignoreboth/ignoredups}
    HISTCONTROL=${HISTCONTROL//ignorespace/}
    if [[ -n ${HISTIGNORE-} ]]; then
        IFS=: builtin read -r -a patterns <<<"$HISTIGNORE"
        __xjob_ignored+=("${patterns[@]}")
    fi
    unset HISTIGNORE
}

function __xjob_is_ignored {
    local pattern
    for pattern in "${__xjob_ignored[@]}"; do
        # shellcheck disable=SC2053
        [[ $1 != $pattern ]] || return 0
    done
    return 1
}

function __xjob_mark {
    builtin printf '\033]7770;%s%s%s\a' "$__xjob_secret" "$1" "$__xjob_secret" >/dev/tty
}

function __xjob_typed {
    local entry
    entry=$(HISTTIMEFORMAT='' builtin history 1)
    entry=${entry#*[0-9][ *] }
    if [[ -z $__xjob_has_history ]] || __xjob_is_ignored "$entry"; then
        __xjob_mark "U$entry"
    else
        __xjob_mark "T$entry"
    fi
}

function __xjob_stages {
    __xjob_mark "Z$2"
    return "$1"
}

__xjob_kept=
function __xjob_keep {
    __xjob_kept+=$READLINE_LINE READLINE_LINE='' READLINE_POINT=0
    __xjob_mark K
}

function __xjob_restore {
    READLINE_LINE=$__xjob_kept$READLINE_LINE __xjob_kept=
    READLINE_POINT=${#READLINE_LINE}
}

for __xjob_keymap in emacs vi-insert vi-command; do
    builtin bind -m $__xjob_keymap -x '"\C-^k": __xjob_keep' 2>/dev/null
    builtin bind -m $__xjob_keymap -x '"\C-^r": __xjob_restore' 2>/dev/null
done
unset __xjob_keymap

function xjob_job {
    builtin printf %s "$(<"$__xjob_files/command")"
}

function __xjob_end {
    __xjob_mark O
    [[ ! -e $__xjob_files/input ]] || /bin/sh "$__xjob_files/drain.sh" "$__xjob_files/input" </dev/tty
    command -p env -0 >|"$__xjob_files/variables" 2>/dev/null || :
    __xjob_mark "$1;$PWD"
}

function xjob_done {
    local status=$?
    __xjob_end "D$status"
    __xjob_hook
    return "$status"
}

function __xjob_prompt {
    local status=$? entry number
    __xjob_end "P$status"
    __xjob_prompted=yes
    export XJOB_ID=$__xjob_id XJOB_PARENTS=$__xjob_parents
    entry=$(HISTTIMEFORMAT='' builtin history 1)
    if [[ -n $entry ]] && __xjob_is_ignored "${entry#*[0-9][ *] }"; then
        number=${entry%%[0-9][ *] *}
        builtin history -d "${entry:0:${#number}+1}"
    fi
    return "$status"
}

# The hooks run with no stderr, so that `set -x` does not trace them.
function __xjob_hook {
    local others=${PROMPT_COMMAND-}
    [[ $others == '{ __xjob_prompt'* ]] || PROMPT_COMMAND[0]=$'{ __xjob_prompt; } 2>/dev/null\n'${others//__xjob_prompt/:}
    [[ ${PROMPT_COMMAND[*]} == *__xjob_mend* ]] || PROMPT_COMMAND+=('{ __xjob_mend; } 2>/dev/null')
    [[ ${PS0-} == *__xjob_typed* ]] || PS0+='$({ __xjob_typed; } 2>/dev/null)'
    [[ ${PS2-} == *__xjob_mark* ]] || PS2+='$(__xjob_mark C)'
    __xjob_has_history=
    [[ :$SHELLOPTS: != *:history:* ]] || __xjob_has_history=yes
    __xjob_take_over_history
}

# From bash 5.1 on this runs too, and so mends the hooks after a typed command has replaced them.
function __xjob_mend {
    local status=$?
    [[ -n $__xjob_prompted ]] || __xjob_end "P$status"
    __xjob_prompted=
    __xjob_hook
    return "$status"
}

__xjob_hook
export -n PS0 PS2
true
