//! The value of `--on`.

use crate::ids::serde_as_text;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EngineKind {
    Ssh,
    Slurm,
    Kube,
}

impl EngineKind {
    const ALL: [Self; 3] = [Self::Ssh, Self::Slurm, Self::Kube];

    pub fn word(self) -> &'static str {
        match self {
            Self::Ssh => "ssh",
            Self::Slurm => "slurm",
            Self::Kube => "kube",
        }
    }

    /// The user's programs that a job on it needs.
    pub fn clients(self) -> &'static [&'static str] {
        match self {
            Self::Ssh => &["ssh"],
            Self::Slurm => &["sbatch", "squeue", "scancel", "scontrol"],
            Self::Kube => &["kubectl"],
        }
    }

    /// The variables by which those are found, and find their cluster. None holds a credential.
    pub fn client_variables(self) -> &'static [&'static str] {
        match self {
            Self::Ssh => &["PATH"],
            Self::Slurm => &["PATH", "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS"],
            Self::Kube => &["PATH", "KUBECONFIG"],
        }
    }
}

/// An engine, and on it a host, a partition or a namespace.
///
/// That place is made of characters that mean nothing to a shell, since ssh puts a host's name into
/// its `ProxyCommand`. No part of it begins like an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub engine: EngineKind,
    pub place: Option<String>,
}

impl std::str::FromStr for Target {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let (word, place) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        let engine = EngineKind::ALL.into_iter().find(|it| it.word().eq_ignore_ascii_case(word));
        let engine = engine.ok_or("expected ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]")?;
        let (others, expected) = match engine {
            EngineKind::Ssh => (
                "-._@:+%",
                "expected ssh:HOST or ssh:USER@HOST; give a port with --on-arg -p2222, or in ~/.ssh/config",
            ),
            EngineKind::Slurm => ("-._,", "expected slurm, or slurm: and a partition's name"),
            EngineKind::Kube => ("-", "expected kube, or kube: and a namespace's name"),
        };
        let is_plain = |place: &str| {
            place.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
                && place.split('@').all(|part| !part.is_empty() && !part.starts_with('-'))
        };
        match place.map_or(engine != EngineKind::Ssh, is_plain) {
            true => Ok(Self { engine, place: place.map(String::from) }),
            false => Err(expected),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.engine.word())?;
        self.place.iter().try_for_each(|place| write!(f, ":{place}"))
    }
}

serde_as_text!(Target);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_that_could_pass_for_an_option_or_for_shell_syntax_is_refused() {
        let read = |text: &str| text.parse::<Target>().map(|target| target.to_string());
        for text in ["ssh:me@box.lan", "ssh:fe80::1%eth0", "slurm", "slurm:a,b", "kube:team-1"] {
            assert_eq!(read(text).as_deref(), Ok(text));
        }
        assert_eq!(read(" SSH:Box").as_deref(), Ok("ssh:Box"));
        let hosts = ["", "-oProxyCommand", "me@-x", "a b", "a;b", "$(a)", "`a`", "a\nb", "@a"];
        let others = ["ssh", "box", "slurm:", "slurm:--wrap", "kube:a/b", "kube:-n"];
        for text in hosts.map(|it| format!("ssh:{it}")).into_iter().chain(others.map(Into::into)) {
            assert!(read(&text).is_err(), "{text}");
        }
    }
}
