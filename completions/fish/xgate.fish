# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_xgate_global_optspecs
    string join \n json owner= h/help V/version
end

function __fish_xgate_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_xgate_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_xgate_using_subcommand
    set -l cmd (__fish_xgate_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c xgate -n "__fish_xgate_needs_command" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_needs_command" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_needs_command" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_needs_command" -s V -l version -d 'Print version'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "check" -d 'Judge a command, and run nothing'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "pending" -d 'List the requests that wait for an answer'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "approve" -d 'Let a request\'s exact command run once'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "reject" -d 'Refuse a request'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "allow" -d 'Allow the commands that start with these words, for this owner'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "rules" -d 'List the remembered approvals, and the rules in the settings'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "forget" -d 'Forget a remembered approval'
complete -c xgate -n "__fish_xgate_needs_command" -f -a "log" -d 'Print every decision, oldest first'
complete -c xgate -n "__fish_xgate_using_subcommand check" -l mode -d 'off, ask, smart, full or explore; the strictest source wins' -r
complete -c xgate -n "__fish_xgate_using_subcommand check" -s C -l cwd -d 'As if it ran in this folder' -r -F
complete -c xgate -n "__fish_xgate_using_subcommand check" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand check" -l batch -d 'Read one JSON string a line, and answer each in JSON'
complete -c xgate -n "__fish_xgate_using_subcommand check" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand check" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand pending" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand pending" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand pending" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand approve" -l remember -d 'Also allow it from now on: for its owner, or always' -r -f -a "owner\t''
always\t''"
complete -c xgate -n "__fish_xgate_using_subcommand approve" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand approve" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand approve" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand reject" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand reject" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand reject" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand allow" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand allow" -l always -d 'For every owner'
complete -c xgate -n "__fish_xgate_using_subcommand allow" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand allow" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand rules" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand rules" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand rules" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand forget" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand forget" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand forget" -s h -l help -d 'Print help'
complete -c xgate -n "__fish_xgate_using_subcommand log" -l tail -d 'Only the last N' -r
complete -c xgate -n "__fish_xgate_using_subcommand log" -l owner -d 'Whose jobs and read positions these are [default: XJOB_OWNER, or the project]' -r
complete -c xgate -n "__fish_xgate_using_subcommand log" -l json -d 'Print one JSON object a line, and nothing on stderr'
complete -c xgate -n "__fish_xgate_using_subcommand log" -s h -l help -d 'Print help'
