//! One line that says what a silent job's processes are doing.

use super::survey::{Member, Survey};
use xjob_common::state::Activity;
use xjob_sys::activity::{Doing, Target, program_name};
use xjob_text::{clip, printable};

const MOST_NAMED: usize = 2;
const LONGEST_PATH: usize = 200;

/// `None` if there is no process to speak of.
pub fn reason(survey: &Survey, activity: Activity) -> Option<String> {
    let mut all: Vec<(&Doing, &Member)> =
        survey.members().filter_map(|member| Some((member.doings.first()?, member))).collect();
    if activity == Activity::Input {
        let reads = |member: &&Member| member.doings.contains(&Doing::ReadingInput);
        if let Some(reader) = survey.members().filter(reads).last() {
            return Some(sentence(reader, "reading its input"));
        }
        let (_, asker) = all.iter().rfind(|(doing, _)| **doing == Doing::Hidden)?;
        return Some(sentence(asker, "asking for a password"));
    }
    if !all.iter().all(|&(doing, member)| only_waits_for_children(doing, member)) {
        all.retain(|&(doing, member)| !only_waits_for_children(doing, member));
    }
    all.sort_by_key(|&(doing, member)| (doing, member.process.pid));
    let named =
        all.iter().take(MOST_NAMED).map(|&(doing, member)| sentence(member, &phrase(doing)));
    let mut parts: Vec<String> = named.collect();
    if all.len() > MOST_NAMED {
        parts.push(format!("and {} more", all.len() - MOST_NAMED));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// Shells and launchers wait for a child's exit, its signal or its output.
fn only_waits_for_children(doing: &Doing, member: &Member) -> bool {
    member.has_children
        && matches!(
            doing,
            Doing::WaitingForChild
                | Doing::WaitingForSignal
                | Doing::WaitingForEvents
                | Doing::WaitingWithTimeout
                | Doing::Reading(Target::Pipe | Target::Events)
        )
}

fn sentence(member: &Member, phrase: &str) -> String {
    let pid = member.process.pid;
    printable(&format!("{} (pid {pid}) is {phrase}", program_name(pid)))
}

fn phrase(doing: &Doing) -> String {
    let short = |path: &str| clip(path, LONGEST_PATH);
    let noun = |target: &Target| match target {
        Target::File(path) => short(path),
        Target::Socket => "a socket".into(),
        Target::Pipe => "a pipe".into(),
        Target::Events => "an event queue".into(),
    };
    match doing {
        Doing::Running => "running on the CPU".into(),
        Doing::ReadingInput => "watching its input".into(),
        Doing::Stopped => "stopped by a signal".into(),
        Doing::Locking { path, holder: None } => format!("waiting for a lock on {}", short(path)),
        Doing::Locking { path, holder: Some(holder) } => {
            format!("waiting for a lock on {} held by pid {holder}", short(path))
        }
        Doing::OpeningFifo { path, to_write } => {
            let lack = if *to_write { "reads" } else { "writes" };
            format!("opening FIFO {} that nobody {lack}", short(path))
        }
        Doing::Opening { path } => format!("opening {}", short(path)),
        Doing::Connecting => "connecting a socket".into(),
        Doing::Sleeping => "sleeping".into(),
        Doing::Writing(target) => format!("writing to {}", noun(target)),
        Doing::Reading(Target::Events) | Doing::WaitingForEvents => "waiting for events".into(),
        Doing::Reading(target) => format!("reading {}", noun(target)),
        Doing::Accepting => "waiting for a connection".into(),
        Doing::WaitingWithTimeout => "waiting, with a timeout".into(),
        Doing::InOtherCall => "waiting in the kernel".into(),
        Doing::Hidden => "not open to inspection".into(),
        Doing::WaitingForChild => "waiting for a child process".into(),
        Doing::WaitingForSignal => "waiting for a signal".into(),
        Doing::WaitingForThread => "waiting for another thread".into(),
    }
}
