//! `--json`: the job report, its schema, and errors.

use crate::support::{Value, World, assert_has, json};
use regex::Regex;

#[test]
fn the_report_of_a_finished_job_has_every_field() {
    let world = World::new();
    let command = "echo $$ $PPID; exit 3";
    let report = world.sh(&format!("xrun --json -n build --owner me '{command}'")).exits(3).json();
    let output = format!("{} {}\n", report["pid"], report["supervisor_pid"]);
    let fields = json!({
        "name": "build", "owner": "me", "project": world.project, "cwd": world.project,
        "command": command, "state": "exited", "exit_code": 3, "signal": null,
        "woke": "exit", "match": null, "output": output, "truncated": false,
        "total_bytes": output.len(), "dropped_bytes": 0, "unread_bytes": 0, "survivors": [],
        "log": world.job_folder(report["id"].as_str().unwrap()).join("output.log"),
    });
    assert_has(&report, fields);
    let [started, ended] = ["started_at", "ended_at"].map(|field| report[field].as_str().unwrap());
    let rfc_3339 = Regex::new(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$").unwrap();
    assert!(rfc_3339.is_match(started) && rfc_3339.is_match(ended) && started < ended);
    assert!(report["duration_ms"].is_u64());
}

#[test]
fn the_report_of_a_running_job_has_no_end() {
    let world = World::new();
    let fields = json!({
        "name": null, "state": "running", "exit_code": null, "signal": null, "ended_at": null,
        "woke": null, "survivors": [],
    });
    world.sh("xbg --json sleep 300").ok().reports(fields.clone());
    world.sh("xcheck --json last").exits(75).reports(fields.clone());
    let listed = world.sh("xcheck --json").ok().reports(fields).json();
    assert_eq!(listed.get("output"), None);
}

#[test]
fn json_turns_streaming_off_and_keeps_warnings_off_stderr() {
    let world = World::new();
    world.write(".xjob.toml", "shell = 'sh'\n");
    let ran = world.sh("xrun --json -p stream 'echo out; echo err >&2; sleep 300 &'");
    ran.ok().reports(json!({ "output": "out\nerr\n" }));
}

#[test]
fn a_failure_is_an_error_object_with_the_usual_status() {
    let world = World::new();
    for (call, status, kind) in [
        ("xrun --json", 125, "usage"),
        ("xrun --timeout soon --json true", 125, "usage"),
        ("xbg --json --no-such-flag true", 125, "usage"),
        ("xcheck nothing --json", 125, "unknown_job"),
        ("xlog nothing --json", 2, "unknown_job"),
        ("xlog --json --head many", 2, "usage"),
        ("xstop nothing --json", 125, "unknown_job"),
        ("xjob release nothing --json", 125, "unknown_job"),
        ("xjob --json no-such-verb", 125, "usage"),
    ] {
        let failure = world.sh(call).exits(status).fails_with(kind).json();
        let plain = world.sh(&call.replace(" --json", "")).exits(status).prints("");
        plain.says(failure["error"]["message"].as_str().unwrap());
    }
}

#[test]
fn following_prints_pages_and_then_the_report() {
    let world = World::new();
    world.bg("'seq 3; exit 4'");
    let mut objects = world.sh("xcheck --json last --follow").exits(4).json_lines();
    assert_has(&objects.pop().unwrap(), json!({ "state": "exited", "exit_code": 4 }));
    let pages: String = objects.iter().map(|page| page["output"].as_str().unwrap()).collect();
    assert_eq!(pages, "1\n2\n3\n");
}

#[test]
fn every_kind_of_report_fits_the_schema() {
    let world = World::new();
    let schema = world.sh("xjob schema --json").ok().json();
    world.lose(&world.bg("sleep 300"));
    let calls = "xrun --json true; xrun --json --argv no-such-program; xrun --json -t 1ms sleep 300
        xrun --json -n a --wake x 'echo x; sleep 300'; xjob release --json a; xstop --json a
        xrun --json 'sleep 300 &'; xbg --json sleep 300; xcheck --json";
    let reports = world.sh(calls).ok().json_lines();
    assert_eq!(reports.len(), 15);
    for report in reports {
        assert!(fits(&report, &schema, &schema), "{report:#}");
    }
}

/// Knows the keywords that the schema uses, and takes a field that it does not list as a fault.
fn fits(value: &Value, schema: &Value, root: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let holds = |(keyword, rule): (&String, &Value)| match keyword.as_str() {
        "$ref" => fits(value, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), root),
        "anyOf" | "oneOf" => list(rule).iter().any(|choice| fits(value, choice, root)),
        "type" => list(rule).contains(&json!(kind)),
        "enum" | "const" => list(rule).contains(value),
        "items" => list(value).iter().all(|item| fits(item, rule, root)),
        "required" => list(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
        "properties" => (value.as_object().into_iter().flatten())
            .all(|(key, field)| rule.get(key).is_some_and(|rule| fits(field, rule, root))),
        _ => true,
    };
    schema.as_object().unwrap().iter().all(holds)
}
