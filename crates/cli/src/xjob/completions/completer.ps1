Register-ArgumentCompleter -Native -CommandName 'XJOB_TOOL', 'XJOB_TOOL.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
XJOB_ROWS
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
