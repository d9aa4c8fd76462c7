//! What a pending job waits for, in words. Readers work it out, so that a queue's moving on wakes
//! only the job whose turn has come.

use crate::survey::Survey;
use xjob_common::state::Hindrance;
use xjob_common::time::Timestamp;
use xjob_common::units::rough_duration;
use xjob_common::{Job, JobId};
use xjob_text::clip;

const MOST_NAMED: usize = 3;

pub(crate) fn reason(survey: &Survey, job: &Job, hindrance: &Hindrance) -> String {
    match hindrance {
        Hindrance::Jobs(ids) => {
            let mut jobs: Vec<String> =
                ids.iter().take(MOST_NAMED).map(|&id| other(survey, id)).collect();
            jobs.extend(
                (ids.len() > MOST_NAMED).then(|| format!("{} more", ids.len() - MOST_NAMED)),
            );
            format!("waiting for {}", jobs.join(" and "))
        }
        Hindrance::Turn => place_in_queue(survey, job).unwrap_or_else(|| match &job.spec.queue {
            Some(queue) => format!("in queue {}", queue.name),
            None => "in a queue".into(),
        }),
        Hindrance::Engine(reason) => {
            let on = job.spec.remote.as_ref().map_or(String::new(), |it| it.on.to_string());
            reason
                .as_ref()
                .map_or_else(|| format!("starting on {on}"), |why| format!("on {on}: {why}"))
        }
        Hindrance::Retry { at, status } => {
            let next = at.map_or("never starts".into(), |at| {
                format!("starts in {}", rough_duration(at.since(Timestamp::now())))
            });
            format!("attempt {} ended with status {status}, and the next {next}", job.state.attempt)
        }
    }
}

/// The jobs that run count too, so the first that waits behind one is 2nd.
fn place_in_queue(survey: &Survey, job: &Job) -> Option<String> {
    let (name, all) = (&job.spec.queue.as_ref()?.name, survey.tickets().ok()?);
    let tickets = &all[all.partition_point(|ticket| ticket.queue < *name)..];
    let ahead = tickets.iter().position(|ticket| ticket.job == job.id()).filter(|&it| it > 0)?;
    let first = other(survey, tickets[0].job);
    Some(format!("{} in queue {name}, behind {first}", ordinal(ahead + 1)))
}

fn other(survey: &Survey, id: JobId) -> String {
    let Ok(job) = Job::load(&survey.caller.home, id) else { return id.to_string() };
    let what = match &job.spec.name {
        Some(name) => name.to_string(),
        None => clip(job.spec.command.trim().lines().next().unwrap_or_default(), 40),
    };
    match job.is_pending() {
        true => format!("{id} ({what}, pending)"),
        false => {
            format!("{id} ({what}, {})", rough_duration(Timestamp::now().since(job.started_at())))
        }
    }
}

fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn ordinals_have_their_endings() {
        let written = [2, 3, 4, 11, 13, 21, 112, 122].map(super::ordinal);
        assert_eq!(written, ["2nd", "3rd", "4th", "11th", "13th", "21st", "112th", "122nd"]);
    }
}
