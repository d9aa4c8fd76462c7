//! A job on Slurm is a batch job, which runs the [wrapper](crate::wrapper).
//!
//! Its output comes through a folder on the shared file system, and its state from `squeue`. It is
//! submitted once at most. If the answer to that is lost, it is looked for by its name.

mod list;
mod spool;

use crate::client;
use crate::driver::{Assignment, Engine};
use crate::link::{Link, Result, Trouble};
use crate::wrapper::marks::{Names, Verdict};
use crate::{NEVER_SUBMITTED, finding, wrapper};
use list::{Entry, LONGEST_CALL, List};
use spool::Spool;
use std::process::Command;
use std::time::{Duration, Instant};
use xjob_common::error::cause;
use xjob_common::remote::protocol::Work;
use xjob_common::remote::{Fate, Outcome};
use xjob_common::time::Timestamp;
use xjob_common::word::Word;
use xjob_ops::doctor::{Finding, Health};
use xjob_sys::poll::is_due;

/// Slurm is asked at most once in the first, and less often about a job that has long been unchanged.
const LIST_PERIODS: (Duration, Duration) = (Duration::from_millis(1100), Duration::from_secs(10));
const FILE_PERIODS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_millis(500));
/// How often a driver looks for an answer that another is waiting for.
const SHARED_LOOK: Duration = Duration::from_millis(200);
/// A shared file system may take this long to show what a node has written last.
const LONGEST_LAG: Duration = Duration::from_secs(5);
/// An epilog may keep a job in COMPLETING for much longer than this.
const LONGEST_COMPLETING: Duration = Duration::from_secs(10);
const REPEAT: Duration = Duration::from_secs(3);

/// With one of these, a submission would not be one job that xjob can follow.
const OWN_OPTIONS: &str = "--array -a --clusters -M --job-name -J --output -o --error -e --input -i \
    --chdir -D --wait -W --export-file --get-user-env --wrap --test-only --requeue";

pub struct Slurm {
    job: Assignment,
    names: Names,
    spool: Spool,
    list: List,
    /// An answer that was asked for before this says nothing new.
    known_as_of: Timestamp,
    list_due: Instant,
    changed_at: Instant,
    printed_at: Instant,
    /// What sbatch said instead of an id.
    doubt: Option<String>,
    /// Since when Slurm has said that it knows no such job.
    denied_since: Option<Instant>,
    /// Slurm has put a job that had started back in its queue.
    is_requeued: bool,
    /// The last step of a stop that has been taken, and when the next may be.
    stop_step: (StopStep, Instant),
    verdict: Option<(Verdict, Instant)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StopStep {
    None,
    Interrupted,
    Asked,
    Killed,
}

impl Slurm {
    pub fn new(job: Assignment) -> Self {
        let shared = job.destination.slurm_dir.clone().unwrap_or_default();
        let (folder, now) = (shared.as_path().join(job.name.as_str()), Instant::now());
        Self {
            names: Names::of(job.work.as_deref()),
            spool: Spool::new(folder, &job.name, job.is_split, job.bookmark()),
            list: List::of(&job.home, &job.destination),
            known_as_of: Timestamp::now(),
            list_due: now,
            changed_at: now,
            printed_at: now,
            doubt: None,
            denied_since: None,
            is_requeued: false,
            stop_step: (StopStep::None, now),
            verdict: None,
            job,
        }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = client::command(&self.job.destination, program);
        // These would filter what is listed or cancelled, or undo an option that the job needs.
        let is_in_the_way = |name: &str| {
            ["SQUEUE_", "SCANCEL_", "SACCT_", "SINFO_"].iter().any(|start| name.starts_with(start))
                || ["ARRAY_INX", "WAIT", "EXPORT", "GET_USER_ENV", "CLUSTERS"]
                    .iter()
                    .any(|end| name.strip_prefix("SBATCH_") == Some(end))
        };
        let names = std::env::vars_os().map(|(name, _)| name);
        names
            .filter(|name| name.to_str().is_some_and(is_in_the_way))
            .for_each(|it| _ = command.env_remove(it));
        command
    }

