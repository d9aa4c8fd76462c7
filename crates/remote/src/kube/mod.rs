//! A job on Kubernetes is a Job with one pod, which runs the [wrapper](crate::wrapper).
//!
//! The Job has the attempt's name, so making it twice makes one. A script with any variable's value
//! travels in a Secret, which is deleted as soon as the container has started.

mod kubectl;
mod log;
mod manifest;
mod status;
mod watch;

use crate::client::Client;
use crate::driver::{Assignment, Engine};
use crate::link::{Link, Result, Stop, Trouble};
use crate::wrapper::marks::{Marks, Names, Verdict};
use crate::{NEVER_SUBMITTED, finding, wrapper};
use kubectl::{Kubectl, LONGEST_CALL};
use log::{Item, LogReader};
use serde_json::Value;
use status::Standing;
use std::time::{Duration, Instant};
use watch::Watch;
use xjob_common::log::Stream;
use xjob_common::remote::protocol::Work;
use xjob_common::remote::{Fate, Outcome};
use xjob_common::word::Word;
use xjob_ops::doctor::{Finding, Health};
use xjob_sys::poll::{earliest, is_due};

/// The script is one variable, and Linux refuses one of 128 KiB.
const LONGEST_SCRIPT: usize = 125 << 10;
/// The wrapper beats every three seconds, so a log that is silent for this long has a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(12);
/// Kubernetes tells within this why a pod has ended, and answers a deletion.
const TIME_TO_TELL: Duration = Duration::from_secs(5);
const LOG_PAUSE: Duration = Duration::from_millis(500);
/// The log of a container that has ended is given up after the server has refused it for this long.
const LONGEST_LOG_REFUSAL: Duration = Duration::from_secs(20);
const LONGEST_DELETION: Duration = Duration::from_secs(60);

pub struct Kube {
    job: Assignment,
    names: Names,
    /// A Secret of the attempt may exist.
    has_secret: bool,
    watch: Watch,
    log: LogReader,
    follower: Option<Follower>,
    follow_at: Instant,
    /// The last call for the log has ended as it does when the container has.
    is_log_drained: bool,
    is_log_done: bool,
    log_refused_since: Option<Instant>,
    over_since: Option<Instant>,
    /// The last stop that has been passed on, and when the watch should have shown that.
    stop: Option<Stop>,
    news_due: Option<Instant>,
}

/// A call of `kubectl logs --follow`.
struct Follower {
    client: Client,
    /// The container had ended before it, so it brings all that is left.
    is_last: bool,
}

impl Kube {
    pub fn new(job: Assignment) -> Self {
        Self {
            names: Names::of(job.work.as_deref()),
            has_secret: job.is_begun,
            watch: Watch::default(),
            log: LogReader::new(Marks::of(&job.name), job.bookmark()),
            follower: None,
            follow_at: Instant::now(),
            is_log_drained: false,
            is_log_done: false,
            log_refused_since: None,
            over_since: None,
            stop: None,
            news_due: None,
            job,
        }
    }

    fn submit(&mut self, link: &mut Link, work: &Work) -> Result<()> {
        let script = wrapper::script(&self.job, work, None);
        if !self.job.is_begun {
            if script.len() > LONGEST_SCRIPT {
                let why = "on Kubernetes a command and its variables have at most 100 KiB; put them in the image";
                return Err(Trouble::refusal(why));
            }
            Kubectl(&self.job).pin(link)?;
            // After a failed `create`, nothing tells whether the server was reached.
            let words = ["get", "job", self.job.name.as_str(), "--ignore-not-found"];
            let probe = link
                .call_before_submitting(Kubectl(&self.job).command(link, &words), LONGEST_CALL)?;
            probe.or_lost().map_err(Trouble::into_refusal)?;
            self.job.is_begun = true;
        }
        let is_secret = !work.variables.is_empty() || !self.job.destination.fingerprints.is_empty();
        if is_secret {
            self.has_secret = true;
            self.create(link, &manifest::secret(&self.job, &script))?;
        }
        let made =
            self.create(link, &manifest::job(&self.job, work, (!is_secret).then_some(&*script)))?;
        link.place(|address| address.id = Some(self.job.name.to_string()))?;
        if let Some(patch) = made.filter(|_| is_secret).map(|job| manifest::owned_by(&job)) {
            // If this is refused, the Secret is still deleted by name.
            let words = [
                "patch",
                "secret",
                self.job.name.as_str(),
                "--type=merge",
                "--patch",
                &patch.to_string(),
            ];
            Kubectl(&self.job).call(link, &words)?;
        }
        Ok(())
    }

