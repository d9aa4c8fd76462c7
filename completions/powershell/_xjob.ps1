Register-ArgumentCompleter -Native -CommandName 'xjob', 'xjob.exe' -ScriptBlock {
    param($typed, $call, $cursor)

    $rows = @(
        @{ In = ''; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = ''; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = ''; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'up'; Values = @(); Help = 'Start the project''s stack, and wait until it is ready' }
        @{ In = 'up'; Kind = 'operand'; Word = ''; Values = @(); Help = 'Jobs of the stack [default: all]' }
        @{ In = 'up'; Kind = 'option'; Word = '--procfile'; Values = @(); Help = 'Read this Procfile, and not the [jobs] of .xjob.toml' }
        @{ In = 'up'; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Return 75 after this long; the jobs run on [default: 2m; 100s for an agent]' }
        @{ In = 'up'; Kind = 'switch'; Word = '--follow'; Values = @(); Help = 'Then merge their logs until Ctrl-C, which stops them' }
        @{ In = 'up'; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'Then merge their logs until Ctrl-C, which stops them' }
        @{ In = 'up'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'up'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'up'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'up'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'up'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'up'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'up'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'up'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'down'; Values = @(); Help = 'Stop the project''s stack' }
        @{ In = 'down'; Kind = 'operand'; Word = ''; Values = @(); Help = 'Jobs of the stack [default: all]' }
        @{ In = 'down'; Kind = 'option'; Word = '--procfile'; Values = @(); Help = 'Read this Procfile, and not the [jobs] of .xjob.toml' }
        @{ In = 'down'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'down'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'down'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'down'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'down'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'down'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'restart'; Values = @(); Help = 'Run a job again with the same options' }
        @{ In = 'restart'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`' }
        @{ In = 'restart'; Kind = 'option'; Word = '--env'; Values = @(); Help = 'For a job that has ended, a variable that it was started with (repeatable)' }
        @{ In = 'restart'; Kind = 'option'; Word = '-e'; Values = @(); Help = 'For a job that has ended, a variable that it was started with (repeatable)' }
        @{ In = 'restart'; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Wait this long for its wake condition, then return 75 [default: 60s]' }
        @{ In = 'restart'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'restart'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'restart'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'restart'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'restart'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'restart'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'restart'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'restart'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'queues'; Values = @(); Help = 'Show each queue''s running and pending jobs' }
        @{ In = 'queues'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'queues'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'queues'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'queues'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'attach'; Values = @(); Help = 'Join a job''s terminal; Ctrl-\ detaches' }
        @{ In = 'attach'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`' }
        @{ In = 'attach'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Open or join this named terminal' }
        @{ In = 'attach'; Kind = 'option'; Word = '--shell'; Values = @(); Help = 'Its shell, if it is opened now: bash, zsh or fish [default: $SHELL]' }
        @{ In = 'attach'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'attach'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'attach'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'attach'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'top'; Values = @(); Help = 'Watch jobs and their output, and answer approvals' }
        @{ In = 'top'; Kind = 'switch'; Word = '--repo'; Values = @(); Help = 'Every owner''s jobs in every worktree of this repository, deleted worktrees too [default]' }
        @{ In = 'top'; Kind = 'switch'; Word = '--project'; Values = @(); Help = 'Only this project''s jobs and requests' }
        @{ In = 'top'; Kind = 'switch'; Word = '--everywhere'; Values = @(); Help = 'Every project''s jobs and requests' }
        @{ In = 'top'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'top'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'top'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'top'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'context'; Values = @(); Help = 'Print a job as Markdown for a model' }
        @{ In = 'context'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last` [default: last]' }
        @{ In = 'context'; Kind = 'option'; Word = '--as'; Values = @('fix', 'explain'); Help = 'Put this request on top' }
        @{ In = 'context'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'context'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'context'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'context'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'context'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'context'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'export'; Values = @(); Help = 'Print jobs'' failures as JUnit XML or GitHub annotations' }
        @{ In = 'export'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'Ids, names or `last` [default: last]' }
        @{ In = 'export'; Kind = 'option'; Word = '--as'; Values = @('junit', 'github'); Help = 'junit for JUnit XML, or github for GitHub Actions annotations' }
        @{ In = 'export'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'export'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'export'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'export'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'setup'; Values = @(); Help = 'Show or write the settings that plug xjob into an agent' }
        @{ In = 'setup'; Kind = 'operand'; Word = ''; Values = @('claude', 'codex', 'gemini'); Help = 'Whose settings' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--write'; Values = @(); Help = 'Merge them into its files' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--remove'; Values = @(); Help = 'Take xjob''s settings out again' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--project'; Values = @(); Help = 'This project''s settings, and not yours' }
        @{ In = 'setup'; Kind = 'option'; Word = '--only'; Values = @('hooks', 'mcp'); Help = 'Only the hooks, or only the MCP server' }
        @{ In = 'setup'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'The mode for the hook and the server [default: smart]' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--wrap'; Values = @(); Help = 'Have the hook route shell commands through xrun' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'setup'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'setup'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'setup'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'hook'; Values = @(); Help = 'Judge the shell command in an agent''s event on stdin' }
        @{ In = 'hook'; Kind = 'operand'; Word = ''; Values = @('claude', 'codex', 'gemini'); Help = 'Whose event it is' }
        @{ In = 'hook'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'off, ask, smart, full or explore; the strictest source wins [default: smart]' }
        @{ In = 'hook'; Kind = 'switch'; Word = '--wrap'; Values = @(); Help = 'Route the command through xrun' }
        @{ In = 'hook'; Kind = 'switch'; Word = '--wake'; Values = @(); Help = 'Only wait for a job''s event, and wake Claude Code with it' }
        @{ In = 'hook'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'hook'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'hook'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'hook'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'mcp'; Values = @(); Help = 'Serve the tools to an agent by MCP, on stdin and stdout' }
        @{ In = 'mcp'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'off, ask, smart, full or explore; the strictest source wins [default: smart]' }
        @{ In = 'mcp'; Kind = 'option'; Word = '--harness'; Values = @('claude', 'codex', 'gemini'); Help = 'Apply this harness''s deny and ask rules [default: by the client''s name]' }
        @{ In = 'mcp'; Kind = 'option'; Word = '--owner-from'; Values = @(); Help = 'Take the owner from this variable, if it is set' }
        @{ In = 'mcp'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'mcp'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'mcp'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'mcp'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'release'; Values = @(); Help = 'Make the xrun that waits for a job hand it off now' }
        @{ In = 'release'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`' }
        @{ In = 'release'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'release'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'release'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'release'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'set'; Values = @(); Help = 'Rename or pin a job, or mark it as a server' }
        @{ In = 'set'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`' }
        @{ In = 'set'; Kind = 'option'; Word = '--name'; Values = @(); Help = 'Give it this name' }
        @{ In = 'set'; Kind = 'option'; Word = '-n'; Values = @(); Help = 'Give it this name' }
        @{ In = 'set'; Kind = 'switch'; Word = '--pin'; Values = @(); Help = 'Never remove it for age or size' }
        @{ In = 'set'; Kind = 'switch'; Word = '--unpin'; Values = @(); Help = 'Undo --pin' }
        @{ In = 'set'; Kind = 'switch'; Word = '--expect-quiet'; Values = @(); Help = 'It is a server or a watcher: never report its silence' }
        @{ In = 'set'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'set'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'set'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'set'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'gc'; Values = @(); Help = 'Remove old finished jobs now' }
        @{ In = 'gc'; Kind = 'option'; Word = '--keep-for'; Values = @(); Help = 'Remove those that ended longer ago [default: the keep_for setting]' }
        @{ In = 'gc'; Kind = 'option'; Word = '--keep-size'; Values = @(); Help = 'Remove the oldest until the rest fit [default: the keep_size setting]' }
        @{ In = 'gc'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gc'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gc'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gc'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'rm'; Values = @(); Help = 'Remove finished jobs and their logs' }
        @{ In = 'rm'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'Ids, names or `last`' }
        @{ In = 'rm'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'rm'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'rm'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'rm'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'config'; Values = @(); Help = 'Show each setting and its source' }
        @{ In = 'config'; Kind = 'option'; Word = '--profile'; Values = @(); Help = 'As they would be under this profile' }
        @{ In = 'config'; Kind = 'option'; Word = '-p'; Values = @(); Help = 'As they would be under this profile' }
        @{ In = 'config'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'config'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'config'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'config'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'doctor'; Values = @(); Help = 'Check that this machine lets xjob keep its promises' }
        @{ In = 'doctor'; Kind = 'option'; Word = '--on'; Values = @(); Help = 'Check ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE] instead' }
        @{ In = 'doctor'; Kind = 'option'; Word = '--remote-dir'; Values = @(); Help = 'Check this folder there' }
        @{ In = 'doctor'; Kind = 'option'; Word = '--on-arg'; Values = @(); Help = 'Pass this argument to ssh, sbatch or kubectl (repeatable)' }
        @{ In = 'doctor'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'doctor'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'doctor'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'doctor'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'review'; Values = @(); Help = 'Ask the model at reviewer.url about the request on stdin' }
        @{ In = 'review'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'review'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'review'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'review'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'schema'; Values = @(); Help = 'Print the JSON Schema of the job report' }
        @{ In = 'schema'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'schema'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'schema'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'schema'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'man'; Values = @(); Help = 'Print a manual page, as in `xjob man xrun | man -l -`' }
        @{ In = 'man'; Kind = 'operand'; Word = ''; Values = @(); Help = 'Whose page [default: xjob''s; with --dir, all]' }
        @{ In = 'man'; Kind = 'option'; Word = '--dir'; Values = @(); Help = 'Write files into this folder' }
        @{ In = 'man'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'man'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'man'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'man'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'completions'; Values = @(); Help = 'Print completions for every tool' }
        @{ In = 'completions'; Kind = 'operand'; Word = ''; Values = @('bash', 'zsh', 'fish', 'powershell'); Help = 'bash, zsh, fish or powershell' }
        @{ In = 'completions'; Kind = 'option'; Word = '--dir'; Values = @(); Help = 'Write a file for each tool into this folder' }
        @{ In = 'completions'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'completions'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'completions'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'completions'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = ''; Kind = 'verb'; Word = 'run'; Values = @(); Help = 'Run a command, wait a while, and show what matters of its output' }
        @{ In = 'run'; Kind = 'option'; Word = '--profile'; Values = @(); Help = 'Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)' }
        @{ In = 'run'; Kind = 'option'; Word = '-p'; Values = @(); Help = 'Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)' }
        @{ In = 'run'; Kind = 'option'; Word = '--bg-after'; Values = @(); Help = 'Return 75 after this long, and leave the job running' }
        @{ In = 'run'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'run'; Kind = 'command'; Word = ''; Values = @(); Help = 'One operand is shell text; several are a program and its arguments' }
        @{ In = 'run'; Kind = 'option'; Word = '--env'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '-e'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--env-file'; Values = @(); Help = 'Set the variables in a .env file (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--cwd'; Values = @(); Help = 'Run in this folder' }
        @{ In = 'run'; Kind = 'option'; Word = '-C'; Values = @(); Help = 'Run in this folder' }
        @{ In = 'run'; Kind = 'option'; Word = '--timeout'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = 'run'; Kind = 'option'; Word = '-t'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = 'run'; Kind = 'option'; Word = '--name'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = 'run'; Kind = 'option'; Word = '-n'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = 'run'; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Return when the output matches; the job runs on (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'Return 1 when the output matches; the job runs on (repeatable)' }
        @{ In = 'run'; Kind = 'switch'; Word = '--wake-url'; Values = @(); Help = 'Return when it serves a local URL that it printed' }
        @{ In = 'run'; Kind = 'switch'; Word = '--expect-quiet'; Values = @(); Help = 'It is a server or a watcher: never report its silence, and keep its stdin open' }
        @{ In = 'run'; Kind = 'switch'; Word = '--tty'; Values = @(); Help = 'Run it on a pseudo-terminal, which xsend and xjob attach can type into' }
        @{ In = 'run'; Kind = 'option'; Word = '--after'; Values = @('XJOB_NAMES'); Help = 'Start once this job has succeeded or is ready, and get its ports (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--retry'; Values = @(); Help = 'Run it again after a failure, up to this many more times' }
        @{ In = 'run'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'run'; Kind = 'option'; Word = '-c'; Values = @(); Help = 'Run this shell text, as sh -c does' }
        @{ In = 'run'; Kind = 'option'; Word = '--script'; Values = @(); Help = 'Run a file as its #! line says, or the shell text on stdin for -' }
        @{ In = 'run'; Kind = 'switch'; Word = '--argv'; Values = @(); Help = 'Use no shell, even for one operand' }
        @{ In = 'run'; Kind = 'option'; Word = '--shell'; Values = @(); Help = 'bash, sh, zsh, fish, pwsh or a path [default: bash]' }
        @{ In = 'run'; Kind = 'switch'; Word = '--pipefail'; Values = @(); Help = 'Fail if any stage of a pipeline fails' }
        @{ In = 'run'; Kind = 'switch'; Word = '--login'; Values = @(); Help = 'Run it in your $SHELL, with your profile''s variables and aliases' }
        @{ In = 'run'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Run it in the lasting shell of this name, where cd and export carry over' }
        @{ In = 'run'; Kind = 'option'; Word = '--stdin'; Values = @('null', 'open', 'inherit'); Help = 'Give it no input (null), a pipe that stays open (open), or this call''s own (inherit)' }
        @{ In = 'run'; Kind = 'option'; Word = '--secret'; Values = @(); Help = 'Mask this variable''s value, and keep it out of a sandbox (repeatable)' }
        @{ In = 'run'; Kind = 'switch'; Word = '--clean-env'; Values = @(); Help = 'Start from only PATH, HOME, USER and LANG' }
        @{ In = 'run'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'run'; Kind = 'switch'; Word = '--split'; Values = @(); Help = 'Record stdout and stderr apart' }
        @{ In = 'run'; Kind = 'option'; Word = '--encoding'; Values = @(); Help = 'Read its output as this, such as windows-1252 [default: utf-8]' }
        @{ In = 'run'; Kind = 'option'; Word = '--max-log'; Values = @(); Help = 'Past this, keep only the log''s start and end [default: 4GiB]' }
        @{ In = 'run'; Kind = 'switch'; Word = '--pin'; Values = @(); Help = 'Never remove the job for age or size' }
        @{ In = 'run'; Kind = 'option'; Word = '--wake-port'; Values = @(); Help = 'Return when the job listens on this TCP port, or on any' }
        @{ In = 'run'; Kind = 'option'; Word = '--wake-cmd'; Values = @(); Help = 'Return when this probe, retried, exits 0' }
        @{ In = 'run'; Kind = 'option'; Word = '--quiet-after'; Values = @(); Help = 'Report it as quiet after this long without output [default: 60s]' }
        @{ In = 'run'; Kind = 'option'; Word = '--stuck-after'; Values = @(); Help = 'Report it as stuck after this long without progress [default: 5m]' }
        @{ In = 'run'; Kind = 'option'; Word = '--notify'; Values = @(); Help = 'Run this on each of its events, with the event''s JSON on stdin' }
        @{ In = 'run'; Kind = 'option'; Word = '--grace'; Values = @(); Help = 'Time between TERM and KILL [default: 5s]' }
        @{ In = 'run'; Kind = 'option'; Word = '--stop-signal'; Values = @(); Help = 'Begin a stop or a timeout with this signal, instead of TERM' }
        @{ In = 'run'; Kind = 'option'; Word = '--spare'; Values = @(); Help = 'Leave this shared daemon running when the job ends or is stopped (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--tie'; Values = @(); Help = 'Stop the job when this process ends' }
        @{ In = 'run'; Kind = 'option'; Word = '--max-memory'; Values = @(); Help = 'Kill the job when its processes together use more memory' }
        @{ In = 'run'; Kind = 'switch'; Word = '--may-fail'; Values = @(); Help = 'Its failure does not count for xcheck --green' }
        @{ In = 'run'; Kind = 'option'; Word = '--retry-delay'; Values = @(); Help = 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' }
        @{ In = 'run'; Kind = 'switch'; Word = '--reuse'; Values = @(); Help = 'Take the running job of that name, if it is the same command' }
        @{ In = 'run'; Kind = 'switch'; Word = '--replace'; Values = @(); Help = 'Stop the running job of that name first' }
        @{ In = 'run'; Kind = 'option'; Word = '--free-port'; Values = @(); Help = 'Set this variable to a free TCP port (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--queue'; Values = @(); Help = 'Take turns with the other jobs of this queue, N at a time [default N: 1]' }
        @{ In = 'run'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'run'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'run'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'run'; Kind = 'option'; Word = '--sandbox'; Values = @(); Help = 'none, os or container; the strictest source wins' }
        @{ In = 'run'; Kind = 'option'; Word = '--net'; Values = @('on', 'off'); Help = 'With off, it has no network' }
        @{ In = 'run'; Kind = 'option'; Word = '--mount'; Values = @(); Help = 'Also let it write this folder, or with :ro read it (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--image'; Values = @(); Help = 'The image of a container, or for --on kube' }
        @{ In = 'run'; Kind = 'option'; Word = '--memory'; Values = @(); Help = 'Its memory limit, on Slurm and Kubernetes too' }
        @{ In = 'run'; Kind = 'option'; Word = '--cpus'; Values = @(); Help = 'How many cores it gets, on Slurm and Kubernetes too' }
        @{ In = 'run'; Kind = 'option'; Word = '--pids'; Values = @(); Help = 'How many processes it may have' }
        @{ In = 'run'; Kind = 'option'; Word = '--publish'; Values = @(); Help = 'Offer this port of it on loopback (repeatable)' }
        @{ In = 'run'; Kind = 'option'; Word = '--on'; Values = @(); Help = 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' }
        @{ In = 'run'; Kind = 'option'; Word = '--remote-dir'; Values = @(); Help = 'Run in this folder there' }
        @{ In = 'run'; Kind = 'option'; Word = '--gpus'; Values = @(); Help = 'Ask Slurm or Kubernetes for this many GPUs' }
        @{ In = 'run'; Kind = 'option'; Word = '--on-arg'; Values = @(); Help = 'Pass this argument to ssh, sbatch or kubectl (repeatable)' }
        @{ In = 'run'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'run'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'run'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'run'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'bg'; Values = @(); Help = 'Start a command in the background, and print its id' }
        @{ In = 'bg'; Kind = 'command'; Word = ''; Values = @(); Help = 'One operand is shell text; several are a program and its arguments' }
        @{ In = 'bg'; Kind = 'option'; Word = '--env'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '-e'; Values = @(); Help = 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--env-file'; Values = @(); Help = 'Set the variables in a .env file (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--cwd'; Values = @(); Help = 'Run in this folder' }
        @{ In = 'bg'; Kind = 'option'; Word = '-C'; Values = @(); Help = 'Run in this folder' }
        @{ In = 'bg'; Kind = 'option'; Word = '--timeout'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = 'bg'; Kind = 'option'; Word = '-t'; Values = @(); Help = 'Kill the job and all it started after this long, in the background too' }
        @{ In = 'bg'; Kind = 'option'; Word = '--name'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = 'bg'; Kind = 'option'; Word = '-n'; Values = @(); Help = 'Name the job; a running job''s name is an error' }
        @{ In = 'bg'; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Return when the output matches; the job runs on (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'Return 1 when the output matches; the job runs on (repeatable)' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--wake-url'; Values = @(); Help = 'Return when it serves a local URL that it printed' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--expect-quiet'; Values = @(); Help = 'It is a server or a watcher: never report its silence, and keep its stdin open' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--tty'; Values = @(); Help = 'Run it on a pseudo-terminal, which xsend and xjob attach can type into' }
        @{ In = 'bg'; Kind = 'option'; Word = '--after'; Values = @('XJOB_NAMES'); Help = 'Start once this job has succeeded or is ready, and get its ports (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--retry'; Values = @(); Help = 'Run it again after a failure, up to this many more times' }
        @{ In = 'bg'; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Wait this long for a wake condition, then return 75 [default: 60s]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'bg'; Kind = 'option'; Word = '-c'; Values = @(); Help = 'Run this shell text, as sh -c does' }
        @{ In = 'bg'; Kind = 'option'; Word = '--script'; Values = @(); Help = 'Run a file as its #! line says, or the shell text on stdin for -' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--argv'; Values = @(); Help = 'Use no shell, even for one operand' }
        @{ In = 'bg'; Kind = 'option'; Word = '--shell'; Values = @(); Help = 'bash, sh, zsh, fish, pwsh or a path [default: bash]' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--pipefail'; Values = @(); Help = 'Fail if any stage of a pipeline fails' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--login'; Values = @(); Help = 'Run it in your $SHELL, with your profile''s variables and aliases' }
        @{ In = 'bg'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Run it in the lasting shell of this name, where cd and export carry over' }
        @{ In = 'bg'; Kind = 'option'; Word = '--stdin'; Values = @('null', 'open', 'inherit'); Help = 'Give it no input (null), a pipe that stays open (open), or this call''s own (inherit)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--secret'; Values = @(); Help = 'Mask this variable''s value, and keep it out of a sandbox (repeatable)' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--clean-env'; Values = @(); Help = 'Start from only PATH, HOME, USER and LANG' }
        @{ In = 'bg'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--split'; Values = @(); Help = 'Record stdout and stderr apart' }
        @{ In = 'bg'; Kind = 'option'; Word = '--encoding'; Values = @(); Help = 'Read its output as this, such as windows-1252 [default: utf-8]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--max-log'; Values = @(); Help = 'Past this, keep only the log''s start and end [default: 4GiB]' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--pin'; Values = @(); Help = 'Never remove the job for age or size' }
        @{ In = 'bg'; Kind = 'option'; Word = '--wake-port'; Values = @(); Help = 'Return when the job listens on this TCP port, or on any' }
        @{ In = 'bg'; Kind = 'option'; Word = '--wake-cmd'; Values = @(); Help = 'Return when this probe, retried, exits 0' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--no-wait'; Values = @(); Help = 'Return at once, and leave the wake conditions armed' }
        @{ In = 'bg'; Kind = 'option'; Word = '--quiet-after'; Values = @(); Help = 'Report it as quiet after this long without output [default: 60s]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--stuck-after'; Values = @(); Help = 'Report it as stuck after this long without progress [default: 5m]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--notify'; Values = @(); Help = 'Run this on each of its events, with the event''s JSON on stdin' }
        @{ In = 'bg'; Kind = 'option'; Word = '--grace'; Values = @(); Help = 'Time between TERM and KILL [default: 5s]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--stop-signal'; Values = @(); Help = 'Begin a stop or a timeout with this signal, instead of TERM' }
        @{ In = 'bg'; Kind = 'option'; Word = '--spare'; Values = @(); Help = 'Leave this shared daemon running when the job ends or is stopped (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--tie'; Values = @(); Help = 'Stop the job when this process ends' }
        @{ In = 'bg'; Kind = 'option'; Word = '--max-memory'; Values = @(); Help = 'Kill the job when its processes together use more memory' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--may-fail'; Values = @(); Help = 'Its failure does not count for xcheck --green' }
        @{ In = 'bg'; Kind = 'option'; Word = '--retry-delay'; Values = @(); Help = 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--reuse'; Values = @(); Help = 'Take the running job of that name, if it is the same command' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--replace'; Values = @(); Help = 'Stop the running job of that name first' }
        @{ In = 'bg'; Kind = 'option'; Word = '--free-port'; Values = @(); Help = 'Set this variable to a free TCP port (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--queue'; Values = @(); Help = 'Take turns with the other jobs of this queue, N at a time [default N: 1]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'bg'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'bg'; Kind = 'option'; Word = '--sandbox'; Values = @(); Help = 'none, os or container; the strictest source wins' }
        @{ In = 'bg'; Kind = 'option'; Word = '--net'; Values = @('on', 'off'); Help = 'With off, it has no network' }
        @{ In = 'bg'; Kind = 'option'; Word = '--mount'; Values = @(); Help = 'Also let it write this folder, or with :ro read it (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--image'; Values = @(); Help = 'The image of a container, or for --on kube' }
        @{ In = 'bg'; Kind = 'option'; Word = '--memory'; Values = @(); Help = 'Its memory limit, on Slurm and Kubernetes too' }
        @{ In = 'bg'; Kind = 'option'; Word = '--cpus'; Values = @(); Help = 'How many cores it gets, on Slurm and Kubernetes too' }
        @{ In = 'bg'; Kind = 'option'; Word = '--pids'; Values = @(); Help = 'How many processes it may have' }
        @{ In = 'bg'; Kind = 'option'; Word = '--publish'; Values = @(); Help = 'Offer this port of it on loopback (repeatable)' }
        @{ In = 'bg'; Kind = 'option'; Word = '--on'; Values = @(); Help = 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' }
        @{ In = 'bg'; Kind = 'option'; Word = '--remote-dir'; Values = @(); Help = 'Run in this folder there' }
        @{ In = 'bg'; Kind = 'option'; Word = '--gpus'; Values = @(); Help = 'Ask Slurm or Kubernetes for this many GPUs' }
        @{ In = 'bg'; Kind = 'option'; Word = '--on-arg'; Values = @(); Help = 'Pass this argument to ssh, sbatch or kubectl (repeatable)' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'bg'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'bg'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'bg'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'check'; Values = @(); Help = 'List jobs, read their new output, and wait for them' }
        @{ In = 'check'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to read; a wait without any is for the owner''s running jobs' }
        @{ In = 'check'; Kind = 'switch'; Word = '--wait'; Values = @(); Help = 'Block until the jobs have ended' }
        @{ In = 'check'; Kind = 'switch'; Word = '-w'; Values = @(); Help = 'Block until the jobs have ended' }
        @{ In = 'check'; Kind = 'switch'; Word = '--any'; Values = @(); Help = 'Block until the first of them has' }
        @{ In = 'check'; Kind = 'switch'; Word = '--fail-fast'; Values = @(); Help = 'Block until they have ended, or one has failed; the others run on' }
        @{ In = 'check'; Kind = 'switch'; Word = '--follow'; Values = @(); Help = 'Stream the output until they have ended' }
        @{ In = 'check'; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'Stream the output until they have ended' }
        @{ In = 'check'; Kind = 'switch'; Word = '--watch'; Values = @(); Help = 'Block until there is news: an end, or an unread event' }
        @{ In = 'check'; Kind = 'switch'; Word = '--events'; Values = @(); Help = 'Print the owner''s unread events; with --watch or --follow, wait for more' }
        @{ In = 'check'; Kind = 'switch'; Word = '--green'; Values = @(); Help = 'Exit 0 if the owner has no open failure, 1 if it has, 75 while a job runs' }
        @{ In = 'check'; Kind = 'switch'; Word = '--fresh'; Values = @(); Help = 'With --green, also exit 1 if a file has changed since the tests last passed' }
        @{ In = 'check'; Kind = 'switch'; Word = '--ack'; Values = @(); Help = 'Close the failures of these jobs, or all' }
        @{ In = 'check'; Kind = 'switch'; Word = '--url'; Values = @(); Help = 'Print only the first local URL that the job printed; 1 if none, or if it has ended' }
        @{ In = 'check'; Kind = 'switch'; Word = '--port'; Values = @(); Help = 'Print only its assigned port, or else the one it listens on; 1 if none, or if it has ended' }
        @{ In = 'check'; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Return when the output matches; the job runs on (repeatable)' }
        @{ In = 'check'; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'Return 1 when the output matches; the job runs on (repeatable)' }
        @{ In = 'check'; Kind = 'option'; Word = '--wake-port'; Values = @(); Help = 'Return when the job listens on this TCP port, or on any' }
        @{ In = 'check'; Kind = 'switch'; Word = '--wake-url'; Values = @(); Help = 'Return when it serves a local URL that it printed' }
        @{ In = 'check'; Kind = 'option'; Word = '--wake-cmd'; Values = @(); Help = 'Return when this probe, retried, exits 0' }
        @{ In = 'check'; Kind = 'switch'; Word = '--from-start'; Values = @(); Help = 'Match and follow output that has been read, too' }
        @{ In = 'check'; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Return 75 after this long; the job runs on [default: 100s for an agent; else 60s with --wake]' }
        @{ In = 'check'; Kind = 'switch'; Word = '--peek'; Values = @(); Help = 'Leave the output unread' }
        @{ In = 'check'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'check'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'check'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'check'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'check'; Kind = 'switch'; Word = '--all'; Values = @(); Help = 'Every job kept, not only the recent ones' }
        @{ In = 'check'; Kind = 'switch'; Word = '-a'; Values = @(); Help = 'Every job kept, not only the recent ones' }
        @{ In = 'check'; Kind = 'switch'; Word = '--repo'; Values = @(); Help = 'Every owner''s jobs in every worktree of this repository, deleted worktrees too' }
        @{ In = 'check'; Kind = 'switch'; Word = '--everywhere'; Values = @(); Help = 'Every project''s jobs' }
        @{ In = 'check'; Kind = 'switch'; Word = '--running'; Values = @(); Help = 'Only running jobs' }
        @{ In = 'check'; Kind = 'switch'; Word = '--failed'; Values = @(); Help = 'Only jobs that failed, timed out or are lost' }
        @{ In = 'check'; Kind = 'switch'; Word = '--quiet'; Values = @(); Help = 'Only the ids' }
        @{ In = 'check'; Kind = 'switch'; Word = '-q'; Values = @(); Help = 'Only the ids' }
        @{ In = 'check'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'check'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'check'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'check'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'log'; Values = @(); Help = 'Print, page, follow and search a job''s output' }
        @{ In = 'log'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to read [default: last]' }
        @{ In = 'log'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Read this named terminal''s scrollback' }
        @{ In = 'log'; Kind = 'switch'; Word = '--screen'; Values = @(); Help = 'What its terminal shows now' }
        @{ In = 'log'; Kind = 'switch'; Word = '--failures'; Values = @(); Help = 'The digest: what its test runner, compiler or linter complained of' }
        @{ In = 'log'; Kind = 'option'; Word = '--failure'; Values = @(); Help = 'The log''s own lines for the digest''s failure N' }
        @{ In = 'log'; Kind = 'switch'; Word = '--follow'; Values = @(); Help = 'Keep printing until the job ends' }
        @{ In = 'log'; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'Keep printing until the job ends' }
        @{ In = 'log'; Kind = 'switch'; Word = '--merge'; Values = @(); Help = 'The jobs'' lines in order of time, each after its job''s name; --head and --tail count in each job' }
        @{ In = 'log'; Kind = 'switch'; Word = '--raw'; Values = @(); Help = 'The exact bytes, with escapes and redraws' }
        @{ In = 'log'; Kind = 'switch'; Word = '--timestamps'; Values = @(); Help = 'Begin each line with its time, in UTC' }
        @{ In = 'log'; Kind = 'switch'; Word = '-t'; Values = @(); Help = 'Begin each line with its time, in UTC' }
        @{ In = 'log'; Kind = 'switch'; Word = '--path'; Values = @(); Help = 'Only the path of the raw log' }
        @{ In = 'log'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'log'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'log'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'log'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'log'; Kind = 'option'; Word = '--head'; Values = @(); Help = 'The first N lines' }
        @{ In = 'log'; Kind = 'option'; Word = '--tail'; Values = @(); Help = 'The last N lines' }
        @{ In = 'log'; Kind = 'option'; Word = '--lines'; Values = @(); Help = 'Lines A to B, counted from 1' }
        @{ In = 'log'; Kind = 'option'; Word = '--offset'; Values = @(); Help = 'From this byte of the raw log' }
        @{ In = 'log'; Kind = 'option'; Word = '--limit'; Values = @(); Help = 'One page of at most this size' }
        @{ In = 'log'; Kind = 'option'; Word = '--since'; Values = @(); Help = 'What was written this long ago or later' }
        @{ In = 'log'; Kind = 'option'; Word = '--attempt'; Values = @(); Help = 'Only what this run of its command wrote, counted from 1' }
        @{ In = 'log'; Kind = 'switch'; Word = '--stdout'; Values = @(); Help = 'Only stdout, for a job started with --split' }
        @{ In = 'log'; Kind = 'switch'; Word = '--stderr'; Values = @(); Help = 'Only stderr, likewise' }
        @{ In = 'log'; Kind = 'option'; Word = '--grep'; Values = @(); Help = 'Only lines that match; with no JOB, in all of the project''s jobs (repeatable)' }
        @{ In = 'log'; Kind = 'option'; Word = '-g'; Values = @(); Help = 'Only lines that match; with no JOB, in all of the project''s jobs (repeatable)' }
        @{ In = 'log'; Kind = 'switch'; Word = '--everywhere'; Values = @(); Help = 'Search every project''s jobs' }
        @{ In = 'log'; Kind = 'switch'; Word = '--ignore-case'; Values = @(); Help = 'Ignore letter case' }
        @{ In = 'log'; Kind = 'switch'; Word = '-i'; Values = @(); Help = 'Ignore letter case' }
        @{ In = 'log'; Kind = 'switch'; Word = '--invert-match'; Values = @(); Help = 'The lines that do not match' }
        @{ In = 'log'; Kind = 'switch'; Word = '-v'; Values = @(); Help = 'The lines that do not match' }
        @{ In = 'log'; Kind = 'switch'; Word = '--fixed-strings'; Values = @(); Help = 'RE is plain text' }
        @{ In = 'log'; Kind = 'switch'; Word = '-F'; Values = @(); Help = 'RE is plain text' }
        @{ In = 'log'; Kind = 'switch'; Word = '--word-regexp'; Values = @(); Help = 'Match whole words' }
        @{ In = 'log'; Kind = 'switch'; Word = '-w'; Values = @(); Help = 'Match whole words' }
        @{ In = 'log'; Kind = 'switch'; Word = '--only-matching'; Values = @(); Help = 'Only the matching parts' }
        @{ In = 'log'; Kind = 'switch'; Word = '-o'; Values = @(); Help = 'Only the matching parts' }
        @{ In = 'log'; Kind = 'switch'; Word = '--line-number'; Values = @(); Help = 'Number the lines' }
        @{ In = 'log'; Kind = 'switch'; Word = '-n'; Values = @(); Help = 'Number the lines' }
        @{ In = 'log'; Kind = 'switch'; Word = '--count'; Values = @(); Help = 'Only how many lines match' }
        @{ In = 'log'; Kind = 'switch'; Word = '-c'; Values = @(); Help = 'Only how many lines match' }
        @{ In = 'log'; Kind = 'switch'; Word = '--jobs-with-matches'; Values = @(); Help = 'Only the ids of the jobs that match' }
        @{ In = 'log'; Kind = 'switch'; Word = '-l'; Values = @(); Help = 'Only the ids of the jobs that match' }
        @{ In = 'log'; Kind = 'option'; Word = '--max-count'; Values = @(); Help = 'Stop after N matching lines of a job' }
        @{ In = 'log'; Kind = 'option'; Word = '-m'; Values = @(); Help = 'Stop after N matching lines of a job' }
        @{ In = 'log'; Kind = 'option'; Word = '--after-context'; Values = @(); Help = 'Also N lines after each match' }
        @{ In = 'log'; Kind = 'option'; Word = '-A'; Values = @(); Help = 'Also N lines after each match' }
        @{ In = 'log'; Kind = 'option'; Word = '--before-context'; Values = @(); Help = 'Also N lines before' }
        @{ In = 'log'; Kind = 'option'; Word = '-B'; Values = @(); Help = 'Also N lines before' }
        @{ In = 'log'; Kind = 'option'; Word = '--context'; Values = @(); Help = 'Also N lines around' }
        @{ In = 'log'; Kind = 'option'; Word = '-C'; Values = @(); Help = 'Also N lines around' }
        @{ In = 'log'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'log'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'log'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'log'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'stop'; Values = @(); Help = 'End a job and everything it started' }
        @{ In = 'stop'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'The jobs to end' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--all'; Values = @(); Help = 'The owner''s jobs and their survivors; inside a job, only those started in it' }
        @{ In = 'stop'; Kind = 'switch'; Word = '-a'; Values = @(); Help = 'The owner''s jobs and their survivors; inside a job, only those started in it' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--repo'; Values = @(); Help = 'With --all, every owner''s jobs in every worktree of this repository, deleted worktrees too' }
        @{ In = 'stop'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Close this named terminal' }
        @{ In = 'stop'; Kind = 'option'; Word = '--grace'; Values = @(); Help = 'Time between TERM and KILL [default: the job''s own]' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--force'; Values = @(); Help = 'KILL at once' }
        @{ In = 'stop'; Kind = 'switch'; Word = '-f'; Values = @(); Help = 'KILL at once' }
        @{ In = 'stop'; Kind = 'option'; Word = '--signal'; Values = @(); Help = 'Only send this signal to the job''s processes' }
        @{ In = 'stop'; Kind = 'option'; Word = '-s'; Values = @(); Help = 'Only send this signal to the job''s processes' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--if-exists'; Values = @(); Help = 'An unknown job is no error' }
        @{ In = 'stop'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'stop'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'stop'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'stop'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'stop'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'stop'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'send'; Values = @(); Help = 'Type into a job' }
        @{ In = 'send'; Kind = 'operand'; Word = ''; Values = @('XJOB_NAMES'); Help = 'An id, a name or `last`; left out with --term' }
        @{ In = 'send'; Kind = 'operand'; Word = ''; Values = @(); Help = 'What to type before Enter, or - for stdin' }
        @{ In = 'send'; Kind = 'option'; Word = '--term'; Values = @(); Help = 'Type into this named terminal' }
        @{ In = 'send'; Kind = 'switch'; Word = '--no-enter'; Values = @(); Help = 'Do not press Enter after the text' }
        @{ In = 'send'; Kind = 'switch'; Word = '-n'; Values = @(); Help = 'Do not press Enter after the text' }
        @{ In = 'send'; Kind = 'option'; Word = '--key'; Values = @(); Help = 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character  (repeatable)' }
        @{ In = 'send'; Kind = 'option'; Word = '-k'; Values = @(); Help = 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character  (repeatable)' }
        @{ In = 'send'; Kind = 'switch'; Word = '--eof'; Values = @(); Help = 'Then end its input' }
        @{ In = 'send'; Kind = 'option'; Word = '--wake'; Values = @(); Help = 'Wait until the output after the input matches, and print it (repeatable)' }
        @{ In = 'send'; Kind = 'option'; Word = '--fail-on'; Values = @(); Help = 'The same, but return 1 (repeatable)' }
        @{ In = 'send'; Kind = 'option'; Word = '--max-wait'; Values = @(); Help = 'Wait at most this long, for a match or the job''s end [default: 60s with --wake]' }
        @{ In = 'send'; Kind = 'option'; Word = '--preview'; Values = @(); Help = 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' }
        @{ In = 'send'; Kind = 'option'; Word = '--excerpt'; Values = @(); Help = 'Which part of long output to show: digest, smart, head or tail' }
        @{ In = 'send'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'Judge it first: off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'send'; Kind = 'option'; Word = '--ask-wait'; Values = @(); Help = 'If it needs approval, wait this long for `xgate approve`' }
        @{ In = 'send'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'send'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'send'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'send'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'send'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'send'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = ''; Kind = 'verb'; Word = 'gate'; Values = @(); Help = 'Judge and approve commands' }
        @{ In = 'gate'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'switch'; Word = '--version'; Values = @(); Help = 'Print version' }
        @{ In = 'gate'; Kind = 'switch'; Word = '-V'; Values = @(); Help = 'Print version' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'check'; Values = @(); Help = 'Judge a command, and run nothing' }
        @{ In = 'gate check'; Kind = 'option'; Word = '--mode'; Values = @(); Help = 'off, ask, smart, full or explore; the strictest source wins' }
        @{ In = 'gate check'; Kind = 'option'; Word = '--cwd'; Values = @(); Help = 'As if it ran in this folder' }
        @{ In = 'gate check'; Kind = 'option'; Word = '-C'; Values = @(); Help = 'As if it ran in this folder' }
        @{ In = 'gate check'; Kind = 'switch'; Word = '--batch'; Values = @(); Help = 'Read one JSON string a line, and answer each in JSON' }
        @{ In = 'gate check'; Kind = 'command'; Word = ''; Values = @(); Help = 'One operand is shell text; several are a program and its arguments' }
        @{ In = 'gate check'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate check'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate check'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate check'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'pending'; Values = @(); Help = 'List the requests that wait for an answer' }
        @{ In = 'gate pending'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate pending'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate pending'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate pending'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'approve'; Values = @(); Help = 'Let a request''s exact command run once' }
        @{ In = 'gate approve'; Kind = 'operand'; Word = ''; Values = @(); Help = 'The request, such as req7' }
        @{ In = 'gate approve'; Kind = 'option'; Word = '--remember'; Values = @('owner', 'always'); Help = 'Also allow it from now on: for its owner, or always' }
        @{ In = 'gate approve'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate approve'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate approve'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate approve'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'reject'; Values = @(); Help = 'Refuse a request' }
        @{ In = 'gate reject'; Kind = 'operand'; Word = ''; Values = @(); Help = 'The request, such as req7' }
        @{ In = 'gate reject'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate reject'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate reject'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate reject'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'allow'; Values = @(); Help = 'Allow the commands that start with these words, for this owner' }
        @{ In = 'gate allow'; Kind = 'operand'; Word = ''; Values = @(); Help = 'Such as ''npm test''; quote one that has options' }
        @{ In = 'gate allow'; Kind = 'switch'; Word = '--always'; Values = @(); Help = 'For every owner' }
        @{ In = 'gate allow'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate allow'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate allow'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate allow'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'rules'; Values = @(); Help = 'List the remembered approvals, and the rules in the settings' }
        @{ In = 'gate rules'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate rules'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate rules'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate rules'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'forget'; Values = @(); Help = 'Forget a remembered approval' }
        @{ In = 'gate forget'; Kind = 'operand'; Word = ''; Values = @(); Help = 'As `xgate rules` shows it' }
        @{ In = 'gate forget'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate forget'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate forget'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate forget'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
        @{ In = 'gate'; Kind = 'verb'; Word = 'log'; Values = @(); Help = 'Print every decision, oldest first' }
        @{ In = 'gate log'; Kind = 'option'; Word = '--tail'; Values = @(); Help = 'Only the last N' }
        @{ In = 'gate log'; Kind = 'switch'; Word = '--json'; Values = @(); Help = 'Print one JSON object a line, and nothing on stderr' }
        @{ In = 'gate log'; Kind = 'option'; Word = '--owner'; Values = @(); Help = 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' }
        @{ In = 'gate log'; Kind = 'switch'; Word = '--help'; Values = @(); Help = 'Print help' }
        @{ In = 'gate log'; Kind = 'switch'; Word = '-h'; Values = @(); Help = 'Print help' }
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
