# Read after the user's own files. It marks where commands begin and end.
set -gu __xjob_secret $XJOB_SECRET
set -gu __xjob_files $XJOB_SHELL_FILES
set -gu __xjob_id $XJOB_ID
set -gu __xjob_parents $XJOB_PARENTS
builtin cd $XJOB_START
set -e XJOB_SECRET XJOB_SHELL_FILES XJOB_START XJOB_LOGIN

function __xjob_mark
    printf '\e]7770;%s%s%s\a' $__xjob_secret $argv[1] $__xjob_secret >/dev/tty
end

function __xjob_typed --on-event fish_preexec
    if string match -q -- ' *' $argv[1]; or test -n "$fish_private_mode"
        __xjob_mark "U$argv[1]"
    else
        __xjob_mark "T$argv[1]"
    end
end

function __xjob_stages
    __xjob_mark "Z$argv[2]"
    return $argv[1]
end

set -gu __xjob_kept ''
function __xjob_keep
    set -l between ''
    for line in (commandline)
        set -g __xjob_kept "$__xjob_kept$between$line"
        set between \n
    end
    commandline ''
    __xjob_mark K
end

function __xjob_restore
    commandline --cursor 0
    commandline --insert -- $__xjob_kept
    set -g __xjob_kept ''
end

for __xjob_mode in default insert
    bind -M $__xjob_mode \x1ek __xjob_keep
    bind -M $__xjob_mode \x1er __xjob_restore
end
set -e __xjob_mode

function xjob_job
    read -lz text <$__xjob_files/command
    printf %s $text
end

function __xjob_end
    __xjob_mark O
    test -e $__xjob_files/input; and /bin/sh $__xjob_files/drain.sh $__xjob_files/input </dev/tty
    /usr/bin/env -0 >$__xjob_files/variables
    __xjob_mark "$argv[1];$PWD"
end

function xjob_done --on-event fish_postexec
    set -l code $status
    __xjob_end D$code
    return $code
end

function __xjob_prompt --on-event fish_prompt
    set -l code $status
    /usr/bin/env -0 >$__xjob_files/variables
    __xjob_mark "P$code;$PWD"
    set -gx XJOB_ID $__xjob_id
    set -gx XJOB_PARENTS $__xjob_parents
end
