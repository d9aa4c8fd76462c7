//! `xjob gc`, `rm`, `config` and `doctor`.

use super::ALIASES;
use crate::console::Console;
use crate::options::{load_run_settings, load_settings};
use crate::printer::table;
use serde_json::json;
use xjob_common::remote::Target;
use xjob_common::state::exit_status;
use xjob_common::units::{Delay, Size};
use xjob_common::word::Word;
use xjob_common::{Error, ErrorKind, JobRef, Result};
use xjob_ledger::retention::Retention;
use xjob_ops::doctor::{Finding, Health, examine};
use xjob_ops::{Caller, manage};
use xjob_settings::{Value, parse_assignment, user_file};
use xjob_sys::StatusCode;

const UNHEALTHY: StatusCode = 1;

pub fn collect(
    caller: &Caller,
    keep_for: Option<Delay>,
    keep_size: Option<Size>,
    console: &mut Console,
) -> Result<()> {
    let settings = load_settings(caller, console)?;
    let keep = Retention {
        keep_for: keep_for.unwrap_or(settings.keep_for()),
        keep_size: keep_size.unwrap_or(settings.keep_size()),
    };
    let done = manage::collect(caller, keep)?;
    let containers = xjob_ops::sandbox::remove_idle_containers(caller, &settings);
    if containers > 0 {
        console.notice(format_args!("removed idle containers: {containers}"));
    }
    let (freed, used) = (Size(done.freed_bytes), Size(done.kept_bytes));
    let (removed, kept) = (done.removed_jobs, done.kept_jobs);
    console.either(&done, format_args!("removed {removed} ({freed}), kept {kept} ({used})"));
    Ok(())
}

pub fn remove(caller: &Caller, jobs: &[JobRef], console: &mut Console) -> Result<StatusCode> {
    // All are found first: removing a job passes its name, and `last`, on to an older one.
    let mut ids = jobs.iter().map(|job| caller.find_id(job)).collect::<Result<Vec<_>>>()?;
    ids.sort_unstable();
    ids.dedup();
    let mut status = 0;
    for id in ids {
        match manage::remove(caller, id) {
            Ok(()) if console.is_json => console.json(&json!({ "id": id, "removed": true })),
            Ok(()) => {}
            Err(error) => {
                console.error(&error);
                status = exit_status::OWN_FAILURE;
            }
        }
    }
    Ok(status)
}

pub fn config(caller: &Caller, profile: Option<&str>, console: &mut Console) -> Result<()> {
    let settings = load_run_settings(caller, profile, false, console)?;
    let mut rows = Vec::new();
    let assigned = settings.env().iter().flat_map(|text| parse_assignment(text));
    let assigned: Vec<_> = assigned.map(|(name, value)| (name.into(), value.into())).collect();
    let secrets = settings.secret_names(&[]).of_call(&assigned, "");
    for setting in settings.in_force() {
        let (key, source) = (setting.key, setting.source.to_string());
        let value = match &setting.value {
            Value::Text(text) => Value::Text(secrets.mask(text)),
            Value::List(items) => {
                Value::List(items.iter().map(|item| secrets.mask(item)).collect())
            }
        };
        match console.is_json {
            true => console.json(&json!({ "key": key, "value": value, "source": source })),
            false => rows.push(vec![format!("{key} = {value}"), format!("# {source}")]),
        }
    }
    for (pattern, source) in &settings.patterns {
        match console.is_json {
            true => console.json(&json!({ "key": "pattern", "value": [pattern.name, pattern.regex], "source": source.to_string() })),
            false => rows.push(vec![format!("pattern = {:?}", [&pattern.name, &pattern.regex]), format!("# {source}")]),
        }
    }
    for queue in &settings.queues {
        let commands = Value::List(queue.commands.iter().map(ToString::to_string).collect());
        let slots = queue.slots.map(|slots| ("slots", Value::Text(slots.0.to_string())));
        for (key, value) in slots.into_iter().chain([("commands", commands)]) {
            let (key, source) = (format!("queue.{}.{key}", queue.name), queue.source.to_string());
            match console.is_json {
                true => console.json(&json!({ "key": key, "value": value, "source": source })),
                false => rows.push(vec![format!("{key} = {value}"), format!("# {source}")]),
            }
        }
    }
    table(console, &rows);
    if let Some(path) = user_file().filter(|_| !console.is_json) {
        let path = xjob_text::printable(&path.to_string_lossy());
        console.line(format_args!("# Your own settings go in {path}"));
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct Doctor {
    /// Check ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE] instead
    #[arg(long, value_name = "ENGINE")]
    on: Option<Target>,
    /// Check this folder there
    #[arg(long, value_name = "DIR", requires = "on")]
    remote_dir: Option<Word>,
    /// Pass this argument to ssh, sbatch or kubectl (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "on")]
    on_arg: Vec<String>,
}

impl Doctor {
    pub fn run(self, caller: Result<Caller>, console: &mut Console) -> Result<StatusCode> {
        let findings = match (caller, &self.on) {
            (Ok(caller), Some(on)) => {
                xjob_remote::examine(&caller, on, self.remote_dir.as_ref(), &self.on_arg)?
            }
            (Ok(caller), None) => examine(&caller, &ALIASES.map(|alias| alias.tool)),
            (Err(Error { kind: ErrorKind::JobDirectory, message, .. }), _) => {
                vec![Finding { check: "job directory", status: Health::Failure, detail: message }]
            }
            (Err(error), _) => return Err(error),
        };
        print_findings(&findings, console)
    }
}

fn print_findings(findings: &[Finding], console: &mut Console) -> Result<StatusCode> {
    let mut rows = Vec::new();
    for finding in findings {
        let health = match finding.status {
            Health::Ok => "ok",
            Health::Warning => "warning",
            Health::Failure => "FAILURE",
        };
        match console.is_json {
            true => console.json(finding),
            false => rows.push([health, finding.check, &finding.detail].map(String::from).into()),
        }
    }
    table(console, &rows);
    Ok(if findings.iter().any(|finding| finding.status == Health::Failure) { UNHEALTHY } else { 0 })
}
