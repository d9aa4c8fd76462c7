//! Finding the one opinion in a chat completion.

use serde_json::Value;
use xjob_ops::gate::Opinion;
use xjob_policy::Decision;

const REASONING_ENDS: [&str; 2] = ["</think>", "</thinking>"];

pub fn opinion(completion: &[u8], request: &Value) -> Result<Opinion, &'static str> {
    let completion: Value = serde_json::from_slice(completion).unwrap_or_default();
    let choice = &completion["choices"][0];
    if choice["finish_reason"] == "length" {
        return Err("the model's answer was cut short");
    }
    let text = choice["message"]["content"].as_str().ok_or("the reply is not a chat completion")?;
    let opinion = Opinion::parse(without_fence(after_reasoning(text.trim())).as_bytes())
        .ok_or("the model's answer is not one {decision, reason} object")?;
    if opinion.decision == Decision::Allow && spells_an_approval(request) {
        return Err("the model's answer may be quoted from the command");
    }
    Ok(opinion)
}

fn after_reasoning(text: &str) -> &str {
    // Some models are given the opening tag in their prompt, and so print only the closing one.
    let answer = |end: &&str| text.split_once(end).filter(|_| !text.starts_with(['{', '`']));
    REASONING_ENDS.iter().find_map(answer).map_or(text, |(_, answer)| answer.trim())
}

fn without_fence(text: &str) -> &str {
    let fenced = text.strip_prefix("```").and_then(|text| text.strip_suffix("```"));
    fenced.map_or(text, |text| text.trim_start_matches(char::is_alphabetic))
}

/// Only letters count, so that quoting and spacing hide nothing.
fn spells_an_approval(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let letters: String = text.chars().filter(char::is_ascii_alphabetic).collect();
            letters.to_ascii_lowercase().contains("decisionallow")
        }
        Value::Array(items) => items.iter().any(spells_an_approval),
        Value::Object(fields) => fields.values().any(spells_an_approval),
        _ => false,
    }
}
