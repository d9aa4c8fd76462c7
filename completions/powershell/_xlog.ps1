Register-ArgumentCompleter -Native -CommandName 'xlog', 'xlog.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to read [default: last]' }
        @{ In = ''; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Read this named terminal''s scrollback' }
        @{ In = ''; Kind = 'switch'; Word = '--screen'; Values = @(); Help = 'What its terminal shows now' }
        @{ In = ''; Kind = 'switch'; Word = '--failures'; Values = @(); Help = 'The digest: what its test runner, compiler or linter complained of' }
        @{ In = ''; Kind = 'option'; Word = '--failure'; Values = @(); Help = 'The log''s own lines for the digest''s failure N' }
        @{ In = ''; Kind = 'switch'; Word = '--follow'; Values = @(); Help = 'Keep printing until the job ends' }
        @{ In = ''; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'Keep printing until the job ends' }
        @{ In = ''; Kind = 'switch'; Word = '--merge'; Values = @(); Help = 'The jobs'' lines in order of time, each after its job''s name; --head and --tail count in each job' }
        @{ In = ''; Kind = 'switch'; Word = '--raw'; Values = @(); Help = 'The exact bytes, with escapes and redraws' }
        @{ In = ''; Kind = 'switch'; Word = '--timestamps'; Values = @(); Help = 'Begin each line with its time, in UTC' }
        @{ In = ''; Kind = 'switch'; Word = '-t'; Values = @(); Help = 'Begin each line with its time, in UTC' }
        @{ In = ''; Kind = 'switch'; Word = '--path'; Values = @(); Help = 'Only the path of the raw log' }
        @{ In = ''; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = ''; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = ''; Kind = 'option'; Word = '--head'; Values = @(); Help = 'The first N lines' }
        @{ In = ''; Kind = 'option'; Word = '--tail'; Values = @(); Help = 'The last N lines' }
        @{ In = ''; Kind = 'option'; Word = '--lines'; Values = @(); Help = 'Lines A to B, counted from 1' }
        @{ In = ''; Kind = 'option'; Word = '--offset'; Values = @(); Help = 'From this byte of the raw log' }
        @{ In = ''; Kind = 'option'; Word = '--limit'; Values = @(); Help = 'One page of at most this size' }
        @{ In = ''; Kind = 'option'; Word = '--since'; Values = @(); Help = 'What was written this long ago or later' }
        @{ In = ''; Kind = 'option'; Word = '--attempt'; Values = @(); Help = 'Only what this run of its command wrote, counted from 1' }
        @{ In = ''; Kind = 'switch'; Word = '--stdout'; Values = @(); Help = 'Only stdout, for a job started with --split' }
        @{ In = ''; Kind = 'switch'; Word = '--stderr'; Values = @(); Help = 'Only stderr, likewise' }
        @{ In = ''; Kind = 'option'; Word = '--grep'; Values = @(); Help = 'Only lines that match; with no JOB, in all of the project''s jobs (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '-g'; Values = @(); Help = 'Only lines that match; with no JOB, in all of the project''s jobs (repeatable)' }
        @{ In = ''; Kind = 'switch'; Word = '--everywhere'; Values = @(); Help = 'Search every project''s jobs' }
        @{ In = ''; Kind = 'switch'; Word = '--ignore-case'; Values = @(); Help = 'Ignore letter case' }
        @{ In = ''; Kind = 'switch'; Word = '-i'; Values = @(); Help = 'Ignore letter case' }
        @{ In = ''; Kind = 'switch'; Word = '--invert-match'; Values = @(); Help = 'The lines that do not match' }
        @{ In = ''; Kind = 'switch'; Word = '-v'; Values = @(); Help = 'The lines that do not match' }
        @{ In = ''; Kind = 'switch'; Word = '--fixed-strings'; Values = @(); Help = 'RE is plain text' }
        @{ In = ''; Kind = 'switch'; Word = '-F'; Values = @(); Help = 'RE is plain text' }
        @{ In = ''; Kind = 'switch'; Word = '--word-regexp'; Values = @(); Help = 'Match whole words' }
        @{ In = ''; Kind = 'switch'; Word = '-w'; Values = @(); Help = 'Match whole words' }
        @{ In = ''; Kind = 'switch'; Word = '--only-matching'; Values = @(); Help = 'Only the matching parts' }
        @{ In = ''; Kind = 'switch'; Word = '-o'; Values = @(); Help = 'Only the matching parts' }
        @{ In = ''; Kind = 'switch'; Word = '--line-number'; Values = @(); Help = 'Number the lines' }
        @{ In = ''; Kind = 'switch'; Word = '-n'; Values = @(); Help = 'Number the lines' }
        @{ In = ''; Kind = 'switch'; Word = '--count'; Values = @(); Help = 'Only how many lines match' }
        @{ In = ''; Kind = 'switch'; Word = '-c'; Values = @(); Help = 'Only how many lines match' }
        @{ In = ''; Kind = 'switch'; Word = '--jobs-with-matches'; Values = @(); Help = 'Only the ids of the jobs that match' }
        @{ In = ''; Kind = 'switch'; Word = '-l'; Values = @(); Help = 'Only the ids of the jobs that match' }
        @{ In = ''; Kind = 'option'; Word = '--max-count'; Values = @(); Help = 'Stop after N matching lines of a job' }
        @{ In = ''; Kind = 'option'; Word = '-m'; Values = @(); Help = 'Stop after N matching lines of a job' }
        @{ In = ''; Kind = 'option'; Word = '--after-context'; Values = @(); Help = 'Also N lines after each match' }
        @{ In = ''; Kind = 'option'; Word = '-A'; Values = @(); Help = 'Also N lines after each match' }
        @{ In = ''; Kind = 'option'; Word = '--before-context'; Values = @(); Help = 'Also N lines before' }
        @{ In = ''; Kind = 'option'; Word = '-B'; Values = @(); Help = 'Also N lines before' }
        @{ In = ''; Kind = 'option'; Word = '--context'; Values = @(); Help = 'Also N lines around' }
        @{ In = ''; Kind = 'option'; Word = '-C'; Values = @(); Help = 'Also N lines around' }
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
