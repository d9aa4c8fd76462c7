complete -c xlog -l term -d 'Read this named terminal\'s scrollback' -r
complete -c xlog -l failure -d 'The log\'s own lines for the digest\'s failure N' -r
complete -c xlog -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xlog -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xlog -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xlog -l head -d 'The first N lines' -r
complete -c xlog -l tail -d 'The last N lines' -r
complete -c xlog -l lines -d 'Lines A to B, counted from 1' -r
complete -c xlog -l offset -d 'From this byte of the raw log' -r
complete -c xlog -l limit -d 'One page of at most this size' -r
complete -c xlog -l since -d 'What was written this long ago or later' -r
complete -c xlog -l attempt -d 'Only what this run of its command wrote, counted from 1' -r
complete -c xlog -s g -l grep -d 'Only lines that match; with no JOB, in all of the project\'s jobs (repeatable)' -r
complete -c xlog -s m -l max-count -d 'Stop after N matching lines of a job' -r
complete -c xlog -s A -l after-context -d 'Also N lines after each match' -r
complete -c xlog -s B -l before-context -d 'Also N lines before' -r
complete -c xlog -s C -l context -d 'Also N lines around' -r
complete -c xlog -l screen -d 'What its terminal shows now'
complete -c xlog -l failures -d 'The digest: what its test runner, compiler or linter complained of'
complete -c xlog -s f -l follow -d 'Keep printing until the job ends'
complete -c xlog -l merge -d 'The jobs\' lines in order of time, each after its job\'s name; --head and --tail count in each job'
complete -c xlog -l raw -d 'The exact bytes, with escapes and redraws'
complete -c xlog -s t -l timestamps -d 'Begin each line with its time, in UTC'
complete -c xlog -l path -d 'Only the path of the raw log'
complete -c xlog -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xlog -l stdout -d 'Only stdout, for a job started with --split'
complete -c xlog -l stderr -d 'Only stderr, likewise'
complete -c xlog -l everywhere -d 'Search every project\'s jobs'
complete -c xlog -s i -l ignore-case -d 'Ignore letter case'
complete -c xlog -s v -l invert-match -d 'The lines that do not match'
complete -c xlog -s F -l fixed-strings -d 'RE is plain text'
complete -c xlog -s E -l extended-regexp
complete -c xlog -s w -l word-regexp -d 'Match whole words'
complete -c xlog -s o -l only-matching -d 'Only the matching parts'
complete -c xlog -s n -l line-number -d 'Number the lines'
complete -c xlog -s c -l count -d 'Only how many lines match'
complete -c xlog -s l -l jobs-with-matches -d 'Only the ids of the jobs that match'
complete -c xlog -s h -l help -d 'Print help'
complete -c xlog -s V -l version -d 'Print version'
complete -c xlog -f -a '(xjob names 2>/dev/null)'
