//! Judging the command that a harness is about to run, and routing it through xrun.

use super::dialect::{self, Verdict};
use super::event::{Event, unreadable};
use super::movement::Movement;
use super::plain_call::PlainCall;
use super::{Options, Response};
use crate::platform::Platform;
use crate::shell::Shell;
use crate::{Harness, Restrictions, as_text, own_program};
use xjob_common::home::variable;
use xjob_common::sandbox::SandboxKind;
use xjob_common::{Owner, Result};
use xjob_ops::gate::{Gate, Runner, Screened, harness_objection};
use xjob_ops::stack::hidden_commands;
use xjob_policy::{Analysis, Call, Command, Decision, Mode, join};
use xjob_settings::{AGENT, STREAM, Settings};

pub fn respond(options: &Options, event: &Event) -> Result<Response> {
    let tool = event.tool_name.as_deref().ok_or_else(|| unreadable("it has no tool_name"))?;
    let Some(shell) = Shell::of_tool(options.harness, tool, Platform::HERE) else {
        return Ok(Response::Nothing);
    };
    let command = event.tool_input["command"].as_str();
    let command = command.ok_or_else(|| unreadable("tool_input.command is not a string"))?;
    Ok(dialect::response(options.harness, event, verdict(options, event, shell, command)?))
}

fn verdict(options: &Options, event: &Event, shell: Shell, command: &str) -> Result<Verdict> {
    let platform = Platform::HERE;
    let caller = event.enter(options)?;
    let (owner, settings) = (caller.owner()?, caller.settings()?);
    let mode = settings.mode_for_agent(options.mode);
    let (plain, can_wrap) =
        (PlainCall::of(command, shell, platform), shell.can_be_wrapped(platform));
    let own_call = plain.as_ref().filter(|call| call.is_own_tool());
    // Anywhere else, a tool would judge the command as part of another project.
    let folder = event.command_folder()?;
    let is_in_project = folder.starts_with(caller.project_root()?);
    // In a job, it would not move the harness's shell.
    let movement = if options.harness == Harness::Claude && can_wrap {
        Movement::of(command)
    } else {
        Movement::None
    };
    let needs_own_shell = plain.as_ref().is_some_and(PlainCall::is_cd)
        || movement == Movement::Unknown
        || event.has_lost_its_folder();
    let restrictions = Restrictions::of_tool(options.harness, caller.folder()?, shell);
    // The user's sandbox is not a matter of choice, and only xrun can put a command in it.
    let must_confine =
        settings.demands_sandbox() && !plain.as_ref().is_some_and(PlainCall::needs_no_sandbox);
    if must_confine && (!is_in_project || own_call.is_some() || !can_wrap) {
        let why = match (is_in_project, own_call) {
            (false, _) => "its folder is outside the project",
            (true, Some(_)) => {
                "this call of xjob would act outside it; call the tool by its name alone, with no redirect"
            }
            (true, None) => {
                "the hook cannot put this shell's commands in it; give the command to xrun"
            }
        };
        return Ok(denial(format!("the settings ask for a sandbox, and {why}")));
    }
    let rewrites = must_confine
        || (options.wraps || settings.demands_sandbox())
            && is_in_project
            && !needs_own_shell
            && !restrictions.may_cover(command);
    // A harness may keep variables from its commands, but not the settings files.
    let tools_share_modes = mode.is_none() && variable("XJOB_MODE").is_none();
    let can_ask = dialect::can_ask(options.harness, event);
    let runner = match own_call {
        Some(call) if call.judges_itself() && tools_share_modes && is_in_project => {
            Runner::NamedTool
        }
        None if rewrites && can_wrap => Runner::Xrun,
        _ if can_ask => Runner::AskingHarness,
        _ => Runner::MuteHarness,
    };
    let shell_name = match runner {
        Runner::Xrun => settings.shell().filter(|&name| name != "bash"),
        _ => shell.name(platform),
    };
    let call = Call {
        folder: Some(folder.to_string_lossy().into_owned()),
        shell: shell_name.map(String::from),
        ..Command::Shell(command.into()).into()
    };
    // The search for a stack's commands reads only bash, with Unix's names for programs.
    let in_bash = if can_wrap { command } else { &calls_of_xjob(&call, platform) };
    let helpers = hidden_commands(&caller, &settings, &folder, in_bash);
    let whole = Call { helpers, ..call.clone() };
    // An approval for xrun must be for the very call that xrun will judge.
    let call = if runner == Runner::Xrun { &call } else { &whole };
    let rewritten = match own_call {
        None if runner == Runner::Xrun => {
            let mut text = wrapped(command, event, &owner, mode, &settings)?;
            if let Movement::First(folder) = movement {
                // The job starts where the command was judged, so the shell follows afterwards.
                text += &format!(" && {{ {} 2>/dev/null || true; }}", join(["cd", &folder]));
            }
            Some(text)
        }
        // Claude Code's shell has the owner in a variable, but that is sure only of bash on Unix.
        Some(call) if rewrites && (options.harness != Harness::Claude || !can_wrap) => {
            with_owner(command, call, &owner, shell)
        }
        _ => None,
    };
    // The harness's rules do not match a command that one of xjob's tools runs.
    let folded = if can_wrap { command } else { &command.to_ascii_lowercase() };
    let is_hidden =
        must_confine || ["xrun", "xbg", "xjob"].iter().any(|tool| folded.contains(tool));
    let rules = if is_hidden { &restrictions.rules[..] } else { &[] };
    let question = match harness_objection(&caller, &settings, rules, &whole)? {
        Some((Decision::Ask, reason)) if can_ask => Some(reason),
        Some((_, reason)) => return Ok(denial(reason)),
        None => None,
    };
    Ok(match Gate::new(&caller, &settings, mode)?.screen(call, runner)? {
        Screened::Passed => match question {
            Some(reason) => Verdict::Ask { reason, rewritten },
            None => Verdict::NoObjection { rewritten },
        },
        Screened::Denied { reason } => denial(reason),
        Screened::NeedsApproval { reason, request: Some(id) } if !can_ask => Verdict::Deny {
            reason: format!(
                "not run, since it needs approval: {reason}; ask the user to run `xgate approve {id}`, then repeat the command"
            ),
        },
        Screened::NeedsApproval { reason, request } => {
            // xrun must not ask again. So the approval is part of what the user is asked to run.
            let approval = request.map(|id| {
                tool("xgate").map(|xgate| format!("{xgate} approve {id} >/dev/null 2>&1; "))
            });
            let approval = approval.transpose()?.unwrap_or_default();
            Verdict::Ask { reason, rewritten: rewritten.map(|command| approval + &command) }
        }
    })
}

