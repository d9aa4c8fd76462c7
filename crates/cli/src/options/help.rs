//! The help of xrun and xbg, which have too many options for one list.

use clap::Command;

/// An option that is in none of these is an everyday one. Those come first, and `-h` shows no other.
const GROUPS: [(&str, &str); 10] = [
    ("The command", "text script argv shell pipefail login term stdin"),
    ("Variables", "secret clean_env"),
    ("Output", "excerpt split encoding max_log pin"),
    ("Waiting", "wake_port wake_cmd no_wait quiet_after stuck_after notify"),
    ("Stopping", "grace stop_signal spare tie max_memory"),
    ("Failures", "may_fail retry_delay"),
    ("Other jobs", "reuse replace free_port queue owner"),
    ("Approval", "mode ask_wait"),
    ("Sandbox", "sandbox net mount image memory cpus pids publish"),
    ("Other machines", "on remote_dir gpus on_arg"),
];

pub fn in_groups(mut command: Command) -> Command {
    let options =
        GROUPS.iter().flat_map(|(heading, ids)| ids.split(' ').map(move |id| (heading, id)));
    for (position, (heading, id)) in options.enumerate() {
        if command.get_arguments().any(|option| option.get_id() == id) {
            command = command.mut_arg(id, |it| it.help_heading(heading).display_order(position));
        }
    }
    command
}

/// Takes the result of [`in_groups`].
pub fn everyday(command: Command) -> Command {
    let statuses = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let more = format!("`{} --help` has all the options.\n\n{statuses}", command.get_name());
    command.after_help(more).mut_args(|option| match option.get_help_heading() {
        Some(_) => option.hide(true),
        None => option,
    })
}
