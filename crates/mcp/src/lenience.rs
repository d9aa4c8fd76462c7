//! Arguments as models and clients really send them, brought into the form that the schema asks for.

use crate::catalogue;
use serde_json::{Map, Value};
use xjob_common::units::rough_duration;
use xjob_common::{Error, Result};

/// Gemini CLI adds it to every tool for its own use, and passes it on.
const CLIENTS_OWN: &str = "wait_for_previous";
/// A bare number of seconds from here on may have been meant as milliseconds.
const DOUBTFUL: u64 = 1000;
const LONGEST_BARE_WAIT: u64 = 3600;

pub struct Tidied {
    pub arguments: Map<String, Value>,
    /// How each doubtful argument was read.
    pub notes: Vec<String>,
}

/// What cannot be mended stays as it is, for the parser to refuse.
pub fn tidy(tool: &str, mut arguments: Map<String, Value>) -> Result<Tidied> {
    let schema = catalogue::TOOLS.iter().find(|it| it.name == tool).map(|it| &it.input_schema);
    let part = |key: &str| schema.and_then(|schema| schema.get(key)).unwrap_or(&Value::Null);
    arguments.remove(CLIENTS_OWN);
    arguments.retain(|name, value| {
        let is_required =
            part("required").as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        // Empty text is typed all the same, as a bare Enter.
        let is_left_empty = value == "" && !is_required && name != "text";
        if let Some(meant) = retyped(value, part("properties")[name]["type"].as_str()) {
            *value = meant;
        }
        !is_left_empty
    });
    let has_keys =
        arguments.get("keys").and_then(Value::as_array).is_some_and(|keys| !keys.is_empty());
    if has_keys || arguments.get("eof") == Some(&true.into()) {
        arguments.retain(|name, value| name != "text" || value != "");
    }
    let durations = ["timeout", "bg_after", "wait"].map(|name| read_as_seconds(name, &arguments));
    Ok(Tidied { notes: durations.into_iter().flatten().collect::<Result<_>>()?, arguments })
}

fn retyped(value: &Value, wanted: Option<&str>) -> Option<Value> {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).ok();
    match (value, wanted?) {
        (Value::String(text), "boolean") => {
            parsed(&text.to_ascii_lowercase()).filter(Value::is_boolean)
        }
        (Value::String(text), "integer") => parsed(text).filter(Value::is_number),
        (Value::String(text), "array") => {
            Some(parsed(text).filter(Value::is_array).unwrap_or_else(|| vec![value.clone()].into()))
        }
        (Value::Number(number), "string") => Some(number.to_string().into()),
        _ => None,
    }
}

fn read_as_seconds(name: &str, arguments: &Map<String, Value>) -> Option<Result<String>> {
    let number: u64 =
        arguments.get(name)?.as_str()?.trim().parse().ok().filter(|&it| it >= DOUBTFUL)?;
    let long = rough_duration(std::time::Duration::from_secs(number));
    let said = format!(
        "{name} {number} has no unit, so it means seconds ({long}); for milliseconds, write {number}ms"
    );
    // A note on a wait would come only when that is over.
    Some(if name != "timeout" && number > LONGEST_BARE_WAIT {
        Err(Error::usage(said))
    } else {
        Ok(said)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn tidied(tool: &str, arguments: Value) -> Value {
        super::tidy(tool, arguments.as_object().unwrap().clone()).unwrap().arguments.into()
    }

    #[test]
    fn each_value_gets_the_type_of_its_field() {
        let sent = json!({ "job": 12, "context": "2", "limit": "many", "search": "" });
        assert_eq!(
            tidied("read_command_output", sent),
            json!({ "job": "12", "context": 2, "limit": "many" })
        );
        for keys in ["up", r#"["up"]"#] {
            let sent = json!({ "job": "", "text": "", "keys": keys, "eof": "False" });
            assert_eq!(
                tidied("send_input", sent),
                json!({ "job": "", "keys": ["up"], "eof": false })
            );
        }
        assert_eq!(tidied("send_input", json!({ "text": "", "keys": "" })), json!({ "text": "" }));
    }
}