    fn sbatch(&self, work: Option<&Work>) -> Result<Command> {
        let arguments = &self.job.destination.arguments;
        if let Some(own) = arguments.iter().find(|argument| is_own_option(argument)) {
            return Err(Trouble::refusal(format!(
                "xjob cannot follow a job with sbatch's {own}; drop it"
            )));
        }
        let mut command = self.command("sbatch");
        command.args(self.job.place().map(|partition| format!("--partition={partition}")));
        if let Some(work) = work {
            let (limits, gpus) = (&work.recipe.confinement, work.recipe.remote.gpus);
            command.args(limits.cpus.map(|cpus| format!("--cpus-per-task={}", cpus.ceil())));
            command.args(
                limits.memory.map(|size| format!("--mem={}M", size.0.div_ceil(1 << 20).max(1))),
            );
            command.args(gpus.map(|gpus| format!("--gpus={gpus}")));
            // It also lets Slurm fit the job into a gap.
            let minutes = wrapper::timeout(work).map(|limit| limit.as_millis().div_ceil(60_000));
            command.args(minutes.map(|minutes| format!("--time={}", minutes.max(1))));
        }
        command.args(arguments).arg(format!("--job-name={}", self.job.name));
        command.args(["--parsable", "--no-requeue", "--ignore-pbs", "--chdir=/"]);
        command.args(["--output=/dev/null", "--error=/dev/null"]);
        Ok(command)
    }

    fn submit(&mut self, link: &mut Link, work: &Work) -> Result<()> {
        let mut command = self.sbatch(Some(work))?;
        command.arg("--export-file").arg(self.spool.variables());
        self.spool.create().map_err(|error| Trouble::refusal(self.unwritable(&error)))?;
        let script = wrapper::script(&self.job, work, Some(&self.spool.folder));
        let answer = link.call(command, script.as_bytes(), LONGEST_CALL);
        (self.job.is_begun, self.known_as_of) = (true, Timestamp::now());
        let said = match answer {
            Ok(answer) => {
                // A site's wrapper may print lines of its own, and a cluster's name may follow.
                let is_id = |word: &&str| word.parse::<u64>().is_ok();
                let text = answer.text();
                match text.lines().filter_map(|line| line.split(';').next()).rfind(is_id) {
                    Some(id) if answer.has_succeeded => {
                        return link.place(|it| it.id = Some(id.into()));
                    }
                    _ => answer.complaint,
                }
            }
            Err(Trouble::Lost(why)) => why,
            Err(trouble) => return Err(trouble),
        };
        // Asking for the job would only take as long again to fail.
        if said.contains("Unable to contact slurm controller") && self.spool.withdraw()? {
            return Err(Trouble::refusal(said));
        }
        self.doubt = Some(said);
        Ok(())
    }

    fn unwritable(&self, error: &std::io::Error) -> String {
        let (folder, cause) = (self.spool.folder.display(), cause(error));
        format!("cannot make {folder}: {cause}; set slurm_dir to a folder that the nodes share")
    }

    /// Returns whether Slurm has taken the request.
    fn scancel(&self, link: &mut Link, signal: Option<&str>) -> Result<bool> {
        let mut command = self.command("scancel");
        command
            .args(signal.iter().flat_map(|signal| ["--full".into(), format!("--signal={signal}")]));
        // After a loss of Slurm's state, the id alone may be another job's.
        command.arg(format!("--name={}", self.job.name)).args(link.address.id.clone());
        match link.call(command, &[], LONGEST_CALL) {
            Ok(answer) => Ok(answer.has_succeeded),
            Err(Trouble::Lost(_)) => Ok(false),
            Err(trouble) => Err(trouble),
        }
    }

