complete -c xbg -s e -l env -d 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' -r
complete -c xbg -l env-file -d 'Set the variables in a .env file (repeatable)' -r -F
complete -c xbg -s C -l cwd -d 'Run in this folder' -r -f -a "(__fish_complete_directories)"
complete -c xbg -s t -l timeout -d 'Kill the job and all it started after this long, in the background too' -r
complete -c xbg -s n -l name -d 'Name the job; a running job\'s name is an error' -r
complete -c xbg -l wake -d 'Return when the output matches; the job runs on (repeatable)' -r
complete -c xbg -l fail-on -d 'Return 1 when the output matches; the job runs on (repeatable)' -r
complete -c xbg -l after -d 'Start once this job has succeeded or is ready, and get its ports (repeatable)' -r -f -a "(xjob names 2>/dev/null)"
complete -c xbg -l retry -d 'Run it again after a failure, up to this many more times' -r
complete -c xbg -l max-wait -d 'Wait this long for a wake condition, then return 75 [default: 60s]' -r
complete -c xbg -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xbg -s c -d 'Run this shell text, as sh -c does' -r
complete -c xbg -l script -d 'Run a file as its #! line says, or the shell text on stdin for -' -r -F
complete -c xbg -l shell -d 'bash, sh, zsh, fish, pwsh or a path [default: bash]' -r
complete -c xbg -l term -d 'Run it in the lasting shell of this name, where cd and export carry over' -r
complete -c xbg -l stdin -d 'Give it no input (null), a pipe that stays open (open), or this call\'s own (inherit)' -r -f -a "null\t''
open\t''
inherit\t''"
complete -c xbg -l secret -d 'Mask this variable\'s value, and keep it out of a sandbox (repeatable)' -r
complete -c xbg -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xbg -l encoding -d 'Read its output as this, such as windows-1252 [default: utf-8]' -r
complete -c xbg -l max-log -d 'Past this, keep only the log\'s start and end [default: 4GiB]' -r
complete -c xbg -l wake-port -d 'Return when the job listens on this TCP port, or on any' -r
complete -c xbg -l wake-cmd -d 'Return when this probe, retried, exits 0' -r
complete -c xbg -l quiet-after -d 'Report it as quiet after this long without output [default: 60s]' -r
complete -c xbg -l stuck-after -d 'Report it as stuck after this long without progress [default: 5m]' -r
complete -c xbg -l notify -d 'Run this on each of its events, with the event\'s JSON on stdin' -r
complete -c xbg -l grace -d 'Time between TERM and KILL [default: 5s]' -r
complete -c xbg -l stop-signal -d 'Begin a stop or a timeout with this signal, instead of TERM' -r
complete -c xbg -l spare -d 'Leave this shared daemon running when the job ends or is stopped (repeatable)' -r
complete -c xbg -l tie -d 'Stop the job when this process ends' -r
complete -c xbg -l max-memory -d 'Kill the job when its processes together use more memory' -r
complete -c xbg -l retry-delay -d 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' -r
complete -c xbg -l free-port -d 'Set this variable to a free TCP port (repeatable)' -r
complete -c xbg -l queue -d 'Take turns with the other jobs of this queue, N at a time [default N: 1]' -r
complete -c xbg -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xbg -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xbg -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xbg -l sandbox -d 'none, os or container; the strictest source wins' -r
complete -c xbg -l net -d 'With off, it has no network' -r -f -a "on\t''
off\t''"
complete -c xbg -l mount -d 'Also let it write this folder, or with :ro read it (repeatable)' -r
complete -c xbg -l image -d 'The image of a container, or for --on kube' -r
complete -c xbg -l memory -d 'Its memory limit, on Slurm and Kubernetes too' -r
complete -c xbg -l cpus -d 'How many cores it gets, on Slurm and Kubernetes too' -r
complete -c xbg -l pids -d 'How many processes it may have' -r
complete -c xbg -l publish -d 'Offer this port of it on loopback (repeatable)' -r
complete -c xbg -l on -d 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' -r
complete -c xbg -l remote-dir -d 'Run in this folder there' -r -f
complete -c xbg -l gpus -d 'Ask Slurm or Kubernetes for this many GPUs' -r
complete -c xbg -l on-arg -d 'Pass this argument to ssh, sbatch or kubectl (repeatable)' -r
complete -c xbg -l wake-url -d 'Return when it serves a local URL that it printed'
complete -c xbg -l expect-quiet -d 'It is a server or a watcher: never report its silence, and keep its stdin open'
complete -c xbg -l tty -d 'Run it on a pseudo-terminal, which xsend and xjob attach can type into'
complete -c xbg -l wrapped -d 'A hook has put this call around a command that an agent typed'
complete -c xbg -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xbg -l argv -d 'Use no shell, even for one operand'
complete -c xbg -l pipefail -d 'Fail if any stage of a pipeline fails'
complete -c xbg -l login -d 'Run it in your $SHELL, with your profile\'s variables and aliases'
complete -c xbg -l clean-env -d 'Start from only PATH, HOME, USER and LANG'
complete -c xbg -l split -d 'Record stdout and stderr apart'
complete -c xbg -l pin -d 'Never remove the job for age or size'
complete -c xbg -l no-wait -d 'Return at once, and leave the wake conditions armed'
complete -c xbg -l may-fail -d 'Its failure does not count for xcheck --green'
complete -c xbg -l reuse -d 'Take the running job of that name, if it is the same command'
complete -c xbg -l replace -d 'Stop the running job of that name first'
complete -c xbg -s h -l help -d 'Print help'
complete -c xbg -s V -l version -d 'Print version'
