Register-ArgumentCompleter -Native -CommandName 'xgate', 'xgate.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = ''; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'check'; Values = @(); Help = 'Judge a command, and run nothing' }
        @{ In = 'check'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'check'; Kind = 'option'; Word = '--cwd'; Values = @(); Help = 'As if it ran in this folder' }
        @{ In = 'check'; Kind = 'option'; Word = '-C'; Values = @(); Help = 'As if it ran in this folder' }
        @{ In = 'check'; Kind = 'switch'; Word = '--batch'; Values = @(); Help = 'Read one JSON string a line, and answer each in JSON' }
        @{ In = 'check'; Kind = 'command'; Word = ''; Values = @(); Help = 'One operand is shell text; several are a program and its arguments' }
        @{ In = 'check'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'check'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'check'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'check'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'pending'; Values = @(); Help = 'List the requests that wait for an answer' }
        @{ In = 'pending'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'pending'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'pending'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'pending'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'approve'; Values = @(); Help = 'Let a request''s exact command run once' }
        @{ In = 'approve'; Kind = 'operand'; Word = ''; Values = @(); Help = 'The request, such as req7' }
        @{ In = 'approve'; Kind = 'option'; Word = '--remember'; Values = @('owner', 'always'); Help = 'Also allow it from now on: for its owner, or always' }
        @{ In = 'approve'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'approve'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'approve'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'approve'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'reject'; Values = @(); Help = 'Refuse a request' }
        @{ In = 'reject'; Kind = 'operand'; Word = ''; Values = @(); Help = 'The request, such as req7' }
        @{ In = 'reject'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'reject'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'reject'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'reject'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'allow'; Values = @(); Help = 'Allow the commands that start with these words, for this owner' }
        @{ In = 'allow'; Kind = 'operand'; Word = ''; Values = @(); Help = 'Such as ''npm test''; quote one that has options' }
        @{ In = 'allow'; Kind = 'switch'; Word = '--always'; Values = @(); Help = 'For every owner' }
        @{ In = 'allow'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'allow'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'allow'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'allow'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'rules'; Values = @(); Help = 'List the remembered approvals, and the rules in the settings' }
        @{ In = 'rules'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'rules'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'rules'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'rules'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'forget'; Values = @(); Help = 'Forget a remembered approval' }
        @{ In = 'forget'; Kind = 'operand'; Word = ''; Values = @(); Help = 'As `xgate rules` shows it' }
        @{ In = 'forget'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'forget'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'forget'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'forget'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'log'; Values = @(); Help = 'Print every decision, oldest first' }
        @{ In = 'log'; Kind = 'option'; Word = '--tail'; Values = @(); Help = 'Only the last N' }
        @{ In = 'log'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'log'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'log'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'log'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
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
