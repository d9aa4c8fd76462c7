Register-ArgumentCompleter -Native -CommandName 'xsend', 'xsend.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`; left out with --term' }
        @{ In = ''; Kind = 'operand'; Word = ''; Values = @(); Help = 'What to type before Enter, or - for stdin' }
        @{ In = ''; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Type into this named terminal' }
        @{ In = ''; Kind = 'switch'; Word = '--no-enter'; Values = @(); Help = 'Do not press Enter after the text' }
        @{ In = ''; Kind = 'switch'; Word = '-n'; Values = @(); Help = 'Do not press Enter after the text' }
        @{ In = ''; Kind = 'option'; Word = '--key'; Values = @(); Help = 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character  (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '-k'; Values = @(); Help = 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character  (repeatable)' }
        @{ In = ''; Kind = 'switch'; Word = '--eof'; Values = @(); Help = 'Then end its input' }
        @{ In = ''; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Wait until the output after the input matches, and print it (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'The same, but return 1 (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Wait at most this long, for a match or the job''s end [default: 60s with --wake]' }
        @{ In = ''; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = ''; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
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