    /// Plain `scancel` would give the job the cluster's grace, and not its own. So that comes last.
    fn advance_stop(&mut self, link: &mut Link) -> Result<()> {
        let ((step, not_before), progress) = (self.stop_step, &self.spool.bookmark.progress);
        if !is_due(Some(not_before)) || link.stop.is_none() && !self.is_requeued {
            return Ok(());
        }
        let is_waiting = self.is_requeued || !progress.has_started && self.spool.withdraw()?;
        let stop = link.stop.filter(|_| !is_waiting);
        let first_signal =
            stop.and_then(|it| it.first_signal).filter(|_| self.job.stop_signal.is_none());
        let halfway = stop.and_then(|it| {
            Some(it.asked_at + it.kill_at?.saturating_duration_since(it.asked_at) / 2)
        });
        let (next, signal) = match (stop, step, first_signal) {
            (None, ..) | (_, StopStep::Killed, _) => (step, None),
            (Some(stop), ..) if is_due(stop.kill_at) => (StopStep::Killed, Some("URG".into())),
            _ if !progress.has_started || progress.has_ended() => return Ok(()),
            (_, StopStep::None, Some(first)) => (StopStep::Interrupted, Some(first.to_string())),
            (_, StopStep::Interrupted, _) if !is_due(halfway) => return Ok(()),
            (_, StopStep::None | StopStep::Interrupted, _) => {
                (StopStep::Asked, Some(wrapper::stop_signal(&self.job).to_string()))
            }
            (_, StopStep::Asked, _) => return Ok(()),
        };
        let is_taken = self.scancel(link, signal.as_deref())?;
        let is_signal = is_taken && signal.is_some() && next != StopStep::Killed;
        let next = if is_taken || next == StopStep::Killed { next } else { step };
        self.stop_step = (next, Instant::now() + if is_signal { Duration::ZERO } else { REPEAT });
        Ok(())
    }

    fn period(&self, link: &Link) -> Duration {
        let is_ending = link.stop.is_some() || self.spool.bookmark.progress.has_ended();
        let calm = if is_ending { Duration::ZERO } else { self.changed_at.elapsed() };
        (calm / 20).clamp(LIST_PERIODS.0, LIST_PERIODS.1)
    }

    /// Returns the verdict if a new answer has one.
    fn look_at_list(&mut self, link: &mut Link) -> Result<Option<Verdict>> {
        let (squeue, period) = (self.command("squeue"), self.period(link));
        let answer = self.list.answer(link, squeue, period)?;
        let age = answer.as_ref().map(|answer| Timestamp::now().distance_to(answer.asked_at));
        let left = age.and_then(|age| LIST_PERIODS.0.checked_sub(age));
        self.list_due = Instant::now()
            + left.unwrap_or(if age < Some(period) { LIST_PERIODS.0 } else { SHARED_LOOK });
        // The clock may have been set back.
        self.known_as_of = self.known_as_of.min(Timestamp::now());
        let Some(answer) = answer.filter(|it| it.asked_at > self.known_as_of) else {
            return Ok(None);
        };
        self.known_as_of = answer.asked_at;
        match &answer.lines {
            Ok(lines) => match list::entry(lines, &self.job.name) {
                Some(entry) => self.on_entry(link, &entry),
                None => self.on_omission(link),
            },
            Err(why) => {
                let may_have_arrived =
                    |said: &str| said.contains("timed out") || said.contains("no answer");
                match self.doubt.clone().filter(|said| !may_have_arrived(said)) {
                    Some(said) if self.spool.withdraw()? => Err(Trouble::refusal(said)),
                    _ => link.lost(why.clone()).map(|()| None),
                }
            }
        }
    }

    fn on_entry(&mut self, link: &mut Link, entry: &Entry) -> Result<Option<Verdict>> {
        (self.doubt, self.denied_since) = (None, None);
        let Entry { id, state, exit, host, reason } = *entry;
        let host = host.filter(|_| state != "PENDING").map(String::from);
        link.place(|it| (it.id, it.host) = (Some(id.into()), host.or(it.host.take())))?;
        let progress = &self.spool.bookmark.progress;
        match list::verdict(state, exit) {
            Some(_) if self.is_requeued => {
                return Ok(Some(Verdict::of(Fate::Preempted, "REQUEUED")));
            }
            Some(verdict) => return Ok(Some(verdict)),
            None if state == "COMPLETING"
                && progress.has_ended_unasked()
                && link.stop.is_none()
                && self.printed_at.elapsed() > LONGEST_COMPLETING =>
            {
                return Ok(Some(Verdict::default()));
            }
            None if progress.has_started => {
                self.is_requeued |= state == "PENDING" || state.starts_with("REQUEUE");
            }
            None if state == "PENDING" && reason != "None" => link.pending(reason)?,
            None => {}
        }
        link.connected().map(|()| None)
    }

