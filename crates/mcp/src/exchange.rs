//! What the server and a worker say to each other, as lines of JSON.
//!
//! 1. The server sends an [`Order`], and the worker answers with a [`Reply`].
//! 2. If the client still wants that, the server sends [`RECEIPT`]. Only then is the output marked
//!    read, so a cancelled call loses none.
//! 3. The worker sends a [`Rider`] for each unread event, and exits.
//!
//! The end of the worker's input means that nobody waits any more. It then leaves its job running.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use xjob_common::Error;

pub const RECEIPT: &[u8] = b"\n";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub tool: String,
    pub arguments: Map<String, Value>,
    /// The name that the client gave for itself.
    pub client: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// Always an object.
    pub structured: Value,
}

impl Reply {
    pub fn is_error(&self) -> bool {
        self.structured.get("error").is_some()
    }

    /// The request that must be approved first.
    pub fn request(&self) -> Option<&str> {
        self.structured["error"]["request"].as_str()
    }

    pub fn carry(&mut self, rider: Rider) {
        let (text, field, item) = match rider {
            Rider::Event { text, event } => (text, "events", event),
            Rider::Note(note) => (note.clone(), "notes", note.into()),
        };
        self.text.push_str(if self.text.is_empty() { "" } else { "\n\n" });
        self.text.push_str(&text);
        let list = self.structured.as_object_mut().map(|all| all.entry(field).or_insert(json!([])));
        if let Some(Value::Array(list)) = list {
            list.push(item);
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let message = xjob_text::printable(&xjob_text::clip(&error.message, 2000));
        Self { text: message.clone(), structured: json!({ "error": Error { message, ..error } }) }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Rider {
    Event { text: String, event: Value },
    Note(String),
}
