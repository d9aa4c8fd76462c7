//! Keeping current what Kubernetes says of an attempt: one look, and from then on a watch.

use super::kubectl::Kubectl;
use super::status;
use crate::client::Client;
use crate::link::{Link, Result, Trouble};
use serde_json::Value;
use std::time::{Duration, Instant};

/// A server ends each watch after half an hour or so, and a proxy sooner. That is no loss of contact.
const SHORTEST_WATCH: Duration = Duration::from_secs(10);
const AS_EVENTS: [&str; 3] = ["--watch", "--output-watch-events", "--output=json"];

#[derive(Default)]
pub struct Watch {
    /// The last that was seen of each, which stays when it is deleted.
    pub job: Option<Value>,
    pub pod: Option<Value>,
    pub is_job_gone: bool,
    /// Since when the pod is known to have gone, or to have yet to be made.
    pub no_pod_since: Option<Instant>,
    /// Why the Job cannot make its pod, such as a quota.
    pub hindrance: Option<String>,
    pub clients: Vec<Client>,
    began: Option<Instant>,
    /// A watch of events was refused, so there is none.
    does_without_events: bool,
}

impl Watch {
    /// The next [`Self::update`] then looks anew.
    pub fn reset(&mut self) {
        self.clients.clear();
    }

    pub fn look(&mut self, kubectl: Kubectl, link: &mut Link) -> Result<()> {
        let answer =
            kubectl.call(link, &["get", "jobs,pods", &kubectl.selector(), "--output=json"])?;
        let list: Value = serde_json::from_slice(&answer.or_lost()?.output)?;
        let items =
            list["items"].as_array().ok_or(Trouble::Lost("kubectl has listed nothing".into()))?;
        let of_kind = |kind: &str| items.iter().find(|item| item["kind"] == kind).cloned();
        self.take("Job", of_kind("Job"), false);
        self.take("Pod", of_kind("Pod"), false);
        Ok(())
    }

    fn take(&mut self, kind: &str, object: Option<Value>, is_deleted: bool) {
        let is_gone = is_deleted || object.is_none();
        match kind {
            "Job" => (self.is_job_gone, self.job) = (is_gone, object.or(self.job.take())),
            "Pod" => {
                self.no_pod_since = is_gone.then(|| self.no_pod_since.unwrap_or_else(Instant::now));
                self.pod = object.or(self.pod.take());
            }
            _ => {
                let warning = object.filter(|event| event["type"] == "Warning");
                self.hindrance =
                    warning.map(|it| status::explanation(&it)).or(self.hindrance.take());
            }
        }
    }

    /// A watch of one object by its name fails if that has gone, so nothing is missed after the look.
    fn begin(&mut self, kubectl: Kubectl, link: &mut Link) -> Result<()> {
        self.look(kubectl, link)?;
        let (name, selector) = (kubectl.0.name.as_str(), kubectl.selector());
        let events = format!("--field-selector=involvedObject.name={name}");
        let pod = self.pod.as_ref().and_then(|pod| pod["metadata"]["name"].as_str());
        let mut watched = match (pod, self.no_pod_since) {
            (Some(pod), None) => vec![["pod", pod]],
            _ if self.is_job_gone => return Ok(()),
            _ => vec![["job", name], ["pods", &selector], ["events", &events]],
        };
        watched.retain(|[kind, _]| *kind != "events" || !self.does_without_events);
        let start =
            |what: &[&str; 2]| kubectl.start(link, &[&["get"], &what[..], &AS_EVENTS].concat());
        (self.clients, self.began) =
            (watched.iter().map(start).collect::<Result<_>>()?, Some(Instant::now()));
        Ok(())
    }

    /// Takes in what has come, and says whether that was anything.
    pub fn update(&mut self, kubectl: Kubectl, link: &mut Link) -> Result<bool> {
        if self.clients.is_empty() {
            return self.begin(kubectl, link).map(|()| true);
        }
        let (had_pod, mut has_news) = (self.no_pod_since.is_none(), false);
        let mut clients = std::mem::take(&mut self.clients);
        for (position, client) in clients.iter_mut().enumerate() {
            let received = &mut client.channel.received;
            let mut events =
                serde_json::Deserializer::from_slice(received.bytes()).into_iter::<Value>();
            while let Some(mut event) =
                events.next().filter(|it| !it.as_ref().is_err_and(|it| it.is_eof())).transpose()?
            {
                let (kind, is_deleted) =
                    (event["object"]["kind"].clone(), event["type"] == "DELETED");
                self.take(
                    kind.as_str().unwrap_or_default(),
                    event.get_mut("object").map(Value::take),
                    is_deleted,
                );
                has_news = true;
            }
            received.take(events.byte_offset());
            if client.channel.is_closed() {
                let answer = client.finish()?;
                let is_refused = position == 2 && answer.is_refusal();
                self.does_without_events |= is_refused;
                let has_lasted = self.began.is_some_and(|began| began.elapsed() > SHORTEST_WATCH);
                return match is_refused || has_lasted || answer.is_error("NotFound") {
                    true => self.begin(kubectl, link).map(|()| true),
                    false => Err(Trouble::Lost(answer.complaint)),
                };
            }
        }
        match (had_pod, self.no_pod_since) {
            // Only the Job can tell more now.
            (true, Some(_)) => return self.begin(kubectl, link).map(|()| true),
            (false, None) if clients.len() > 1 => clients = vec![clients.swap_remove(1)],
            _ => {}
        }
        self.clients = clients;
        Ok(has_news)
    }
}