    /// `None` if an earlier call, whose answer was lost, has made it.
    fn create(&self, link: &mut Link, object: &Value) -> Result<Option<Value>> {
        let answer = Kubectl(&self.job).create(link, object)?;
        if answer.is_error("AlreadyExists") || answer.complaint.contains("already exists") {
            return Ok(None);
        } else if answer.is_refusal() {
            return Err(Trouble::refusal(answer.complaint));
        }
        Ok(serde_json::from_slice(&answer.or_lost()?.output).ok())
    }

    fn delete_secret(&mut self, link: &mut Link) -> Result<()> {
        if self.has_secret {
            let words =
                ["delete", "secret", self.job.name.as_str(), "--ignore-not-found", "--wait=false"];
            let answer = Kubectl(&self.job).call(link, &words)?;
            // Whoever may not delete one has most likely made none.
            if !answer.is_refusal() {
                answer.or_lost()?;
            }
            self.has_secret = false;
        }
        Ok(())
    }

    fn pod_name(&self) -> Option<&str> {
        self.watch.pod.as_ref().filter(|_| self.watch.no_pod_since.is_none())?["metadata"]["name"]
            .as_str()
    }

    fn standing(&self, link: &Link) -> Standing {
        let Watch { job, pod, is_job_gone, no_pod_since, hindrance, .. } = &self.watch;
        let of_pod = pod.as_ref().map(|pod| status::of_pod(pod, no_pod_since.is_some()));
        let Some(no_pod_since) = no_pod_since else {
            return of_pod.unwrap_or(Standing::Waiting(None));
        };
        let has_run = pod.is_some() || self.log.bookmark.progress.has_started;
        let of_job = job.as_ref().and_then(status::of_job);
        let own = match of_pod {
            Some(Standing::Over { verdict, .. }) => Some(verdict),
            _ => None,
        };
        // That its pod was deleted is all that is known of one that went while nobody watched.
        let is_telling = |it: &Verdict| it.fate != Some(Fate::Cancelled);
        // The Job says within a moment why its pod has gone, if it is ever to.
        let is_all_told =
            *is_job_gone || link.stop.is_some() || has_run && no_pod_since.elapsed() > TIME_TO_TELL;
        let verdict = match (own, of_job) {
            (Some(own), _) if is_telling(&own) || link.stop.is_some() => own,
            (Some(own), Some(of_job))
                if own.exit.is_some() && of_job.fate.is_none_or(|it| it == Fate::Unknown) =>
            {
                own
            }
            (_, Some(of_job)) => of_job,
            (None, None) if link.address.id.is_none() && *is_job_gone => {
                Verdict::of(Fate::NotStarted, NEVER_SUBMITTED)
            }
            (own, None) if is_all_told => {
                let fate = if job.is_some() && !has_run { Fate::Cancelled } else { Fate::Unknown };
                own.unwrap_or_else(|| Verdict::of(fate, "its Job or its pod has been deleted"))
            }
            (_, None) => {
                let is_suspended = job.as_ref().is_some_and(|job| job["spec"]["suspend"] == true);
                return Standing::Waiting(
                    hindrance.clone().or(is_suspended.then(|| "Suspended".into())),
                );
            }
        };
        Standing::Over { verdict, has_log: false }
    }

    fn pass_on_stop(&mut self, link: &mut Link) -> Result<()> {
        let (Some(stop), Some(pod)) =
            (link.stop.filter(|&it| self.stop != Some(it)), self.pod_name())
        else {
            return Ok(());
        };
        let grace = format!("--grace-period={}", manifest::grace_seconds(stop.grace_left()));
        let words = ["delete", "pod", pod, &grace, "--wait=false", "--ignore-not-found"];
        Kubectl(&self.job).call(link, &words)?.or_lost()?;
        (self.stop, self.news_due) = (Some(stop), Instant::now().checked_add(TIME_TO_TELL));
        Ok(())
    }

    fn follow(&mut self, link: &Link, is_last: bool) -> Result<()> {
        let Some(pod) = self.pod_name() else { return Ok(()) };
        let since = format!("--since-time={}", self.log.bookmark.stamp);
        let mut words =
            vec!["logs", pod, "--container", manifest::CONTAINER, "--follow", "--timestamps"];
        words.extend((!self.log.bookmark.stamp.is_empty()).then_some(&*since));
        let mut client = Kubectl(&self.job).start(link, &words)?;
        client.is_paced = true;
        self.log.rewind();
        self.follower = Some(Follower { client, is_last });
        Ok(())
    }

