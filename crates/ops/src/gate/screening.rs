//! Judging a command that a harness is about to run.

use super::requests::{self, RequestId};
use super::{Asking, Gate, ask};
use xjob_common::Result;
use xjob_policy::{Call, Decision};

/// Who runs the command, and so who can ask about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    /// The harness, which can ask its user.
    AskingHarness,
    /// The harness, which cannot.
    MuteHarness,
    /// xrun, which will judge this same call, and use up its approval.
    Xrun,
    /// A tool of xjob's that the command names, and that will ask for itself.
    NamedTool,
}

pub enum Screened {
    Passed,
    Denied {
        reason: String,
    },
    /// There is a request, unless the harness is left to ask.
    NeedsApproval {
        reason: String,
        request: Option<RequestId>,
    },
}

impl Gate<'_> {
    pub fn screen(&self, call: &Call, runner: Runner) -> Result<Screened> {
        if self.policy.is_idle() {
            return Ok(Screened::Passed);
        }
        let mut judged = self.judge(call);
        let is_judged_again = matches!(runner, Runner::Xrun | Runner::NamedTool);
        if judged.verdict.must_be_contained && !is_judged_again {
            judged.verdict.decision = Decision::Deny;
            judged.verdict.reason =
                "explore mode runs this only in xjob's sandbox, and the hook does not put it there"
                    .into();
        }
        let mut request = None;
        if judged.verdict.decision == Decision::Ask {
            let is_approved = || {
                let question =
                    self.question(call, &judged).and_then(|it| it.keyed(&self.caller.home));
                question.is_ok_and(|question| {
                    requests::approval(&self.caller.home, &question).is_some()
                })
            };
            match runner {
                Runner::NamedTool => return Ok(Screened::Passed),
                Runner::Xrun if is_approved() => return Ok(Screened::Passed),
                Runner::AskingHarness => self.review(call, &mut judged)?,
                Runner::Xrun | Runner::MuteHarness => {
                    let asking = Asking { mode: self.mode, ..Asking::default() };
                    request = ask(self, asking, call, &mut judged, None)?;
                }
            }
        }
        if judged.verdict.decision != Decision::Allow || !is_judged_again {
            self.log(call, &judged, request)?;
        }
        let reason = judged.verdict.reason;
        Ok(match judged.verdict.decision {
            Decision::Allow => Screened::Passed,
            Decision::Ask => Screened::NeedsApproval { reason, request },
            Decision::Deny => Screened::Denied { reason },
        })
    }
}
