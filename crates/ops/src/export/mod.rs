//! Jobs' digests in the formats that CI services read.

mod github;
mod junit;

use crate::caller::Caller;
use xjob_common::log::Log;
use xjob_common::{Job, Result};
use xjob_digest::{Diagnostic, Digest, Ending, Pattern};
use xjob_ledger::test_runs;
use xjob_text::{Excerpt, PreviewRequest};

/// What is shown of a job whose failure no diagnostic explains.
const EVIDENCE: u64 = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Junit,
    Github,
}

struct Exported<'j> {
    job: &'j Job,
    digest: Option<Digest>,
    /// How it stands and a preview of its output, if it has not passed and the digest is not all.
    unexplained: Option<(String, String)>,
}

impl Exported<'_> {
    /// Its file, from the root of the project if it lies in that.
    fn file(&self, diagnostic: &Diagnostic) -> Option<String> {
        let (spec, place) = (&self.job.spec, diagnostic.place.as_ref()?);
        let whole = std::path::Path::new(&spec.cwd).join(&place.file);
        let near = whole.strip_prefix(spec.project.as_str()).ok();
        Some(near.map_or(place.file.clone(), |it| it.to_string_lossy().into_owned()))
    }
}

pub fn export(
    caller: &Caller,
    jobs: &[Job],
    format: Format,
    patterns: &[Pattern],
) -> Result<String> {
    let mut all = Vec::new();
    for job in jobs {
        let digest = test_runs::digest(job, patterns)?;
        let is_told =
            |it: &Digest| it.is_complete() && it.has_errors() && it.ending != Ending::Running;
        let mut unexplained = None;
        if test_runs::ending(job) != Ending::Passed && !digest.as_ref().is_some_and(is_told) {
            let (log, request) = (
                Log::open(job)?,
                PreviewRequest { size: EVIDENCE, excerpt: Excerpt::Smart, failed: true },
            );
            let preview =
                xjob_text::preview(&log, test_runs::latest_attempt(job, &log)?, &request)?;
            unexplained = Some((caller.report(job).sentence().text, preview.text));
        }
        all.push(Exported { job, digest, unexplained });
    }
    match format {
        Format::Junit => junit::write(&all),
        Format::Github => Ok(github::write(&all)),
    }
}