    fn read_log(&mut self, link: &mut Link) -> Result<()> {
        let Some(mut follower) = self.follower.take() else { return Ok(()) };
        let (client, mut is_foreign) = (&mut follower.client, false);
        while let (Some(item), used) = self.log.read(client.channel.received.bytes()) {
            client.channel.received.take(used);
            if self.log.bookmark.progress.has_started {
                link.started()?;
            }
            match item {
                Item::Output(bytes) => link.output(Stream::Stdout, &bytes, &self.log.bookmark)?,
                Item::Gap => {
                    link.gap(None, "before this may have been rotated away", &self.log.bookmark)?
                }
                Item::Foreign => {
                    is_foreign = true;
                    break;
                }
            }
            (self.is_log_drained, self.log_refused_since) = (false, None);
        }
        if self.log.bookmark.progress.has_ended() {
            return Ok(());
        } else if !client.channel.is_closed() && !is_foreign {
            if client.heard_at.elapsed() >= LONGEST_SILENCE {
                return Err(Trouble::Lost(client.silence(LONGEST_SILENCE)));
            }
            self.follower = Some(follower);
            return Ok(());
        }
        let answer = client.finish()?;
        self.follow_at = Instant::now() + LOG_PAUSE;
        if answer.has_succeeded && !is_foreign {
            self.is_log_drained = self.log.has_found_its_place();
            self.is_log_done = follower.is_last;
        } else if is_foreign || answer.complaint.contains("Error from server") {
            let since = *self.log_refused_since.get_or_insert_with(Instant::now);
            self.is_log_done = follower.is_last && since.elapsed() > LONGEST_LOG_REFUSAL;
            self.follow_at += (since.elapsed() / 4).min(LONGEST_SILENCE);
            let why =
                if is_foreign { xjob_text::clip(&answer.text(), 300) } else { answer.complaint };
            if since.elapsed() > LOG_PAUSE {
                link.lost(format!("its log cannot be read: {why}"))?;
            }
        } else {
            return Err(Trouble::Lost(answer.complaint));
        }
        Ok(())
    }

    /// `None` while more output, or the reason for the end, may yet come.
    fn conclude(
        &mut self,
        link: &mut Link,
        mut verdict: Verdict,
        has_log: bool,
    ) -> Result<Option<Outcome>> {
        let progress = self.log.bookmark.progress.clone();
        let is_log_over =
            progress.has_ended() || self.follower.is_none() && (self.is_log_done || !has_log);
        let since = *self.over_since.get_or_insert_with(Instant::now);
        // Why a pod was ended shows a moment after its container's end does.
        let has_cause = match verdict.fate {
            Some(fate) => fate != Fate::Cancelled,
            None => self.watch.pod.as_ref().is_some_and(status::is_finished),
        };
        let needs_cause = has_log && !progress.has_ended_unasked() && link.stop.is_none();
        if !is_log_over || needs_cause && !has_cause && since.elapsed() < TIME_TO_TELL {
            return Ok(None);
        }
        let is_job_over = self.watch.job.as_ref().is_none_or(|job| status::of_job(job).is_some());
        let has_missed_pod = self.watch.pod.is_none() && is_job_over && link.address.id.is_some();
        let may_have_run = progress.has_started || verdict.exit.is_some() || has_missed_pod;
        if !progress.has_ended() && !self.is_log_drained && may_have_run {
            link.gap(None, "may be missing here, since its log has gone", &self.log.bookmark)?;
        }
        // A pod may be deleted or evicted long after its command has ended.
        verdict.fate.take_if(|fate| progress.has_ended_unasked() && *fate != Fate::OutOfMemory);
        Ok(Some(progress.outcome(verdict, link.stop.is_some(), &self.names)))
    }

    fn see_through(&mut self, link: &mut Link) -> Result<Outcome> {
        loop {
            if self.news_due.take_if(|due| is_due(Some(*due))).is_some() {
                self.watch.reset();
            }
            if self.watch.update(Kubectl(&self.job), link)? {
                self.news_due = None;
            }
            let (id, host) =
                (self.job.name.to_string(), self.watch.pod.as_ref().and_then(status::node));
            if self.watch.job.is_some() {
                link.place(|it| (it.id, it.host) = (Some(id), host.or(it.host.take())))?;
            }
            self.read_log(link)?;
            let standing = self.standing(link);
            let has_log =
                matches!(standing, Standing::Running | Standing::Over { has_log: true, .. });
            let wants_log = has_log && !self.is_log_done && !self.log.bookmark.progress.has_ended();
            if wants_log && self.follower.is_none() && is_due(Some(self.follow_at)) {
                self.follow(link, standing != Standing::Running)?;
            }
            match standing {
                Standing::Waiting(ref reason) => {
                    reason.iter().try_for_each(|it| link.pending(it))?
                }
                Standing::Running => {
                    link.started()?;
                    // The watch must show the end soon after the log has.
                    if self.log.bookmark.progress.has_ended() {
                        self.news_due.get_or_insert_with(|| Instant::now() + TIME_TO_TELL);
                    }
                }
                Standing::Over { ref verdict, has_log } => {
                    if let Some(outcome) = self.conclude(link, verdict.clone(), has_log)? {
                        return Ok(outcome);
                    }
                }
            }
            let is_over = matches!(standing, Standing::Over { .. });
            if !is_over {
                self.pass_on_stop(link)?;
            }
            if has_log {
                self.delete_secret(link)?;
            }
            let is_reading = !wants_log
                || self.follower.is_some()
                    && self.log.has_found_its_place()
                    && self.log.bookmark.progress.has_started;
            if !is_over && is_reading {
                link.connected()?;
            }

            let to_tell = [self.over_since, self.watch.no_pod_since]
                .map(|since| since?.checked_add(TIME_TO_TELL));
            let log_due = match &self.follower {
                Some(follower) => follower.client.heard_at.checked_add(LONGEST_SILENCE),
                None => wants_log.then_some(self.follow_at),
            };
            let to_tell = to_tell.into_iter().filter(|at| !is_due(*at));
            let deadline = earliest(to_tell.chain([log_due, self.news_due]));
            let follower = self.follower.iter_mut().map(|follower| &mut follower.client);
            link.wait(
                &mut Vec::from_iter(self.watch.clients.iter_mut().chain(follower)),
                deadline,
            )?;
        }
    }
}

