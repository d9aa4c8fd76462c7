complete -c xstop -l term -d 'Close this named terminal' -r
complete -c xstop -l grace -d 'Time between TERM and KILL [default: the job\'s own]' -r
complete -c xstop -s s -l signal -d 'Only send this signal to the job\'s processes' -r
complete -c xstop -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xstop -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xstop -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xstop -s a -l all -d 'The owner\'s jobs and their survivors; inside a job, only those started in it'
complete -c xstop -l repo -d 'With --all, every owner\'s jobs in every worktree of this repository, deleted worktrees too'
complete -c xstop -s f -l force -d 'KILL at once'
complete -c xstop -l if-exists -d 'An unknown job is no error'
complete -c xstop -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xstop -s h -l help -d 'Print help'
complete -c xstop -s V -l version -d 'Print version'
complete -c xstop -f -a '(xjob names 2>/dev/null)'
