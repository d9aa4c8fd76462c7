# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_xjob_global_optspecs
    string join \n json owner= h/help V/version
end

function __fish_xjob_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_xjob_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_xjob_using_subcommand
    set -l cmd (__fish_xjob_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c xjob -n "__fish_xjob_needs_command" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_needs_command" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_needs_command" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_needs_command" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "up" -d 'Start the project\'s stack, and wait until it is ready'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "down" -d 'Stop the project\'s stack'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "restart" -d 'Run a job again with the same options'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "queues" -d 'Show each queue\'s running and pending jobs'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "attach" -d 'Join a job\'s terminal; Ctrl-\\ detaches'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "top" -d 'Watch jobs and their output, and answer approvals'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "context" -d 'Print a job as Markdown for a model'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "export" -d 'Print jobs\' failures as JUnit XML or GitHub annotations'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "setup" -d 'Show or write the settings that plug xjob into an agent'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "hook" -d 'Judge the shell command in an agent\'s event on stdin'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "mcp" -d 'Serve the tools to an agent by MCP, on stdin and stdout'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "release" -d 'Make the xrun that waits for a job hand it off now'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "set" -d 'Rename or pin a job, or mark it as a server'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "gc" -d 'Remove old finished jobs now'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "rm" -d 'Remove finished jobs and their logs'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "config" -d 'Show each setting and its source'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "doctor" -d 'Check that this machine lets xjob keep its promises'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "review" -d 'Ask the model at reviewer.url about the request on stdin'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "schema" -d 'Print the JSON Schema of the job report'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "man" -d 'Print a manual page, as in `xjob man xrun | man -l -`'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "completions" -d 'Print completions for every tool'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "names" -d 'The words that a shell offers for JOB'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "run" -d 'Run a command, wait a while, and show what matters of its output'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "bg" -d 'Start a command in the background, and print its id'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "check" -d 'List jobs, read their new output, and wait for them'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "log" -d 'Print, page, follow and search a job\'s output'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "stop" -d 'End a job and everything it started'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "send" -d 'Type into a job'
complete -c xjob -n "__fish_xjob_needs_command" -f -a "gate" -d 'Judge and approve commands'
complete -c xjob -n "__fish_xjob_using_subcommand up" -l procfile -d 'Read this Procfile, and not the [jobs] of .xjob.toml' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand up" -l max-wait -d 'Return 75 after this long; the jobs run on [default: 2m; 100s for an agent]' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand up" -s f -l follow -d 'Then merge their logs until Ctrl-C, which stops them'
complete -c xjob -n "__fish_xjob_using_subcommand up" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand up" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand down" -l procfile -d 'Read this Procfile, and not the [jobs] of .xjob.toml' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand down" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand down" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand down" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand down" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand down" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand restart" -s e -l env -d 'For a job that has ended, a variable that it was started with (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l max-wait -d 'Wait this long for its wake condition, then return 75 [default: 60s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand restart" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand restart" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand queues" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand queues" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand queues" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand attach" -l term -d 'Open or join this named terminal' -r
complete -c xjob -n "__fish_xjob_using_subcommand attach" -l shell -d 'Its shell, if it is opened now: bash, zsh or fish [default: $SHELL]' -r
complete -c xjob -n "__fish_xjob_using_subcommand attach" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand attach" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand attach" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand top" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand top" -l repo -d 'Every owner\'s jobs in every worktree of this repository, deleted worktrees too [default]'
complete -c xjob -n "__fish_xjob_using_subcommand top" -l project -d 'Only this project\'s jobs and requests'
complete -c xjob -n "__fish_xjob_using_subcommand top" -l everywhere -d 'Every project\'s jobs and requests'
complete -c xjob -n "__fish_xjob_using_subcommand top" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand top" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand context" -l as -d 'Put this request on top' -r -f -a "fix\t''
explain\t''"
complete -c xjob -n "__fish_xjob_using_subcommand context" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand context" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand context" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand context" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand context" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand export" -l as -d 'junit for JUnit XML, or github for GitHub Actions annotations' -r -f -a "junit\t''
github\t''"
complete -c xjob -n "__fish_xjob_using_subcommand export" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand export" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand export" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l only -d 'Only the hooks, or only the MCP server' -r -f -a "hooks\t''
mcp\t''"
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l mode -d 'The mode for the hook and the server [default: smart]' -r
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l write -d 'Merge them into its files'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l remove -d 'Take xjob\'s settings out again'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l project -d 'This project\'s settings, and not yours'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l wrap -d 'Have the hook route shell commands through xrun'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand setup" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l mode -d 'off, ask, smart, full or explore; the strictest source wins [default: smart]' -r
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l wrap -d 'Route the command through xrun'
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l wake -d 'Only wait for a job\'s event, and wake Claude Code with it'
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l mcp -d 'It tells the hook for xjob\'s own MCP tools from the others in a harness\'s settings'
complete -c xjob -n "__fish_xjob_using_subcommand hook" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand hook" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l mode -d 'off, ask, smart, full or explore; the strictest source wins [default: smart]' -r
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l harness -d 'Apply this harness\'s deny and ask rules [default: by the client\'s name]' -r -f -a "claude\t''
codex\t''
gemini\t''"
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l owner-from -d 'Take the owner from this variable, if it is set' -r
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l worker -d 'Answer one call for the server'
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand mcp" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand release" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand release" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand release" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand set" -s n -l name -d 'Give it this name' -r
complete -c xjob -n "__fish_xjob_using_subcommand set" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand set" -l pin -d 'Never remove it for age or size'
complete -c xjob -n "__fish_xjob_using_subcommand set" -l unpin -d 'Undo --pin'
complete -c xjob -n "__fish_xjob_using_subcommand set" -l expect-quiet -d 'It is a server or a watcher: never report its silence'
complete -c xjob -n "__fish_xjob_using_subcommand set" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand set" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gc" -l keep-for -d 'Remove those that ended longer ago [default: the keep_for setting]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gc" -l keep-size -d 'Remove the oldest until the rest fit [default: the keep_size setting]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gc" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gc" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gc" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand rm" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand rm" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand rm" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand config" -s p -l profile -d 'As they would be under this profile' -r
complete -c xjob -n "__fish_xjob_using_subcommand config" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand config" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand config" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -l on -d 'Check ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE] instead' -r
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -l remote-dir -d 'Check this folder there' -r
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -l on-arg -d 'Pass this argument to ssh, sbatch or kubectl (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand review" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand review" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand review" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand schema" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand schema" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand schema" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand man" -l dir -d 'Write files into this folder' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand man" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand man" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand man" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand completions" -l dir -d 'Write a file for each tool into this folder' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand completions" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand completions" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand completions" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand names" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand names" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand names" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand run" -s p -l profile -d 'Defaults: agent (hand off at 15s), stream (every byte) or blocking (kill at 120s)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l bg-after -d 'Return 75 after this long, and leave the job running' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -s e -l env -d 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l env-file -d 'Set the variables in a .env file (repeatable)' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand run" -s C -l cwd -d 'Run in this folder' -r -f -a "(__fish_complete_directories)"
complete -c xjob -n "__fish_xjob_using_subcommand run" -s t -l timeout -d 'Kill the job and all it started after this long, in the background too' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -s n -l name -d 'Name the job; a running job\'s name is an error' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l wake -d 'Return when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l fail-on -d 'Return 1 when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l after -d 'Start once this job has succeeded or is ready, and get its ports (repeatable)' -r -f -a "(xjob names 2>/dev/null)"
complete -c xjob -n "__fish_xjob_using_subcommand run" -l retry -d 'Run it again after a failure, up to this many more times' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -s c -d 'Run this shell text, as sh -c does' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l script -d 'Run a file as its #! line says, or the shell text on stdin for -' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand run" -l shell -d 'bash, sh, zsh, fish, pwsh or a path [default: bash]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l term -d 'Run it in the lasting shell of this name, where cd and export carry over' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l stdin -d 'Give it no input (null), a pipe that stays open (open), or this call\'s own (inherit)' -r -f -a "null\t''
open\t''
inherit\t''"
complete -c xjob -n "__fish_xjob_using_subcommand run" -l secret -d 'Mask this variable\'s value, and keep it out of a sandbox (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l encoding -d 'Read its output as this, such as windows-1252 [default: utf-8]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l max-log -d 'Past this, keep only the log\'s start and end [default: 4GiB]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l wake-port -d 'Return when the job listens on this TCP port, or on any' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l wake-cmd -d 'Return when this probe, retried, exits 0' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l quiet-after -d 'Report it as quiet after this long without output [default: 60s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l stuck-after -d 'Report it as stuck after this long without progress [default: 5m]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l notify -d 'Run this on each of its events, with the event\'s JSON on stdin' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l grace -d 'Time between TERM and KILL [default: 5s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l stop-signal -d 'Begin a stop or a timeout with this signal, instead of TERM' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l spare -d 'Leave this shared daemon running when the job ends or is stopped (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l tie -d 'Stop the job when this process ends' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l max-memory -d 'Kill the job when its processes together use more memory' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l retry-delay -d 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l free-port -d 'Set this variable to a free TCP port (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l queue -d 'Take turns with the other jobs of this queue, N at a time [default N: 1]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l sandbox -d 'none, os or container; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l net -d 'With off, it has no network' -r -f -a "on\t''
off\t''"
complete -c xjob -n "__fish_xjob_using_subcommand run" -l mount -d 'Also let it write this folder, or with :ro read it (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l image -d 'The image of a container, or for --on kube' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l memory -d 'Its memory limit, on Slurm and Kubernetes too' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l cpus -d 'How many cores it gets, on Slurm and Kubernetes too' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l pids -d 'How many processes it may have' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l publish -d 'Offer this port of it on loopback (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l on -d 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l remote-dir -d 'Run in this folder there' -r -f
complete -c xjob -n "__fish_xjob_using_subcommand run" -l gpus -d 'Ask Slurm or Kubernetes for this many GPUs' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l on-arg -d 'Pass this argument to ssh, sbatch or kubectl (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand run" -l wake-url -d 'Return when it serves a local URL that it printed'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l expect-quiet -d 'It is a server or a watcher: never report its silence, and keep its stdin open'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l tty -d 'Run it on a pseudo-terminal, which xsend and xjob attach can type into'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l wrapped -d 'A hook has put this call around a command that an agent typed'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l argv -d 'Use no shell, even for one operand'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l pipefail -d 'Fail if any stage of a pipeline fails'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l login -d 'Run it in your $SHELL, with your profile\'s variables and aliases'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l clean-env -d 'Start from only PATH, HOME, USER and LANG'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l split -d 'Record stdout and stderr apart'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l pin -d 'Never remove the job for age or size'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l may-fail -d 'Its failure does not count for xcheck --green'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l reuse -d 'Take the running job of that name, if it is the same command'
complete -c xjob -n "__fish_xjob_using_subcommand run" -l replace -d 'Stop the running job of that name first'
complete -c xjob -n "__fish_xjob_using_subcommand run" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand run" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s e -l env -d 'Set a variable, or with no value pass on yours, into a sandbox too (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l env-file -d 'Set the variables in a .env file (repeatable)' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s C -l cwd -d 'Run in this folder' -r -f -a "(__fish_complete_directories)"
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s t -l timeout -d 'Kill the job and all it started after this long, in the background too' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s n -l name -d 'Name the job; a running job\'s name is an error' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l wake -d 'Return when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l fail-on -d 'Return 1 when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l after -d 'Start once this job has succeeded or is ready, and get its ports (repeatable)' -r -f -a "(xjob names 2>/dev/null)"
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l retry -d 'Run it again after a failure, up to this many more times' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l max-wait -d 'Wait this long for a wake condition, then return 75 [default: 60s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s c -d 'Run this shell text, as sh -c does' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l script -d 'Run a file as its #! line says, or the shell text on stdin for -' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l shell -d 'bash, sh, zsh, fish, pwsh or a path [default: bash]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l term -d 'Run it in the lasting shell of this name, where cd and export carry over' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l stdin -d 'Give it no input (null), a pipe that stays open (open), or this call\'s own (inherit)' -r -f -a "null\t''
open\t''
inherit\t''"
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l secret -d 'Mask this variable\'s value, and keep it out of a sandbox (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l encoding -d 'Read its output as this, such as windows-1252 [default: utf-8]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l max-log -d 'Past this, keep only the log\'s start and end [default: 4GiB]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l wake-port -d 'Return when the job listens on this TCP port, or on any' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l wake-cmd -d 'Return when this probe, retried, exits 0' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l quiet-after -d 'Report it as quiet after this long without output [default: 60s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l stuck-after -d 'Report it as stuck after this long without progress [default: 5m]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l notify -d 'Run this on each of its events, with the event\'s JSON on stdin' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l grace -d 'Time between TERM and KILL [default: 5s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l stop-signal -d 'Begin a stop or a timeout with this signal, instead of TERM' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l spare -d 'Leave this shared daemon running when the job ends or is stopped (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l tie -d 'Stop the job when this process ends' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l max-memory -d 'Kill the job when its processes together use more memory' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l retry-delay -d 'Wait this long before the first retry; it doubles up to 30s [default: 1s]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l free-port -d 'Set this variable to a free TCP port (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l queue -d 'Take turns with the other jobs of this queue, N at a time [default N: 1]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l sandbox -d 'none, os or container; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l net -d 'With off, it has no network' -r -f -a "on\t''
off\t''"
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l mount -d 'Also let it write this folder, or with :ro read it (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l image -d 'The image of a container, or for --on kube' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l memory -d 'Its memory limit, on Slurm and Kubernetes too' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l cpus -d 'How many cores it gets, on Slurm and Kubernetes too' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l pids -d 'How many processes it may have' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l publish -d 'Offer this port of it on loopback (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l on -d 'Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l remote-dir -d 'Run in this folder there' -r -f
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l gpus -d 'Ask Slurm or Kubernetes for this many GPUs' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l on-arg -d 'Pass this argument to ssh, sbatch or kubectl (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l wake-url -d 'Return when it serves a local URL that it printed'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l expect-quiet -d 'It is a server or a watcher: never report its silence, and keep its stdin open'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l tty -d 'Run it on a pseudo-terminal, which xsend and xjob attach can type into'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l wrapped -d 'A hook has put this call around a command that an agent typed'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l argv -d 'Use no shell, even for one operand'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l pipefail -d 'Fail if any stage of a pipeline fails'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l login -d 'Run it in your $SHELL, with your profile\'s variables and aliases'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l clean-env -d 'Start from only PATH, HOME, USER and LANG'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l split -d 'Record stdout and stderr apart'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l pin -d 'Never remove the job for age or size'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l no-wait -d 'Return at once, and leave the wake conditions armed'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l may-fail -d 'Its failure does not count for xcheck --green'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l reuse -d 'Take the running job of that name, if it is the same command'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -l replace -d 'Stop the running job of that name first'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand bg" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l wake -d 'Return when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l fail-on -d 'Return 1 when the output matches; the job runs on (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l wake-port -d 'Return when the job listens on this TCP port, or on any' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l wake-cmd -d 'Return when this probe, retried, exits 0' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l max-wait -d 'Return 75 after this long; the job runs on [default: 100s for an agent; else 60s with --wake]' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -s t -l timeout -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand check" -s w -l wait -d 'Block until the jobs have ended'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l any -d 'Block until the first of them has'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l fail-fast -d 'Block until they have ended, or one has failed; the others run on'
complete -c xjob -n "__fish_xjob_using_subcommand check" -s f -l follow -d 'Stream the output until they have ended'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l watch -d 'Block until there is news: an end, or an unread event'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l events -d 'Print the owner\'s unread events; with --watch or --follow, wait for more'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l green -d 'Exit 0 if the owner has no open failure, 1 if it has, 75 while a job runs'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l fresh -d 'With --green, also exit 1 if a file has changed since the tests last passed'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l ack -d 'Close the failures of these jobs, or all'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l url -d 'Print only the first local URL that the job printed; 1 if none, or if it has ended'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l port -d 'Print only its assigned port, or else the one it listens on; 1 if none, or if it has ended'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l wake-url -d 'Return when it serves a local URL that it printed'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l from-start -d 'Match and follow output that has been read, too'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l peek -d 'Leave the output unread'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand check" -s a -l all -d 'Every job kept, not only the recent ones'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l repo -d 'Every owner\'s jobs in every worktree of this repository, deleted worktrees too'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l everywhere -d 'Every project\'s jobs'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l running -d 'Only running jobs'
complete -c xjob -n "__fish_xjob_using_subcommand check" -l failed -d 'Only jobs that failed, timed out or are lost'
complete -c xjob -n "__fish_xjob_using_subcommand check" -s q -l quiet -d 'Only the ids'
complete -c xjob -n "__fish_xjob_using_subcommand check" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand check" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l term -d 'Read this named terminal\'s scrollback' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l failure -d 'The log\'s own lines for the digest\'s failure N' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l head -d 'The first N lines' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l tail -d 'The last N lines' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l lines -d 'Lines A to B, counted from 1' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l offset -d 'From this byte of the raw log' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l limit -d 'One page of at most this size' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l since -d 'What was written this long ago or later' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l attempt -d 'Only what this run of its command wrote, counted from 1' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -s g -l grep -d 'Only lines that match; with no JOB, in all of the project\'s jobs (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -s m -l max-count -d 'Stop after N matching lines of a job' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -s A -l after-context -d 'Also N lines after each match' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -s B -l before-context -d 'Also N lines before' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -s C -l context -d 'Also N lines around' -r
complete -c xjob -n "__fish_xjob_using_subcommand log" -l screen -d 'What its terminal shows now'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l failures -d 'The digest: what its test runner, compiler or linter complained of'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s f -l follow -d 'Keep printing until the job ends'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l merge -d 'The jobs\' lines in order of time, each after its job\'s name; --head and --tail count in each job'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l raw -d 'The exact bytes, with escapes and redraws'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s t -l timestamps -d 'Begin each line with its time, in UTC'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l path -d 'Only the path of the raw log'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l stdout -d 'Only stdout, for a job started with --split'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l stderr -d 'Only stderr, likewise'
complete -c xjob -n "__fish_xjob_using_subcommand log" -l everywhere -d 'Search every project\'s jobs'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s i -l ignore-case -d 'Ignore letter case'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s v -l invert-match -d 'The lines that do not match'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s F -l fixed-strings -d 'RE is plain text'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s E -l extended-regexp
complete -c xjob -n "__fish_xjob_using_subcommand log" -s w -l word-regexp -d 'Match whole words'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s o -l only-matching -d 'Only the matching parts'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s n -l line-number -d 'Number the lines'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s c -l count -d 'Only how many lines match'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s l -l jobs-with-matches -d 'Only the ids of the jobs that match'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand log" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l term -d 'Close this named terminal' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l grace -d 'Time between TERM and KILL [default: the job\'s own]' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -s s -l signal -d 'Only send this signal to the job\'s processes' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand stop" -s a -l all -d 'The owner\'s jobs and their survivors; inside a job, only those started in it'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l repo -d 'With --all, every owner\'s jobs in every worktree of this repository, deleted worktrees too'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -s f -l force -d 'KILL at once'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l if-exists -d 'An unknown job is no error'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand stop" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand send" -l term -d 'Type into this named terminal' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -s k -l key -d 'Then press this: ctrl-c, up, tab, esc, enter, f5, a character… (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l wake -d 'Wait until the output after the input matches, and print it (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l fail-on -d 'The same, but return 1 (repeatable)' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l max-wait -d 'Wait at most this long, for a match or the job\'s end [default: 60s with --wake]' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l preview -d 'Show at most this much: small, medium, large (5, 10, 20 KiB) or a size' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l excerpt -d 'Which part of long output to show: digest, smart, head or tail' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l mode -d 'Judge it first: off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l ask-wait -d 'If it needs approval, wait this long for `xgate approve`' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand send" -s n -l no-enter -d 'Do not press Enter after the text'
complete -c xjob -n "__fish_xjob_using_subcommand send" -l eof -d 'Then end its input'
complete -c xjob -n "__fish_xjob_using_subcommand send" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand send" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand send" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -s V -l version -d 'Print version'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "check" -d 'Judge a command, and run nothing'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "pending" -d 'List the requests that wait for an answer'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "approve" -d 'Let a request\'s exact command run once'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "reject" -d 'Refuse a request'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "allow" -d 'Allow the commands that start with these words, for this owner'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "rules" -d 'List the remembered approvals, and the rules in the settings'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "forget" -d 'Forget a remembered approval'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and not __fish_seen_subcommand_from check pending approve reject allow rules forget log" -f -a "log" -d 'Print every decision, oldest first'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -l mode -d 'off, ask, smart, full or explore; the strictest source wins' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -s C -l cwd -d 'As if it ran in this folder' -r -F
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -l batch -d 'Read one JSON string a line, and answer each in JSON'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from pending" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from pending" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from pending" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from approve" -l remember -d 'Also allow it from now on: for its owner, or always' -r -f -a "owner\t''
always\t''"
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from approve" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from approve" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from approve" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from reject" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from reject" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from reject" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from allow" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from allow" -l always -d 'For every owner'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from allow" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from allow" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from rules" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from rules" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from rules" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from forget" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from forget" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from forget" -s h -l help -d 'Print help'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from log" -l tail -d 'Only the last N' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from log" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xjob -n "__fish_xjob_using_subcommand gate; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help'
complete -c xjob -n '__fish_seen_subcommand_from restart attach context export release set rm check log stop send' -f -a '(xjob names 2>/dev/null)'
