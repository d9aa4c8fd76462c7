use serde_json::Value;
use std::process::ExitStatus;

/// How a snippet ended. Its checks chain, and show the whole call when they fail.
#[derive(Clone)]
pub struct Ran {
    snippet: String,
    /// As a shell gives it: 128+N after signal N.
    pub status: i32,
    #[cfg_attr(windows, expect(dead_code))]
    pub signal: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The exact bytes of stdout.
    pub bytes: Vec<u8>,
}

impl Ran {
    pub(super) fn new(snippet: &str, exit: ExitStatus, bytes: Vec<u8>, stderr: &[u8]) -> Self {
        let signal = cfg_select! {
            unix => std::os::unix::process::ExitStatusExt::signal(&exit),
            _ => None::<i32>,
        };
        Self {
            snippet: snippet.to_owned(),
            status: exit.code().or(signal.map(|signal| 128 + signal)).unwrap(),
            signal,
            stdout: String::from_utf8_lossy(&bytes).into_owned(),
            stderr: String::from_utf8_lossy(stderr).into_owned(),
            bytes,
        }
    }

    #[track_caller]
    fn check(&self, holds: bool, expected: impl FnOnce() -> String) {
        let Self { snippet, status, stdout, stderr, .. } = self;
        assert!(
            holds,
            "expected {}\n$ {snippet}\n--- status {status}\n--- stdout\n{}\n--- stderr\n{}",
            abridged(&expected()),
            abridged(stdout),
            abridged(stderr),
        );
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        self.check(self.status == status, || format!("status {status}"));
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Stdout is exactly this.
    #[track_caller]
    pub fn prints(self, text: impl AsRef<str>) -> Self {
        self.check(self.stdout == text.as_ref(), || format!("stdout to be {:?}", text.as_ref()));
        self
    }

    /// Stdout has this.
    #[track_caller]
    pub fn shows(self, text: impl AsRef<str>) -> Self {
        self.check(self.stdout.contains(text.as_ref()), || {
            format!("{:?} on stdout", text.as_ref())
        });
        self
    }

    /// Neither stream has this.
    #[track_caller]
    pub fn hides(self, text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        let is_shown = self.stdout.contains(text) || self.stderr.contains(text);
        self.check(!is_shown, || format!("no {text:?}"));
        self
    }

    /// Stderr has this.
    #[track_caller]
    pub fn says(self, text: impl AsRef<str>) -> Self {
        self.check(self.stderr.contains(text.as_ref()), || {
            format!("{:?} on stderr", text.as_ref())
        });
        self
    }

    #[track_caller]
    pub fn says_nothing(self) -> Self {
        self.check(self.stderr.is_empty(), || "nothing on stderr".into());
        self
    }

    /// Stdout is one JSON object that has these fields, and stderr is empty.
    #[track_caller]
    pub fn reports(self, fields: Value) -> Self {
        self.check(has(&self.json(), &fields), || format!("the fields {fields}"));
        self
    }

    /// Stdout is one JSON error of this kind.
    #[track_caller]
    pub fn fails_with(self, kind: &str) -> Self {
        self.reports(serde_json::json!({ "error": { "kind": kind } }))
    }

    /// Stdout without the space around it.
    pub fn text(&self) -> String {
        self.stdout.trim().to_owned()
    }

    #[cfg(unix)]
    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }

    /// Stdout's one JSON object. Stderr must be empty.
    #[track_caller]
    pub fn json(&self) -> Value {
        let mut objects = self.json_lines();
        self.check(objects.len() == 1, || "one JSON object".into());
        objects.remove(0)
    }

    /// Stdout's JSON objects, one a line. Stderr must be empty.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).ok().filter(Value::is_object);
        let objects: Option<Vec<Value>> = self.stdout.lines().map(parse).collect();
        let is_json = objects.is_some() && self.stderr.is_empty();
        self.check(is_json, || "a JSON object on each line, and nothing on stderr".into());
        objects.unwrap()
    }
}

/// The object has these fields with these values, and may have others.
#[track_caller]
pub fn assert_has(object: &Value, fields: Value) {
    assert!(has(object, &fields), "expected the fields {fields} in {object:#}");
}

fn has(value: &Value, wanted: &Value) -> bool {
    match (value, wanted) {
        (_, Value::Object(fields)) => {
            fields.iter().all(|(key, wanted)| value.get(key).is_some_and(|v| has(v, wanted)))
        }
        (Value::Array(items), Value::Array(wanted)) => {
            items.len() == wanted.len() && items.iter().zip(wanted).all(|(v, w)| has(v, w))
        }
        _ => value == wanted,
    }
}

pub(super) fn abridged(text: &str) -> String {
    const END: usize = 1000;
    if text.len() <= 2 * END {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(END)];
    let end = &text[text.ceil_char_boundary(text.len() - END)..];
    format!("{start}\n(… {} bytes in all …)\n{end}", text.len())
}
