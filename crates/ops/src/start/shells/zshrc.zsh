# Reads the user's own files, then marks where commands begin and end.
if [[ -n $__xjob_zdotdir ]]; then ZDOTDIR=$__xjob_zdotdir; else unset ZDOTDIR; fi
[[ ${HISTFILE-} == $__xjob_files/* ]] && HISTFILE=${ZDOTDIR:-$HOME}/.zsh_history
[[ -r ${ZDOTDIR:-$HOME}/.zprofile ]] && source "${ZDOTDIR:-$HOME}/.zprofile"
[[ -r ${ZDOTDIR:-$HOME}/.zshrc ]] && source "${ZDOTDIR:-$HOME}/.zshrc"
builtin cd -q -- "$__xjob_start"
setopt interactive_comments

function __xjob_mark {
    builtin printf '\033]7770;%s%s%s\a' "$__xjob_secret" "$1" "$__xjob_secret" >/dev/tty
}

# The hooks have no stderr, so that `set -x` does not trace them.
function __xjob_typed {
    if [[ -o hist_ignore_space && $1 == ' '* || -n ${HISTORY_IGNORE-} && $1 == ${~HISTORY_IGNORE} ]]; then
        __xjob_mark "U$1"
    else
        __xjob_mark "T$1"
    fi
} 2>/dev/null

function __xjob_stages {
    __xjob_mark "Z$2"
    return $1
}

__xjob_kept=
function __xjob_keep {
    __xjob_kept+=$PREBUFFER$BUFFER BUFFER=
    __xjob_mark K
}

function __xjob_restore {
    BUFFER=$__xjob_kept$BUFFER __xjob_kept=
    CURSOR=${#BUFFER}
}

zle -N __xjob_keep
zle -N __xjob_restore
for __xjob_keymap in emacs viins vicmd; do
    bindkey -M $__xjob_keymap '^^k' __xjob_keep '^^r' __xjob_restore
done
unset __xjob_keymap

function __xjob_is_worth_history {
    [[ $1 != ' eval "$(xjob_job)"'* ]]
} 2>/dev/null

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
    local code=$?
    __xjob_end "D$code"
    __xjob_mend
    return $code
}

function __xjob_prompt {
    __xjob_end "P$?"
    export XJOB_ID=$__xjob_id XJOB_PARENTS=$__xjob_parents
    __xjob_mend
} 2>/dev/null

function __xjob_mend {
    emulate -L zsh
    precmd_functions=(__xjob_prompt ${precmd_functions:#__xjob_prompt})
    preexec_functions=(${preexec_functions:#__xjob_typed} __xjob_typed)
    # zsh draws its end-of-line mark before any hook runs, so the output must end in there.
    local over=$'%{\e]7770;'${__xjob_secret}O$__xjob_secret$'\a%}'
    [[ ${PROMPT_EOL_MARK-} == "$over"* ]] || PROMPT_EOL_MARK=$over${PROMPT_EOL_MARK-%B%S%#%s%b}
    typeset -g +x PROMPT_EOL_MARK
}

zshaddhistory_functions+=(__xjob_is_worth_history)
__xjob_mend
