Register-ArgumentCompleter -Native -CommandName 'xrun', 'xrun.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'option'; Word = '--profile'; Values = @(); Help = 'Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)' }
        @{ In = ''; Kind = 'option'; Word = '-p'; Values = @(); Help = 'Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)' }
        @{ In = ''; Kind = 'option'; Word = '--bg-after'; Values = @(); Help = 'Return 75 after this long, and leave the job running' }
        @{ In = ''; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = ''; Kind = 'command'; Word = ''; Values = @(); Help = 'One operand is shell text; several are a program and its arguments' }
        @{ In = ''; Kind = 'option'; Word = '--env'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '-e'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--env-file'; Values = @(); Help = 'Set the variables in a .env file (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--cwd'; Values = @(); Help = 'Run in this folder' }
        @{ In = ''; Kind = 'option'; Word = '-C'; Values = @(); Help = 'Run in this folder' }
        @{ In = ''; Kind = 'option'; Word = '--timeout'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = ''; Kind = 'option'; Word = '-t'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = ''; Kind = 'option'; Word = '--name'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = ''; Kind = 'option'; Word = '-n'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = ''; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Return when the output matches; the job runs on (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'Return 1 when the output matches; the job runs on (repeatable)' }
        @{ In = ''; Kind = 'switch'; Word = '--wake-url'; Values = @(); Help = 'Return when it serves a local URL that it printed' }
        @{ In = ''; Kind = 'switch'; Word = '--expect-quiet'; Values = @(); Help = 'It is a server or a watcher: never report its silence, and keep its stdin open' }
        @{ In = ''; Kind = 'switch'; Word = '--tty'; Values = @(); Help = 'Run it on a pseudo-terminal, which xsend and xjob attach can type into' }
        @{ In = ''; Kind = 'option'; Word = '--after'; Values = @('XJOB_NAMES'); Help = 'Start once this job has succeeded or is ready, and get its ports (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--retry'; Values = @(); Help = 'Run it again after a failure, up to this many more times' }
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '-c'; Values = @(); Help = 'Run this shell text, as sh -c does' }
        @{ In = ''; Kind = 'option'; Word = '--script'; Values = @(); Help = 'Run a file as its #! line says, or the shell text on stdin for -' }
        @{ In = ''; Kind = 'switch'; Word = '--argv'; Values = @(); Help = 'Use no shell, even for one operand' }
        @{ In = ''; Kind = 'option'; Word = '--shell'; Values = @(); Help = 'bash, sh, zsh, fish, pwsh or a path [default: bash]' }
        @{ In = ''; Kind = 'switch'; Word = '--pipefail'; Values = @(); Help = 'Fail if any stage of a pipeline fails' }
        @{ In = ''; Kind = 'switch'; Word = '--login'; Values = @(); Help = 'Run it in your $SHELL, with your profile''s variables and aliases' }
        @{ In = ''; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Run it in the lasting shell of this name, where cd and export carry over' }
        @{ In = ''; Kind = 'option'; Word = '--stdin'; Values = @('null', 'open', 'inherit'); Help = 'Give it no input (null), a pipe that stays open (open), or this call''s own (inherit)' }
        @{ In = ''; Kind = 'option'; Word = '--secret'; Values = @(); Help = 'Mask this variable''s value, and keep it out of a sandbox (repeatable)' }
        @{ In = ''; Kind = 'switch'; Word = '--clean-env'; Values = @(); Help = 'Start from only PATH, HOME, USER and LANG' }
        @{ In = ''; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = ''; Kind = 'switch'; Word = '--split'; Values = @(); Help = 'Record stdout and stderr apart' }
        @{ In = ''; Kind = 'option'; Word = '--encoding'; Values = @(); Help = 'Read its output as this, such as windows-1252 [default: utf-8]' }
        @{ In = ''; Kind = 'option'; Word = '--max-log'; Values = @(); Help = 'Past this, keep only the log''s start and end [default: 4GiB]' }
        @{ In = ''; Kind = 'switch'; Word = '--pin'; Values = @(); Help = 'Never remove the job for age or size' }
        @{ In = ''; Kind = 'option'; Word = '--wake-port'; Values = @(); Help = 'Return when the job listens on this TCP port, or on any' }
        @{ In = ''; Kind = 'option'; Word = '--wake-cmd'; Values = @(); Help = 'Return when this probe, retried, exits 0' }
        @{ In = ''; Kind = 'option'; Word = '--quiet-after'; Values = @(); Help = 'Report it as quiet after this long without output [default: 60s]' }
        @{ In = ''; Kind = 'option'; Word = '--stuck-after'; Values = @(); Help = 'Report it as stuck after this long without progress [default: 5m]' }
        @{ In = ''; Kind = 'option'; Word = '--notify'; Values = @(); Help = 'Run this on each of its events, with the event''s JSON on stdin' }
        @{ In = ''; Kind = 'option'; Word = '--grace'; Values = @(); Help = 'Time between TERM and KILL [default: 5s]' }
        @{ In = ''; Kind = 'option'; Word = '--stop-signal'; Values = @(); Help = 'Begin a stop or a timeout with this signal, instead of TERM' }
        @{ In = ''; Kind = 'option'; Word = '--spare'; Values = @(); Help = 'Leave this shared daemon running when the job ends or is stopped (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--tie'; Values = @(); Help = 'Stop the job when this process ends' }
        @{ In = ''; Kind = 'option'; Word = '--max-memory'; Values = @(); Help = 'Kill the job when its processes together use more memory' }
        @{ In = ''; Kind = 'switch'; Word = '--may-fail'; Values = @(); Help = 'Its failure does not count for xcheck --green' }
        @{ In = ''; Kind = 'option'; Word = '--retry-delay'; Values = @(); Help = 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' }
        @{ In = ''; Kind = 'switch'; Word = '--reuse'; Values = @(); Help = 'Take the running job of that name, if it is the same command' }
        @{ In = ''; Kind = 'switch'; Word = '--replace'; Values = @(); Help = 'Stop the running job of that name first' }
        @{ In = ''; Kind = 'option'; Word = '--free-port'; Values = @(); Help = 'Set this variable to a free TCP port (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--queue'; Values = @(); Help = 'Take turns with the other jobs of this queue, N at a time [default N: 1]' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = ''; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = ''; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = ''; Kind = 'option'; Word = '--sandbox'; Values = @(); Help = 'none, os or container; the strictest source wins' }
        @{ In = ''; Kind = 'option'; Word = '--net'; Values = @('on', 'off'); Help = 'With off, it has no network' }
        @{ In = ''; Kind = 'option'; Word = '--mount'; Values = @(); Help = 'Also let it write this folder, or with :ro read it (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--image'; Values = @(); Help = 'The image of a container, or for --on kube' }
        @{ In = ''; Kind = 'option'; Word = '--memory'; Values = @(); Help = 'Its memory limit, on Slurm and Kubernetes too' }
        @{ In = ''; Kind = 'option'; Word = '--cpus'; Values = @(); Help = 'How many cores it gets, on Slurm and Kubernetes too' }
        @{ In = ''; Kind = 'option'; Word = '--pids'; Values = @(); Help = 'How many processes it may have' }
        @{ In = ''; Kind = 'option'; Word = '--publish'; Values = @(); Help = 'Offer this port of it on loopback (repeatable)' }
        @{ In = ''; Kind = 'option'; Word = '--on'; Values = @(); Help = 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' }
        @{ In = ''; Kind = 'option'; Word = '--remote-dir'; Values = @(); Help = 'Run in this folder there' }
        @{ In = ''; Kind = 'option'; Word = '--gpus'; Values = @(); Help = 'Ask Slurm or Kubernetes for this many GPUs' }
        @{ In = ''; Kind = 'option'; Word = '--on-arg'; Values = @(); Help = 'Pass this argument to ssh, sbatch or kubectl (repeatable)' }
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
