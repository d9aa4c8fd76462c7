Register-ArgumentCompleter -Native -CommandName 'xcheck', 'xcheck.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to read; a wait without any is for the owner''s running jobs' }
        @{ In = ''; Kind = 'switch'; Word = '--wait'; Values = @(); Help = 'Block until the jobs have ended' }
        @{ In = ''; Kind = 'switch'; Word = '-w'; Values = @(); Help = 'Block until the jobs have ended' }
        @{ In = ''; Kind = 'switch'; Word = '--any'; Values = @(); Help = 'Block until the first of them has' }
        @{ In = ''; Kind = 'switch'; Word = '--fail-fast'; Values = @(); Help = 'Block until they have ended, or one has failed; the others run on' }
        @{ In = ''; Kind = 'switch'; Word = '--follow'; Values = @(); Help = 'Stream the output until they have ended' }
        @{ In = ''; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'Stream the output until they have ended' }
        @{ In = ''; Kind = 'switch'; Word = '--watch'; Values = @(); Help = 'Block until there is news: an end, or an unread event' }
        @{ In = ''; Kind = 'switch'; Word = '--events'; Values = @(); Help = 'Print the owner''s unread events; with --watch or --follow, wait for more' }
        @{ In = ''; Kind = 'switch'; Word = '--green'; Values = @(); Help = 'Exit 0 if the owner has no open failure, 1 if it has, 75 while a job runs' }
        @{ In = ''; Kind = 'switch'; Word = '--fresh'; Values = @(); Help = 'With --green, also exit 1 if a file has changed since the tests last passed' }
        @{ In = ''; Kind = 'switch'; Word = '--ack'; Values = @(); Help = 'Close the failures of these jobs, or all' }
        @{ In = ''; Kind = 'switch'; Word = '--url'; Values = @(); Help = 'Print only the first local URL that the job printed; 1 if none, or if it has ended' }
        @{ In = ''; Kind = 'switch'; Word = '--port'; Values = @(); Help = 'Print only its assigned port, or else the one it listens on; 1 if none, or if it has ended' }
        @{ In = ''; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Return when the output matches; the job runs on (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'Return 1 when the output matches; the job runs on (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--wake-port'; Values = @(); Help = 'Return when the job listens on this TCP port, or on any' }
        @{ In = ''; Kind = 'switch'; Word = '--wake-url'; Values = @(); Help = 'Return when it serves a local URL that it printed' }
        @{ In = ''; Kind = 'option'; Word = '--wake-cmd'; Values = @(); Help = 'Return when this probe, retried, exits 0' }
        @{ In = ''; Kind = 'switch'; Word = '--from-start'; Values = @(); Help = 'Match and follow output that has been read, too' }
        @{ In = ''; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Return 75 after this long; the job runs on [default: 100s for an agent; else 60s with --wake]' }
        @{ In = ''; Kind = 'switch'; Word = '--peek'; Values = @(); Help = 'Leave the output unread' }
        @{ In = ''; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = ''; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = ''; Kind = 'switch'; Word = '--all'; Values = @(); Help = 'Every job kept, not only the recent ones' }
        @{ In = ''; Kind = 'switch'; Word = '-a'; Values = @(); Help = 'Every job kept, not only the recent ones' }
        @{ In = ''; Kind = 'switch'; Word = '--repo'; Values = @(); Help = 'Every owner''s jobs in every worktree of this repository, deleted worktrees too' }
        @{ In = ''; Kind = 'switch'; Word = '--everywhere'; Values = @(); Help = 'Every project''s jobs' }
        @{ In = ''; Kind = 'switch'; Word = '--running'; Values = @(); Help = 'Only running jobs' }
        @{ In = ''; Kind = 'switch'; Word = '--failed'; Values = @(); Help = 'Only jobs that failed, timed out or are lost' }
        @{ In = ''; Kind = 'switch'; Word = '--quiet'; Values = @(); Help = 'Only the ids' }
        @{ In = ''; Kind = 'switch'; Word = '-q'; Values = @(); Help = 'Only the ids' }
        @{ In = ''; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
    )

    $verb = ''
    $option = $null
    foreach ($element in $call.CommandElements | Select-Object -Skip 1) {
        if ($element.Extent.EndOffset -ge $cursor) { break }
        if ($option) { $option = $null; continue }
        $word = $element.Extent.Text
        $own = @($rows | Where-Object { $_.In -ceq $verb })
        $row = $own | Where-Object { $_.Word -ceq $word } | Select-Object -First 1
        if ($row -and $row.Kind -eq 'verb') {
            $verb = "$verb $word".Trim()
        } elseif ($row -and $row.Kind -eq 'option') {
            $option = $row
        } elseif ($word -notlike '-?*' -and ($own | Where-Object { $_.Kind -eq 'command' })) {
            # The rest belongs to another program.
            return
        }
    }

    $kinds = if ($typed -like '-*') { 'switch', 'option' } else { 'verb', 'operand' }
    $offers = @($rows | Where-Object { $_.In -ceq $verb -and $kinds -contains $_.Kind })
    if ($option) { $offers = @($option) }
    foreach ($row in $offers) {
        $words = if ($option -or $row.Kind -eq 'operand') { $row.Values } else { $row.Word }
        if ($words -ccontains 'XJOB_NAMES') {
            # A prompt may show the status of the user's last command.
            $status = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
            $words = if (Get-Command xjob -ErrorAction Ignore) { xjob names 2>$null }
            $global:LASTEXITCODE = $status
        }
        foreach ($word in $words) {
            if ($word -and $word.StartsWith($typed, [StringComparison]::Ordinal)) {
                $type = if ($word -like '-*') { 'ParameterName' } else { 'ParameterValue' }
                $help = if ($row.Help) { $row.Help } else { $word }
                [System.Management.Automation.CompletionResult]::new($word, $word, $type, $help)
            }
        }
    }
}
