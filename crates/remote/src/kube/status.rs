//! What a pod and a Job say of a command.

use super::manifest::CONTAINER;
use crate::wrapper::marks::Verdict;
use serde_json::Value;
use xjob_common::remote::Fate;
use xjob_sys::Exit;

/// The kubelet would try these again for ever.
const HOPELESS: [&str; 7] = [
    "ErrImagePull",
    "ImagePullBackOff",
    "ErrImageNeverPull",
    "InvalidImageName",
    "ImageInspectError",
    "CreateContainerError",
    "CreateContainerConfigError",
];

#[derive(Debug, PartialEq)]
pub enum Standing {
    /// With the reason, if there is one.
    Waiting(Option<String>),
    Running,
    /// `has_log` is false if the container never ran.
    Over {
        verdict: Verdict,
        has_log: bool,
    },
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The `reason` and the `message` of a condition, a state or an event.
pub fn explanation(value: &Value) -> String {
    let parts = [text(&value["reason"]), text(&value["message"]).trim()];
    xjob_text::clip(
        &parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": "),
        400,
    )
}

fn condition<'a>(object: &'a Value, kind: &str, status: &str) -> Option<&'a Value> {
    let all = object["status"]["conditions"].as_array()?;
    all.iter().find(|it| it["type"] == kind && it["status"] == status)
}

pub fn node(pod: &Value) -> Option<String> {
    pod["spec"]["nodeName"].as_str().map(String::from)
}

/// The kubelet has said all that it will of why the pod has ended.
pub fn is_finished(pod: &Value) -> bool {
    ["Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]))
}

/// Why the pod is being ended, if that is not its command's doing.
fn disruption(pod: &Value) -> Option<Verdict> {
    let (status, target) = (&pod["status"], condition(pod, "DisruptionTarget", "True"));
    Some(match (text(&status["reason"]), target) {
        ("DeadlineExceeded", _) => Verdict::of(Fate::TimeLimit, explanation(status)),
        ("Evicted", _) => Verdict::of(Fate::Evicted, explanation(status)),
        (_, Some(target)) => {
            let fate = match text(&target["reason"]) {
                "PreemptionByScheduler" => Fate::Preempted,
                "DeletionByTaintManager" | "DeletionByPodGC" => Fate::NodeFailed,
                _ => Fate::Evicted,
            };
            Verdict::of(fate, explanation(target))
        }
        _ if pod["metadata"]["deletionTimestamp"].is_null() => return None,
        _ => Verdict::of(Fate::Cancelled, "its pod was deleted"),
    })
}

/// `is_deleted` says that this is the last that was seen of the pod.
pub fn of_pod(pod: &Value, is_deleted: bool) -> Standing {
    let statuses = pod["status"]["containerStatuses"].as_array().into_iter().flatten();
    let own = statuses.into_iter().find(|it| it["name"] == CONTAINER).unwrap_or(&Value::Null);
    let (waiting, ended) = (&own["state"]["waiting"], &own["state"]["terminated"]);
    let unstarted = |verdict| Standing::Over { verdict, has_log: false };
    let refusal = |why: String| unstarted(Verdict::of(Fate::NotStarted, why));
    let exit = ended["exitCode"].as_u64().and_then(|code| code.try_into().ok()).map(Exit::Code);
    match (text(&ended["reason"]), disruption(pod)) {
        ("StartError" | "ContainerCannotRun", _) => refusal(format!(
            "{}; its image must have `sh`, and memory to start",
            explanation(ended)
        )),
        ("OOMKilled", _) => {
            Standing::Over { verdict: Verdict::of(Fate::OutOfMemory, "OOMKilled"), has_log: true }
        }
        // The kubelet makes this one up for a container that it cannot find.
        ("ContainerStatusUnknown", why) => {
            unstarted(why.unwrap_or_else(|| Verdict::of(Fate::Unknown, explanation(ended))))
        }
        (_, why) if exit.is_some() => {
            Standing::Over { verdict: Verdict { exit, ..why.unwrap_or_default() }, has_log: true }
        }
        (_, Some(why)) if is_deleted || is_finished(pod) => unstarted(why),
        _ if is_deleted => unstarted(Verdict::of(Fate::Cancelled, "its pod was deleted")),
        _ if is_finished(pod) => {
            refusal(format!("its pod has failed: {}", explanation(&pod["status"])))
        }
        _ if own["state"]["running"].is_object() => Standing::Running,
        // The kubelet's own cache is slow at times, and it says so with the same reason.
        _ if HOPELESS.contains(&text(&waiting["reason"]))
            && !text(&waiting["message"]).contains("failed to sync") =>
        {
            refusal(explanation(waiting))
        }
        _ => {
            let why = condition(pod, "PodScheduled", "False").unwrap_or(waiting);
            Standing::Waiting(Some(explanation(why)).filter(|it| !it.is_empty()))
        }
    }
}

/// What is left to know of a Job whose pod has gone. `None` while it has no end.
pub fn of_job(job: &Value) -> Option<Verdict> {
    if condition(job, "Complete", "True").is_some() {
        return Some(Verdict { exit: Some(Exit::Code(0)), ..Verdict::default() });
    }
    let failure = condition(job, "Failed", "True").or(condition(job, "FailureTarget", "True"))?;
    let message = text(&failure["message"]);
    let code =
        message.split_once("exit code ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    Some(match (text(&failure["reason"]), code) {
        ("DeadlineExceeded", _) => Verdict::of(Fate::TimeLimit, explanation(failure)),
        _ if message.contains("DisruptionTarget") => Verdict::of(Fate::Evicted, "DisruptionTarget"),
        (_, Some(code)) => Verdict { exit: Some(Exit::Code(code)), ..Verdict::default() },
        (_, None) => Verdict::of(Fate::Unknown, explanation(failure)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_sidecar_neither_keeps_a_job_running_nor_ends_it() {
        let pod = |own: Value, sidecar: Value| {
            let statuses =
                json!([{ "name": "proxy", "state": sidecar }, { "name": CONTAINER, "state": own }]);
            of_pod(
                &json!({ "status": { "phase": "Running", "containerStatuses": statuses } }),
                false,
            )
        };
        let (running, ended) =
            (json!({ "running": {} }), json!({ "terminated": { "exitCode": 3 } }));
        let verdict = Verdict { exit: Some(Exit::Code(3)), ..Verdict::default() };
        assert_eq!(pod(ended.clone(), running.clone()), Standing::Over { verdict, has_log: true });
        assert_eq!(pod(running, ended), Standing::Running);
    }
}