impl Engine for Kube {
    fn run(&mut self, link: &mut Link) -> Result<Outcome> {
        // After a stop, only a submission whose answer was lost is still looked for.
        if let Some(work) =
            self.job.work.clone().filter(|_| link.stop.is_none() || !self.job.is_begun)
        {
            self.submit(link, &work)?;
            self.job.work = None;
        }
        let ended = self.see_through(link);
        self.watch.reset();
        self.follower = None;
        ended
    }

    fn clean_up(&mut self, link: &mut Link) -> Result<()> {
        if !self.job.is_begun {
            return Ok(());
        }
        self.delete_secret(link)?;
        let (kubectl, is_finished) = (Kubectl(&self.job), self.log.bookmark.progress.has_ended());
        // Only a deletion in the foreground is sure to take in a pod that is being made, but it is slower.
        let cascade = if is_finished { "--cascade=background" } else { "--cascade=foreground" };
        let words =
            ["delete", "jobs,pods", &kubectl.selector(), cascade, "--ignore-not-found", "--wait"];
        link.call(kubectl.command(link, &words), &[], LONGEST_DELETION)?.or_lost().map(drop)
    }

    fn examine(&mut self, link: &mut Link, _folder: &Word, found: &mut Vec<Finding>) -> Result<()> {
        const NEEDED: [(&str, &str); 3] = [
            ("jobs", "create get list watch delete"),
            ("pods", "get list watch delete"),
            ("pods --subresource=log", "get"),
        ];
        let kubectl = Kubectl(&self.job);
        kubectl.pin(link)?;
        let version = kubectl.call(link, &["version", "--output=json"])?.or_lost()?;
        let version: Value = serde_json::from_slice(&version.output)?;
        let release = version["serverVersion"]["gitVersion"].as_str().unwrap_or_default();
        let context = link
            .address
            .scope
            .first()
            .and_then(|it| it.split_once('='))
            .map_or("the cluster", |it| it.1);
        found.push(finding("connection", Ok(format!("{context} has Kubernetes {release}"))));
        // A pod needs its namespace's account, and that is missing if the namespace is.
        let account = kubectl.call(link, &["get", "serviceaccount", "default", "--output=name"])?;
        if account.is_error("NotFound") {
            found.push(finding(
                "namespace",
                Err(format!("{}; make it, or name another", account.complaint)),
            ));
        }
        let mut lacks = |needs: &[(&str, &str)]| {
            let mut missing = Vec::new();
            for (objects, verb) in
                needs.iter().flat_map(|(it, verbs)| verbs.split(' ').map(move |verb| (it, verb)))
            {
                let words =
                    Vec::from_iter(["auth", "can-i", verb].into_iter().chain(objects.split(' ')));
                let is_allowed = kubectl.call(link, &words)?.has_succeeded;
                missing.extend(
                    (!is_allowed)
                        .then(|| format!("{verb} {}", objects.replace(" --subresource=", "/"))),
                );
            }
            Result::<_>::Ok(missing.join(", "))
        };
        for (check, needs, purpose, otherwise) in [
            ("rights", &NEEDED[..], "a job", Health::Failure),
            ("secrets", &[("secrets", "create delete")], "--env", Health::Warning),
        ] {
            let (status, detail) = match lacks(needs)? {
                missing if missing.is_empty() => {
                    (Health::Ok, format!("you may do all that {purpose} needs"))
                }
                missing => (
                    otherwise,
                    format!("{purpose} needs the right to {missing}; ask the cluster's owner"),
                ),
            };
            found.push(Finding { check, status, detail });
        }
        Ok(())
    }
}
