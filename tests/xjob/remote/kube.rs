//! What is particular to Kubernetes.

use super::{Engine, Far, until};
use crate::support::{assert_has, json};

fn start(far: &Far, options: &str, command: &str) -> String {
    let job = far.bg(&format!(r#"$ON {options} "{command}""#));
    far.sh(&format!("xcheck {job} --wake up")).ok();
    job
}

fn evict(far: &Far) {
    let pod = far.pod();
    let eviction =
        json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": pod } });
    let namespace = "$(kubectl config view --minify -o 'jsonpath={..namespace}')";
    let path = format!("/api/v1/namespaces/{namespace}/pods/{pod}/eviction");
    far.admin(&format!("echo '{eviction}' | kubectl create --raw {path} -f -")).ok();
}

#[test]
fn an_evicted_job_has_failed_even_if_its_trap_exits_0_and_is_not_run_again() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "trap 'echo bye; exit 0' TERM; echo up; sleep 300 & wait");
    evict(&far);
    let fields =
        json!({ "open_failure": true, "hints": [{ "kind": "evicted" }], "output": "bye\n" });
    far.end_of(&job).exits(143).reports(fields);
    assert_eq!(far.submissions(), 1);
    far.assert_is_clean();
}

#[test]
fn a_job_that_loses_its_gpu_to_a_more_urgent_pod_is_preempted() {
    let far = Engine::Kube.far();
    // The scheduler counts what the node says that it has. No other test asks for one.
    let one_gpu = json!({ "nvidia.com/gpu": "1" });
    let status = json!({ "status": { "capacity": one_gpu, "allocatable": one_gpu } });
    far.admin(&format!("kubectl patch node node --subresource=status -p '{status}'")).ok();
    let job = start(&far, "--gpus 1", "echo up; sleep 300");
    let container =
        json!({ "name": "a", "image": "localhost/busybox:1", "resources": { "limits": one_gpu } });
    let spec = json!({ "priorityClassName": "system-cluster-critical", "containers": [container] });
    let pod = json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "urgent" }, "spec": spec });
    far.admin(&format!("echo '{pod}' | kubectl create -f -")).ok();
    far.end_of(&job).exits(143).reports(json!({ "hints": [{ "kind": "preempted" }] }));
}

#[test]
fn an_eviction_that_nobody_saw_is_still_known_and_its_output_is_a_gap() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "echo up; sleep 300");
    far.lose(&job);
    evict(&far);
    until("the pod has gone", || far.admin("kubectl get pods -o name").stdout.is_empty());
    far.end_of(&job).exits(143).shows("evicted").shows("output_lost");
    far.sh(&format!("xlog {job}")).shows("up\n[xjob: gap: ");
    far.assert_is_clean();
}

#[test]
fn a_job_that_was_deleted_unseen_has_no_status() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "echo up; sleep 300");
    far.lose(&job);
    far.admin("kubectl delete jobs --all --cascade=foreground").ok();
    far.end_of(&job).exits(125).reports(json!({ "exit_code": null })).shows("no status");
    far.sh("xcheck --green").exits(1);
}

#[test]
fn running_out_of_memory_is_said() {
    let far = Engine::Kube.far();
    let ran = far.sh(
        "xrun --json $ON --memory 30M 'x=$(head -c 200000000 /dev/zero | tr -c a a); touch done'",
    );
    assert_ne!(ran.status, 0);
    ran.reports(json!({ "stopped_by": "memory", "open_failure": true })).shows("--memory");
    far.assert_is_clean();
}

#[test]
fn the_clusters_own_deadline_is_a_timeout() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "echo up; sleep 300");
    let patch = json!({ "spec": { "activeDeadlineSeconds": 1 } });
    far.admin(&format!("kubectl patch $(kubectl get jobs -o name) -p '{patch}'")).ok();
    far.end_of(&job).exits(124).shows("time limit");
    far.assert_is_clean();
}

#[test]
fn an_image_that_cannot_be_pulled_and_a_missing_namespace_fail_it() {
    let far = Engine::Kube.far();
    far.sh("xrun --on kube --image localhost/absent:1 -e A=b true").exits(125).says("absent:1");
    far.sh("xrun --on kube:absent --image localhost/busybox:1 true").exits(125).says("not found");
    far.sh("xjob doctor --on kube:absent").exits(1).shows("namespace");
    far.assert_is_clean();
}

#[test]
fn a_quota_keeps_it_pending_until_there_is_room() {
    let far = Engine::Kube.far();
    far.admin("kubectl create quota none --hard=pods=0").ok();
    until("the quota counts", || far.admin("kubectl get quota").stdout.contains("0/0"));
    let job = far.bg("$ON echo ran");
    assert_has(&far.await_reason(&job, "quota"), json!({ "state": "pending" }));
    far.admin("kubectl delete quota none").ok();
    far.end_of(&job).ok().reports(json!({ "output": "ran\n" }));
}

#[test]
fn it_ends_with_its_command_whatever_a_sidecar_does() {
    let far = Engine::Kube.far();
    let sidecar = json!({
        "name": "proxy",
        "image": "localhost/busybox:1",
        "command": ["sleep", far.long_sleep()],
    });
    // It adds a container to each Job on its way, as a cluster's webhook would.
    let add = format!(r#"sed 's|"containers":\[|&{sidecar},|'"#);
    let client =
        format!("case $* in *create*) {add} | $0.real \"$@\" ;; *) exec $0.real \"$@\" ;; esac");
    far.write("kubectl", format!("#!/bin/sh\n{client}\n"));
    far.sh("mv $ENGINE/bin/kubectl{,.real} && install kubectl $ENGINE/bin").ok();
    let job = start(&far, "--grace 1", "echo up; $PAUSE; exit 3");
    until("the sidecar runs", || far.has_sleeper());
    far.go();
    far.end_of(&job).exits(3);
    far.assert_is_clean();
}

#[test]
fn what_was_rotated_away_meanwhile_is_a_marked_gap() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "echo up; $PAUSE; seq 200000; $PAUSE; echo last");
    far.lose(&job);
    far.go();
    until("the log has been rotated", || {
        let log = far.admin(&format!("kubectl logs {}", far.pod())).ok().stdout;
        !log.contains("up\n") && !log.contains("200000\n") && !log.is_empty()
    });
    far.go();
    far.end_of(&job).ok().shows("output_lost");
    let log = far.sh(&format!("xlog {job}")).shows("up\n[xjob: gap: ");
    assert_eq!(log.lines().last(), Some(&"last"));
}

#[test]
fn a_running_job_is_watched_and_not_polled() {
    let far = Engine::Kube.far();
    let job =
        start(&far, "", r"echo up; $PAUSE; for n in \$(seq 8); do echo \$n; sleep 1; done; $PAUSE");
    let before = far.calls();
    far.go();
    far.sh(&format!("xcheck {job} --wake ^8")).ok();
    assert_eq!(far.calls(), before);
}

#[test]
fn it_stays_in_its_namespace_when_the_users_default_changes() {
    let far = Engine::Kube.far();
    let job = start(&far, "", "echo up; $PAUSE; exit 3");
    far.lose(&job);
    far.sh("kubectl config set-context --current --namespace default").ok();
    far.go();
    far.end_of(&job).exits(3);
    far.assert_is_clean();
}
