# ZDOTDIR names xjob's folder until .zshrc has been found there. The user's files see their own.
__xjob_secret=$XJOB_SECRET __xjob_files=$XJOB_SHELL_FILES __xjob_start=$PWD
__xjob_id=$XJOB_ID __xjob_parents=$XJOB_PARENTS
if [[ -n $XJOB_ZDOTDIR ]]; then ZDOTDIR=$XJOB_ZDOTDIR; else unset ZDOTDIR; fi
unset XJOB_SECRET XJOB_SHELL_FILES XJOB_ZDOTDIR XJOB_LOGIN XJOB_START
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source "${ZDOTDIR:-$HOME}/.zshenv"
__xjob_zdotdir=${ZDOTDIR-}
ZDOTDIR=$__xjob_files
setopt rcs
