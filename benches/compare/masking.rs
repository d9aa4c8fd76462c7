//! What looking for secrets adds to a capture.

use crate::Result;
use crate::bench::{self, Bench};
use crate::capture::MARKER;
use crate::corpus::Style;
use crate::race::Race;
use std::time::Duration;

/// Made-up values in the usual shapes. The last begins like a word that build logs are full of.
pub const SECRETS: [(&str, &str); 5] = [
    ("FORGE_TOKEN", "fgt_Zk3Qm8Lw2Xv7Bn5Rt1Yc9Hd4Js6Pa0Ue2Gi"),
    ("CLOUD_SECRET", "q7Hn/2Lr9Vx+4Tb1Mz8Kc5Wd3Fy6Gs0Jp/Ea7Nu"),
    ("SIGNING_KEY", "9f2c41d07be8356a1c4e90b7d2f6835a"),
    ("MODEL_API_KEY", "sk-test-5Rb8Nq1Xw4Lz7Cm2Vk9Tf3Hy6Dj0Pg"),
    ("DB_PASSWORD", "Compiling-2-much"),
];

pub fn run(bench: &Bench) -> Result {
    for (label, style) in [("plain", Style::Plain), ("coloured", Style::Coloured)] {
        let corpus = bench.corpus(style)?;
        Race::new(bench, 21)
            .target(Some(1.1))
            .enter(format!("five secrets, {}, {label}", bench.size()), || {
                capture(bench, corpus, &SECRETS)
            })
            .enter("no secret", || capture(bench, corpus, &[]))
            .run()?;
    }
    Ok(())
}

/// The output ends with a value, which must be masked exactly if it is a secret.
fn capture(bench: &Bench, corpus: &str, secrets: &[(&str, &str)]) -> Result<Duration> {
    let value = SECRETS[0].1;
    let mut xrun = bench.tool("xrun", &MARKER);
    // Of a command that only prints files, the usual preview has just the start.
    xrun.args(["--bg-after", "never", "--excerpt", "tail"]);
    xrun.arg(format!("cat {corpus}; echo; echo last {value}"));
    let ran = bench::run(xrun.envs(secrets.iter().copied()))?;
    bench.forget_jobs()?;
    if !ran.stdout.contains("last ") || ran.stdout.contains(value) != secrets.is_empty() {
        return Err("the preview does not mask exactly the secrets".into());
    }
    Ok(ran.took)
}