    /// A list without the job ends nothing. It takes Slurm's own word that it knows no such job.
    fn on_omission(&mut self, link: &mut Link) -> Result<Option<Verdict>> {
        let Some(id) = link.address.id.clone() else {
            if !self.spool.withdraw()? {
                // It has run, and Slurm has forgotten it before its id was known.
                let forgotten = Verdict::of(Fate::Unknown, "Slurm no longer knows it");
                let is_over = self.spool.bookmark.progress.has_ended()
                    || self.printed_at.elapsed() > LONGEST_CALL * 3;
                return Ok(is_over.then_some(forgotten));
            }
            // A submission that arrives after all finds its command withdrawn.
            self.scancel(link, None)?;
            return Ok(Some(Verdict::of(
                Fate::NotStarted,
                self.doubt.as_deref().unwrap_or(NEVER_SUBMITTED),
            )));
        };
        self.list_due = self.list_due.max(Instant::now() + REPEAT);
        let mut scontrol = self.command("scontrol");
        scontrol.args(["--oneliner", "show", "job", &id]);
        let answer = link.call(scontrol, &[], LONGEST_CALL)?;
        let is_anothers =
            answer.text().contains("JobName=") && !answer.text().contains(self.job.name.as_str());
        if !is_anothers && !answer.complaint.contains("Invalid job id") {
            self.denied_since = None;
            return link.lost(format!("squeue does not list job {id}")).map(|()| None);
        }
        let since = *self.denied_since.get_or_insert_with(Instant::now);
        if !self.spool.bookmark.progress.has_ended()
            && since.max(self.printed_at).elapsed() < REPEAT
        {
            return link.lost(format!("Slurm does not know job {id}")).map(|()| None);
        }
        let recorded = self.ask_accounting(link, &id)?;
        Ok(recorded.or(Some(Verdict::of(Fate::Unknown, "Slurm no longer knows it"))))
    }

    /// Slurm forgets a job five minutes after its end. Most clusters keep one of these two records.
    fn ask_accounting(&self, link: &mut Link, id: &str) -> Result<Option<Verdict>> {
        for source in ["--allocations", "--completion"] {
            let mut sacct = self.command("sacct");
            sacct.args([
                source,
                "--noheader",
                "--parsable2",
                "--format=JobName,State,ExitCode",
                "--jobs",
                id,
            ]);
            let text = match link.call(sacct, &[], LONGEST_CALL) {
                Err(Trouble::Lost(_)) => continue,
                answer => answer?.text(),
            };
            let read = |line: &str| match line.split('|').collect::<Vec<_>>()[..] {
                [name, state, exit] if name == self.job.name.as_str() => {
                    list::verdict(state, list::exit(exit))
                }
                _ => None,
            };
            if let Some(verdict) = text.lines().rev().find_map(read) {
                return Ok(Some(verdict));
            }
        }
        Ok(None)
    }

