Register-ArgumentCompleter -Native -CommandName 'xstop', 'xstop.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to end' }
        @{ In = ''; Kind = 'switch'; Word = '--all'; Values = @(); Help = 'The owner''s jobs and their survivors; inside a job, only those started in it' }
        @{ In = ''; Kind = 'switch'; Word = '-a'; Values = @(); Help = 'The owner''s jobs and their survivors; inside a job, only those started in it' }
        @{ In = ''; Kind = 'switch'; Word = '--repo'; Values = @(); Help = 'With --all, every owner''s jobs in every worktree of this repository, deleted worktrees too' }
        @{ In = ''; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Close this named terminal' }
        @{ In = ''; Kind = 'option'; Word = '--grace'; Values = @(); Help = 'Time between TERM and KILL [default: the job''s own]' }
        @{ In = ''; Kind = 'switch'; Word = '--force'; Values = @(); Help = 'KILL at once' }
        @{ In = ''; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'KILL at once' }
        @{ In = ''; Kind = 'option'; Word = '--signal'; Values = @(); Help = 'Only send this signal to the job''s processes' }
        @{ In = ''; Kind = 'option'; Word = '-s'; Values = @(); Help = 'Only send this signal to the job''s processes' }
        @{ In = ''; Kind = 'switch'; Word = '--if-exists'; Values = @(); Help = 'An unknown job is no error' }
        @{ In = ''; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = ''; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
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
