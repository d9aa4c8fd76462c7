//! The objects that make up a job on Kubernetes.

use crate::driver::Assignment;
use crate::wrapper;
use serde_json::{Value, json};
use xjob_common::remote::protocol::Work;
use xjob_common::units::Delay;

/// A sidecar that a webhook adds has another.
pub const CONTAINER: &str = "command";
/// Its value is the attempt's name.
pub const LABEL: &str = "xjob";
const SCRIPT: &str = "XJOB_SCRIPT";
/// A Job whose driver never comes back is removed this many seconds after its end.
const KEPT_FOR: u64 = 14 * 24 * 3600;

/// Kubernetes counts in whole seconds, and takes 0 for "forget the pod without waiting for its node".
pub fn grace_seconds(grace: Delay) -> u64 {
    const YEAR: u64 = 365 * 24 * 3600;
    grace.duration().map_or(YEAR, |grace| grace.as_secs_f64().ceil() as u64).clamp(1, YEAR)
}

fn metadata(job: &Assignment) -> Value {
    let labels = json!({ LABEL: job.name, "app.kubernetes.io/managed-by": "xjob" });
    json!({ "name": job.name, "labels": labels })
}

pub fn secret(job: &Assignment, script: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": metadata(job),
        "stringData": { SCRIPT: script },
    })
}

/// With no `script`, the pod takes that from the Secret.
pub fn job(job: &Assignment, work: &Work, script: Option<&str>) -> Value {
    let variable = match script {
        // Kubernetes reads `$(NAME)` as a variable's value, and `$$` as one `$`.
        Some(script) => json!({ "name": SCRIPT, "value": script.replace('$', "$$") }),
        None => {
            let reference = json!({ "secretKeyRef": { "name": job.name, "key": SCRIPT } });
            json!({ "name": SCRIPT, "valueFrom": reference })
        }
    };
    // The kubelet signals only process 1, and a shell passes nothing on while it waits for its command.
    // The test makes sure that the processes in sight are this container's.
    let (name, signal) = (&job.name, wrapper::stop_signal(job));
    let on_stop =
        format!("grep -q {name} /proc/1/cmdline && kill -s TERM 1 && kill -s {signal} -1; :");
    let container = json!({
        "name": CONTAINER,
        "image": work.recipe.confinement.image,
        "command": ["sh", "-c", format!("eval \"${SCRIPT}\""), name],
        "env": [variable],
        "stdin": work.recipe.expect_quiet,
        "resources": resources(work),
        "lifecycle": { "preStop": { "exec": { "command": ["sh", "-c", on_stop] } } },
    });
    // With these, the Job still says why it has failed after its pod has gone.
    let rules = json!([
        { "action": "FailJob", "onPodConditions": [{ "type": "DisruptionTarget", "status": "True" }] },
        {
            "action": "FailJob",
            "onExitCodes": { "containerName": CONTAINER, "operator": "NotIn", "values": [0] },
        },
    ]);
    json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": metadata(job),
        "spec": {
            "backoffLimit": 0,
            "podFailurePolicy": { "rules": rules },
            "ttlSecondsAfterFinished": KEPT_FOR,
            "template": {
                "metadata": { "labels": metadata(job)["labels"] },
                "spec": {
                    "restartPolicy": "Never",
                    "terminationGracePeriodSeconds": grace_seconds(work.recipe.grace.unwrap_or(Delay::ZERO)),
                    "containers": [container],
                },
            },
        },
    })
}

/// A limit is also a request, where there is none.
fn resources(work: &Work) -> Value {
    let (asked, mut resources) =
        (&work.recipe.confinement, json!({ "requests": {}, "limits": {} }));
    if let Some(cpus) = asked.cpus {
        resources["requests"]["cpu"] = format!("{}m", (cpus * 1000.0).ceil()).into();
    }
    if let Some(memory) = asked.memory {
        resources["limits"]["memory"] = memory.0.max(1).to_string().into();
    }
    if let Some(gpus) = work.recipe.remote.gpus {
        resources["limits"]["nvidia.com/gpu"] = gpus.to_string().into();
    }
    resources
}

/// The patch that has the Secret removed with this Job, should no driver be there to do it.
pub fn owned_by(job: &Value) -> Value {
    let (name, uid) = (&job["metadata"]["name"], &job["metadata"]["uid"]);
    let owner = json!({ "apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid });
    json!({ "metadata": { "ownerReferences": [owner] } })
}
