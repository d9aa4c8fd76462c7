//! `xgate`: judge commands, answer requests, and keep the remembered approvals.

mod check;

use crate::console::Console;
use crate::options::{Shared, load_settings};
use crate::printer::table;
use crate::tool::{self, Tool};
use clap::{Parser, Subcommand, ValueEnum};
use serde_json::json;
use std::process::ExitCode;
use xjob_common::time::Timestamp;
use xjob_common::units::rough_duration;
use xjob_common::{Error, Result};
use xjob_ops::Caller;
use xjob_ops::gate::remembered::{self, Remembered, Scope};
use xjob_ops::gate::requests::{self, RequestId};
use xjob_ops::gate::{Answer, decisions};
use xjob_policy::Rule;
use xjob_settings::Value;
use xjob_sys::StatusCode;
use xjob_text::{clip, printable};

const EXAMPLES: &str = "  xgate check --mode smart 'git log | head'  # 0 allow, 76 ask, 77 deny
  xgate pending                              # what waits for an answer?
  xgate approve req7 --remember always
  xgate allow 'npm test'                     # for this owner
  xgate log --tail 20";

/// Judge and approve commands
#[derive(Parser)]
#[command(name = "xgate", version, help_template = tool::HELP, before_help = EXAMPLES)]
pub(crate) struct Xgate {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, ValueEnum)]
enum Remember {
    Owner,
    Always,
}

#[derive(Subcommand)]
enum Verb {
    /// Judge a command, and run nothing
    Check(check::Check),
    /// List the requests that wait for an answer
    Pending,
    /// Let a request's exact command run once
    Approve {
        /// The request, such as req7
        id: RequestId,
        /// Also allow it from now on: for its owner, or always
        #[arg(long, value_name = "owner|always", ignore_case = true, hide_possible_values = true)]
        remember: Option<Remember>,
    },
    /// Refuse a request
    Reject {
        /// The request, such as req7
        id: RequestId,
    },
    /// Allow the commands that start with these words, for this owner
    Allow {
        /// Such as 'npm test'; quote one that has options
        #[arg(required = true)]
        prefix: Vec<String>,
        /// For every owner
        #[arg(long)]
        always: bool,
    },
    /// List the remembered approvals, and the rules in the settings
    Rules,
    /// Forget a remembered approval
    Forget {
        /// As `xgate rules` shows it
        #[arg(required = true)]
        rule: Vec<String>,
    },
    /// Print every decision, oldest first
    Log {
        /// Only the last N
        #[arg(long, value_name = "N")]
        tail: Option<usize>,
    },
}

pub fn main() -> ExitCode {
    tool::main::<Xgate>(tool::own_arguments())
}

impl Tool for Xgate {
    const NAME: &'static str = "xgate";

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        let caller = self.shared.caller()?;
        match self.verb {
            Verb::Check(check) => return check.run(&caller, console),
            Verb::Pending => pending(&caller, console)?,
            Verb::Approve { id, remember } => {
                let answer = match remember {
                    Some(Remember::Owner) => Answer::Remember(Scope::Owner),
                    Some(Remember::Always) => Answer::Remember(Scope::Always),
                    None => Answer::Once,
                };
                respond(&caller, id, answer, console)?;
            }
            Verb::Reject { id } => respond(&caller, id, Answer::No, console)?,
            Verb::Allow { prefix, always } => {
                let prefix = one_text(&prefix).parse().map_err(Error::usage)?;
                let kept = remembered::allow(
                    &caller,
                    prefix,
                    if always { Scope::Always } else { Scope::Owner },
                )?;
                tell(console, &kept, format!("allowed `{}` {}", kept.rule, scope(&kept)));
            }
            Verb::Rules => rules(&caller, console)?,
            Verb::Forget { rule } => {
                for gone in remembered::forget(&caller, &one_text(&rule))? {
                    tell(console, &gone, format!("forgot `{}` {}", gone.rule, scope(&gone)));
                }
            }
            Verb::Log { tail } => log(&caller, tail, console)?,
        }
        Ok(0)
    }
}

fn one_text(words: &[String]) -> String {
    if let [text] = words {
        text.clone()
    } else {
        xjob_policy::join(words.iter().map(String::as_str))
    }
}

/// The word that JSON has for it.
fn word(value: &impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

fn scope(kept: &Remembered) -> String {
    kept.owner.as_ref().map_or("always".into(), |owner| format!("for owner {}", owner.as_str()))
}

fn tell(console: &mut Console, value: &impl serde::Serialize, text: String) {
    console.notice(text);
    if console.is_json {
        console.json(value);
    }
}

fn pending(caller: &Caller, console: &mut Console) -> Result<()> {
    let open = requests::pending(&caller.home);
    for request in &open {
        let age = rough_duration(Timestamp::now().since(request.asked_at));
        let heading =
            format!("{}, asked {age} ago by {}", request.id, request.question.owner.as_str());
        let lines = request.question.describe().join("\n");
        console.either(request, format_args!("{}\n{lines}\n", printable(&heading)));
    }
    if open.is_empty() {
        console.notice("no request is open");
    }
    Ok(())
}

fn respond(caller: &Caller, id: RequestId, answer: Answer, console: &mut Console) -> Result<()> {
    let request = requests::answer(caller, id, answer)?;
    let command = clip(&request.question.command, 200);
    let text = match (answer, &request.question.remember) {
        (Answer::No, _) => format!("rejected {id}: {command}"),
        (Answer::Remember(_), Some(rule)) => {
            format!("approved {id}, and remembered `{}`", clip(&rule.to_string(), 200))
        }
        _ => format!("approved {id} for one run: {command}"),
    };
    tell(console, &request, text);
    Ok(())
}

fn rules(caller: &Caller, console: &mut Console) -> Result<()> {
    let mut rows = Vec::new();
    for setting in load_settings(caller, console)?.in_force() {
        if let ("allow" | "deny", Value::List(rules)) = (setting.key, &setting.value) {
            let row = |rule: &String| {
                [setting.key, "prefix", rule, &setting.source.to_string()]
                    .map(String::from)
                    .to_vec()
            };
            rows.extend(rules.iter().map(row));
        }
    }
    for kept in remembered::in_force(caller)? {
        let kind = if matches!(kept.rule, Rule::Exact(_)) { "exact" } else { "prefix" };
        rows.push(vec![
            "allow".into(),
            kind.into(),
            kept.rule.to_string(),
            format!("remembered {}", scope(&kept)),
        ]);
    }
    if rows.is_empty() {
        console.notice("this owner has no rules");
    }
    let as_json = |row: &Vec<String>| json!({ "effect": row[0], "kind": row[1], "rule": row[2], "source": row[3] });
    match console.is_json {
        true => rows.iter().for_each(|row| console.json(&as_json(row))),
        false => table(console, &rows),
    }
    Ok(())
}

fn log(caller: &Caller, tail: Option<usize>, console: &mut Console) -> Result<()> {
    let all = decisions::read(&caller.home)?;
    for logged in &all[all.len().saturating_sub(tail.unwrap_or(usize::MAX))..] {
        let (time, decision, owner) =
            (logged.time.to_the_second(), word(&logged.decision), logged.owner.as_str());
        let why =
            logged.rule.as_ref().map_or_else(|| word(&logged.by), |rule| format!("rule {rule}"));
        let mut line = format!("{time}  {decision:5}  {owner}  [{why}]  {}", logged.command);
        line.extend(logged.options.iter().map(|option| format!("  ({option})")));
        console.either(logged, printable(&line));
    }
    Ok(())
}
