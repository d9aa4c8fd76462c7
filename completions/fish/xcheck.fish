complete -c xcheck -l wake -d 'Return when the output matches; the job runs on (repeatable)' -r
complete -c xcheck -l fail-on -d 'Return 1 when the output matches; the job runs on (repeatable)' -r
complete -c xcheck -l wake-port -d 'Return when the job listens on this TCP port, or on any' -r
complete -c xcheck -l wake-cmd -d 'Return when this probe, retried, exits 0' -r
complete -c xcheck -l max-wait -d 'Return 75 after this long; the job runs on [default: 100s for an agent; else 60s with --wake]' -r
complete -c xcheck -s t -l timeout -r
complete -c xcheck -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xcheck -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xcheck -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xcheck -s w -l wait -d 'Block until the jobs have ended'
complete -c xcheck -l any -d 'Block until the first of them has'
complete -c xcheck -l fail-fast -d 'Block until they have ended, or one has failed; the others run on'
complete -c xcheck -s f -l follow -d 'Stream the output until they have ended'
complete -c xcheck -l watch -d 'Block until there is news: an end, or an unread event'
complete -c xcheck -l events -d 'Print the owner\'s unread events; with --watch or --follow, wait for more'
complete -c xcheck -l green -d 'Exit 0 if the owner has no open failure, 1 if it has, 75 while a job runs'
complete -c xcheck -l fresh -d 'With --green, also exit 1 if a file has changed since the tests last passed'
complete -c xcheck -l ack -d 'Close the failures of these jobs, or all'
complete -c xcheck -l url -d 'Print only the first local URL that the job printed; 1 if none, or if it has ended'
complete -c xcheck -l port -d 'Print only its assigned port, or else the one it listens on; 1 if none, or if it has ended'
complete -c xcheck -l wake-url -d 'Return when it serves a local URL that it printed'
complete -c xcheck -l from-start -d 'Match and follow output that has been read, too'
complete -c xcheck -l peek -d 'Leave the output unread'
complete -c xcheck -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xcheck -s a -l all -d 'Every job kept, not only the recent ones'
complete -c xcheck -l repo -d 'Every owner\'s jobs in every worktree of this repository, deleted worktrees too'
complete -c xcheck -l everywhere -d 'Every project\'s jobs'
complete -c xcheck -l running -d 'Only running jobs'
complete -c xcheck -l failed -d 'Only jobs that failed, timed out or are lost'
complete -c xcheck -s q -l quiet -d 'Only the ids'
complete -c xcheck -s h -l help -d 'Print help'
complete -c xcheck -s V -l version -d 'Print version'
complete -c xcheck -f -a '(xjob names 2>/dev/null)'
