complete -c xsend -l term -d 'Type into this named terminal' -r
complete -c xsend -s k -l key -d 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character… (repeatable)' -r
complete -c xsend -l wake -d 'Wait until the output after the input matches, and print it (repeatable)' -r
complete -c xsend -l fail-on -d 'The same, but return 1 (repeatable)' -r
complete -c xsend -l max-wait -d 'Wait at most this long, for a match or the job\'s end [default: 60s with --wake]' -r
complete -c xsend -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xsend -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xsend -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xsend -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xsend -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xsend -s n -l no-enter -d 'Do not press Enter after the text'
complete -c xsend -l eof -d 'Then end its input'
complete -c xsend -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xsend -s h -l help -d 'Print help'
complete -c xsend -s V -l version -d 'Print version'
complete -c xsend -f -a '(xjob names 2>/dev/null)'