/// Those in any shell's text, written for bash with the program's plain name.
fn calls_of_xjob(call: &Call, platform: Platform) -> String {
    let parts = Analysis::of(call, None).parts;
    let calls = parts.iter().filter_map(|part| {
        let mut words = part.words();
        (platform.program(words.next()?) == "xjob").then(|| join(["xjob"].into_iter().chain(words)))
    });
    calls.collect::<Vec<_>>().join("\n")
}

fn denial(reason: String) -> Verdict {
    Verdict::Deny { reason: format!("not run, since it is denied: {reason}") }
}

/// The shell word for a tool beside this program, since `PATH` may have another of that name.
fn tool(name: &str) -> Result<String> {
    Ok(join([as_text(own_program()?.with_file_name(name))?.as_str()]))
}

fn wrapped(
    command: &str,
    event: &Event,
    owner: &Owner,
    mode: Option<Mode>,
    settings: &Settings,
) -> Result<String> {
    // The harness watches such a command itself, and would take a hand-off for its end.
    let is_background =
        ["run_in_background", "is_background"].iter().any(|key| event.tool_input[key] == true);
    let owner = format!("--owner={}", owner.as_str());
    let mut words = vec!["-p", if is_background { STREAM } else { AGENT }, "--wrapped", &owner];
    words.extend(mode.iter().flat_map(|mode| ["--mode", mode.name()]));
    // A harness may keep the variables that ask for these from its commands.
    words.extend(match settings.sandbox() {
        SandboxKind::None => &[][..],
        SandboxKind::Os => &["--sandbox", "os"],
        SandboxKind::Container => &["--sandbox", "container"],
    });
    words.extend(["--net", "off"].into_iter().filter(|_| !settings.allows_network()));
    Ok(format!("{} {}", tool("xrun")?, join(words.into_iter().chain(["--", command]))))
}

/// Or else `xcheck --green` would not see the failures of the commands that were wrapped.
fn with_owner(command: &str, call: &PlainCall, owner: &Owner, shell: Shell) -> Option<String> {
    let program = call.word(0).filter(|_| !call.names_owner())?;
    let rest = command.trim_start().strip_prefix(program)?;
    let is_whole_word = rest.is_empty() || rest.starts_with([' ', '\t', '\n']);
    let option = format!("--owner={}", owner.as_str());
    // Each edition of PowerShell passes such a word on as it is.
    let is_bare = owner.as_str().chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let words = match shell {
        Shell::Bash => join([program, &option]),
        Shell::PowerShell if is_bare => format!("{program} {option}"),
        Shell::PowerShell => return None,
    };
    is_whole_word.then(|| words + rest)
}