    /// `None` while more output may yet show.
    fn conclude(&mut self, link: &mut Link) -> Result<Option<Outcome>> {
        let Some((mut verdict, since)) = self.verdict.clone() else { return Ok(None) };
        if !self.spool.is_complete() {
            if !self.spool.bookmark.progress.has_started && self.spool.withdraw()? {
                if verdict.fate.is_none() {
                    let folder = self.job.destination.slurm_dir.clone().unwrap_or_default();
                    let why = format!(
                        "its node could not start it, or cannot write {}; set slurm_dir to a folder that the nodes share",
                        folder.display()
                    );
                    verdict = Verdict::of(Fate::NotStarted, why);
                }
            } else if since.max(self.printed_at).elapsed() < LONGEST_LAG {
                return Ok(None);
            } else {
                link.gap(
                    None,
                    "may be missing here, since the job's files have no end",
                    &self.spool.bookmark,
                )?;
            }
        }
        Ok(Some(self.spool.bookmark.progress.outcome(verdict, link.stop.is_some(), &self.names)))
    }
}

/// sbatch also takes a long option by its first letters, and a short one with its value attached.
fn is_own_option(argument: &str) -> bool {
    let name = argument.split('=').next().unwrap_or_default();
    OWN_OPTIONS.split_whitespace().any(|own| match own.starts_with("--") {
        true => name.len() > 3 && own.starts_with(name),
        false => argument.starts_with(own),
    })
}

impl Engine for Slurm {
    fn run(&mut self, link: &mut Link) -> Result<Outcome> {
        if let Some(work) = self.job.work.take() {
            self.submit(link, &work)?;
        }
        loop {
            let had_started = self.spool.bookmark.progress.has_started;
            let has_output = !link.is_backed_up() && self.spool.pass_on(link)?;
            if has_output {
                self.printed_at = Instant::now();
            }
            if had_started != self.spool.bookmark.progress.has_started {
                // An earlier answer may still show it pending.
                (self.changed_at, self.known_as_of) = (Instant::now(), Timestamp::now());
            }
            let is_drained = !has_output && !link.is_backed_up();
            if is_drained && let Some(outcome) = self.conclude(link)? {
                return Ok(outcome);
            }
            let mut pause = (self.printed_at.elapsed() / 10).clamp(FILE_PERIODS.0, FILE_PERIODS.1);
            if self.verdict.is_none() {
                for signal in std::mem::take(&mut link.signals) {
                    self.scancel(link, Some(&signal.to_string()))?;
                }
                self.advance_stop(link)?;
                if is_due(Some(self.list_due)) {
                    self.verdict =
                        self.look_at_list(link)?.map(|verdict| (verdict, Instant::now()));
                }
                let to_list = self.list_due.saturating_duration_since(Instant::now());
                pause = if self.verdict.is_some() { Duration::ZERO } else { pause.min(to_list) };
            }
            let goes_on = has_output && !link.is_backed_up();
            link.wait(
                &mut [],
                Some(Instant::now() + if goes_on { Duration::ZERO } else { pause }),
            )?;
        }
    }

    fn clean_up(&mut self, _link: &mut Link) -> Result<()> {
        Ok(self.spool.remove()?)
    }

    fn examine(&mut self, link: &mut Link, folder: &Word, found: &mut Vec<Finding>) -> Result<()> {
        let mut scontrol = self.command("scontrol");
        scontrol.args(["show", "config"]);
        let config = link.call(scontrol, &[], LONGEST_CALL)?.or_lost()?.text();
        let setting = |key: &str| {
            let pairs = config.lines().filter_map(|line| line.split_once('='));
            pairs.into_iter().find(|(name, _)| name.trim() == key).map_or("", |(_, it)| it.trim())
        };
        let cluster =
            format!("cluster {} has Slurm {}", setting("ClusterName"), setting("SLURM_VERSION"));
        found.push(finding("connection", Ok(cluster)));

        let mut sbatch = self.sbatch(None)?;
        sbatch.arg("--test-only");
        let trial = link.call(sbatch, b"#!/bin/sh\ntrue\n", LONGEST_CALL)?.or_lost();
        let trial = trial.map(|_| "sbatch would take a job".into()).map_err(|it| it.to_string());
        found.push(finding("submission", trial));
        let made = self.spool.create().and_then(|()| self.spool.remove());
        let shared = self.job.destination.slurm_dir.clone().unwrap_or_default();
        let usable = format!("{} can be written; the nodes must share it", shared.display());
        found.push(finding("slurm_dir", made.map(|()| usable).map_err(|it| self.unwritable(&it))));
        let (status, remark) = match folder.as_path().is_dir() {
            true => (Health::Ok, "the nodes must share it"),
            false => {
                (Health::Warning, "it is missing here, so only a node that has it can run the job")
            }
        };
        found.push(Finding {
            check: "folder",
            status,
            detail: format!("{}; {remark}", folder.display()),
        });
        let (status, remark) = match setting("ProctrackType") {
            "proctrack/cgroup" => (Health::Ok, "a stop reaches every process"),
            _ => (Health::Warning, "a stop misses a daemon that has cleared its environment"),
        };
        let detail = format!("{}; {remark}", setting("ProctrackType"));
        found.push(Finding { check: "processes", status, detail });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_that_xjob_needs_for_itself_is_known_in_any_spelling() {
        for argument in ["--array=1-3", "--arr", "-a1-3", "-o", "--out=x", "--export=ALL", "--wait"]
        {
            assert!(is_own_option(argument), "{argument}");
        }
        for argument in ["--account=a", "-A", "--wait-all-nodes=1", "--exclusive", "--time=5", "a"]
        {
            assert!(!is_own_option(argument), "{argument}");
        }
    }
}
