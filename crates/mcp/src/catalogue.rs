//! The tools as a client lists them.

use crate::arguments::{
    Check, Input, List, Read, Restart, Run, Start, StartStack, Stop, StopStack,
};
use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};
use std::sync::LazyLock;

pub const INSTRUCTIONS: &str = "Runs shell commands as jobs whose whole output is kept. Use \
run_command for most commands, and start_command for servers and long work. Never sleep and poll: \
check_command waits. Never rerun to see more: read_command_output searches. News of background \
jobs comes with any later result. If a call needs approval, give the user its request id and then \
repeat it; never work around a refusal.";

enum Effect {
    /// A read position may move, but no job or file changes.
    Reads,
    Ends,
    /// Whatever a command can do.
    Any,
}

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(tools);

fn tools() -> Vec<Tool> {
    vec![
        tool::<Run>(
            "run_command",
            Effect::Any,
            "Run a shell command. Returns its status and the part of its output that matters, so \
             do not pipe to head or tail. If it outlasts bg_after it runs on: wait for it with \
             check_command.",
        ),
        tool::<Start>(
            "start_command",
            Effect::Any,
            "Start a server, a watcher or long work in the background. Returns at once, or with \
             wake, wake_url or wake_port when it is ready. Its end comes as an event with a later \
             result.",
        ),
        tool::<Check>(
            "check_command",
            Effect::Reads,
            "Get a job's status and the output that you have not seen. Give wait to block until \
             it ends or has news, or wake to block until its output matches. Use this in place of \
             sleep.",
        ),
        tool::<Read>(
            "read_command_output",
            Effect::Reads,
            "Search or page through all that a job has printed. Use this in place of running a \
             command again to see more.",
        ),
        tool::<Input>(
            "send_input",
            Effect::Any,
            "Type into a job that has a tty, a terminal or expect_quiet, and get what it prints \
             next.",
        ),
        tool::<Stop>(
            "stop_command",
            Effect::Ends,
            "End a job and every process that it started. Use this in place of kill.",
        ),
        tool::<List>(
            "list_jobs",
            Effect::Reads,
            "List the project's running and recent jobs, with their URLs and open failures. Use \
             it to pick up earlier work, and before you call a task done.",
        ),
        tool::<Restart>(
            "restart_command",
            Effect::Any,
            "Run a job again with the same options and ports, and wait until it is ready.",
        ),
        tool::<StartStack>(
            "start_stack",
            Effect::Any,
            "Start the project's servers and tasks, from .xjob.toml or Procfile, and wait until \
             all are ready. What already runs unchanged is kept.",
        ),
        tool::<StopStack>("stop_stack", Effect::Ends, "Stop what start_stack has started."),
    ]
}

fn tool<T: JsonSchema>(name: &'static str, effect: Effect, description: &'static str) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(matches!(effect, Effect::Reads))
        .destructive(!matches!(effect, Effect::Reads))
        .idempotent(!matches!(effect, Effect::Any))
        .open_world(matches!(effect, Effect::Any));
    Tool::new(name, description, schema::<T>()).with_annotations(annotations)
}

/// Each property has one type and no format, since some models' APIs refuse anything more.
fn schema<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema.remove("title");
    simplify_properties(&mut schema);
    schema
}

fn simplify_properties(schema: &mut Map<String, Value>) {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(Map::values_mut).flat_map(Value::as_object_mut)
    {
        property.remove("format");
        if let Some(first) = property.get("type").and_then(|types| types.get(0)).cloned() {
            property.insert("type".into(), first);
        }
        simplify_properties(property);
    }
}
