//! The next step, when something has gone wrong.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub kind: HintKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HintKind {
    NotFound,
    Permission,
    WrongDirectory,
    PortInUse,
    NeedsTerminal,
    Killed,
    DiskFull,
    Timeout,
    Buffered,
    MaskedFailure,
    SandboxDenied,
    InputIgnored,
    TerminalReopened,
    StaleVariables,
    Encoding,
    Overwritten,
    Busy,
    NoLastingEffect,
    MisplacedOption,
    LimitIgnored,
    Flaky,
    BoundToCaller,
    Preempted,
    Evicted,
    Remote,
    OutputLost,
}
