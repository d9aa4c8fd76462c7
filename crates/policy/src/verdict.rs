//! Modes and rules, applied to the parts of a call.

use crate::analysis::{Analysis, Class, Part};
use crate::argument::shortened;
use crate::rules::Ruling;
use crate::{Rule, Rules, remember};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Off,
    Ask,
    Smart,
    Full,
    Explore,
}

impl Mode {
    pub const NAMES: [&str; 5] = ["off", "ask", "smart", "full", "explore"];
    const ALL: [Self; 5] = [Self::Off, Self::Ask, Self::Smart, Self::Full, Self::Explore];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl std::str::FromStr for Mode {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |mode: &Self| mode.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or("expected off, ask, smart, full or explore")
    }
}

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Each is evaluated, and the strictest verdict wins.
    pub modes: Vec<Mode>,
    pub rules: Rules,
    /// The command will run in a sandbox.
    pub is_sandboxed: bool,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub decision: Decision,
    pub class: Class,
    pub reason: String,
    /// The rule that decided.
    pub rule: Option<String>,
    /// What an approval could be remembered as.
    pub remember: Option<Rule>,
    /// A model's word may stand in for a person's.
    pub is_reviewable: bool,
    /// It may run only in a sandbox that keeps the project's source unchanged.
    pub must_be_contained: bool,
}

impl Policy {
    /// No command could be refused, so none need be read.
    pub fn is_idle(&self) -> bool {
        !self.judges_paths() && self.rules.deny.is_empty()
    }

    pub fn judges_paths(&self) -> bool {
        self.modes.iter().any(|&mode| mode != Mode::Off)
    }

    pub fn judge(&self, analysis: &Analysis) -> Verdict {
        let judge = Judge { policy: self, analysis, class: analysis.class() };
        let verdicts =
            self.modes.iter().filter(|&&mode| mode != Mode::Off).map(|&mode| judge.under(mode));
        let mut verdicts: Vec<Verdict> = verdicts.collect();
        let must_be_contained = verdicts.iter().any(|verdict| verdict.must_be_contained);
        verdicts.sort_by_key(|verdict| (verdict.decision, !verdict.is_reviewable));
        let strictest = verdicts.pop().unwrap_or_else(|| judge.under(Mode::Off));
        let remember =
            (strictest.decision != Decision::Deny).then(|| remember::rule_for(analysis)).flatten();
        Verdict { remember, must_be_contained, ..strictest }
    }
}

struct Judge<'a> {
    policy: &'a Policy,
    analysis: &'a Analysis,
    class: Class,
}

impl Judge<'_> {
    fn says(&self, decision: Decision, reason: impl Into<String>) -> Verdict {
        let (class, reason) = (self.class, reason.into());
        Verdict {
            decision,
            class,
            reason,
            rule: None,
            remember: None,
            is_reviewable: false,
            must_be_contained: false,
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.analysis.parts.iter()
    }

    fn under(&self, mode: Mode) -> Verdict {
        if let Some(verdict) = self.by_deny_rule() {
            return verdict;
        } else if mode == Mode::Off {
            return self.says(Decision::Allow, "the mode is off");
        } else if let Some(excess) = self.analysis.excess {
            return self.says(Decision::Deny, excess);
        } else if let Some(part) = self.parts().find(|part| part.class == Class::Dangerous) {
            return self
                .says(if mode == Mode::Smart { Decision::Ask } else { Decision::Deny }, why(part));
        }
        let only_stops = self.parts().all(|part| part.class == Class::ReadOnly || stops_job(part));
        let is_free = self.analysis.doubt.is_none() && !self.analysis.is_chain && only_stops;
        let is_contained = mode == Mode::Explore && !is_free;
        if mode == Mode::Explore && self.class == Class::Create {
            return self.says(Decision::Deny, "explore mode creates no files");
        }
        if let Some(path) = self.parts().find_map(|part| part.outside.as_ref()) {
            let reason = format!("`{}` is not known to be inside the project", shortened(path));
            if self.policy.is_sandboxed || is_contained {
                return self.says(Decision::Deny, reason);
            } else if mode != Mode::Full {
                return self.says(Decision::Ask, reason);
            }
        }
        match (mode, &self.analysis.doubt) {
            (Mode::Full, _) => {
                self.says(Decision::Allow, "full mode allows whatever is not dangerous")
            }
            (Mode::Explore, _) if is_contained => Verdict {
                must_be_contained: true,
                ..self.says(Decision::Allow, "explore mode contains it")
            },
            (Mode::Explore, _) => self.says(Decision::Allow, "it changes no file"),
            (_, Some(doubt)) => {
                self.says(Decision::Ask, format!("it is not fully understood: it has {doubt}"))
            }
            _ => self.by_parts(mode == Mode::Smart),
        }
    }

    fn by_deny_rule(&self) -> Option<Verdict> {
        self.parts().find_map(|part| {
            let Ruling::Denied(rule) = self.policy.rules.on(part) else { return None };
            let verdict = self.says(Decision::Deny, format!("the rule `{rule}` denies it"));
            Some(Verdict { rule: Some(rule.to_string()), ..verdict })
        })
    }

    fn by_parts(&self, is_smart: bool) -> Verdict {
        let rules = &self.policy.rules;
        let cover = |part: &Part| match rules.on(part) {
            Ruling::Allowed(rule) if part.is_coverable && !part.is_wrapper => {
                Some(rule.to_string())
            }
            _ => None,
        };
        let is_harmless = |part: &Part| {
            part.class == Class::ReadOnly
                || is_smart && (part.only_reads || part.class == Class::Create)
        };
        let open = self.parts().filter(|part| !is_harmless(part) && cover(part).is_none());
        let open = open.min_by_key(|part| part.is_wrapper);
        let by_rule = |rule: String| Verdict {
            rule: Some(rule.clone()),
            ..self.says(Decision::Allow, format!("the rule `{}` allows it", shortened(&rule)))
        };
        if self.parts().all(is_harmless) && (is_smart || !self.analysis.is_chain) {
            let creates = self.parts().any(|part| part.class == Class::Create);
            self.says(
                Decision::Allow,
                if creates { "it only creates files in the project" } else { "it only reads" },
            )
        } else if let Some(rule) = self.parts().find_map(cover).filter(|_| open.is_none()) {
            by_rule(rule)
        } else if let Some(exact) =
            self.analysis.exact.as_ref().filter(|text| rules.allows_exactly(text))
        {
            by_rule(exact.clone())
        } else {
            let reason = open.map_or("it is a chain of commands".into(), why);
            Verdict { is_reviewable: is_smart, ..self.says(Decision::Ask, reason) }
        }
    }
}

fn stops_job(part: &Part) -> bool {
    part.is_coverable && part.words.first().is_some_and(|name| name.is("xstop"))
}

fn why(part: &Part) -> String {
    let reason = part.reason.as_deref().unwrap_or("it is not read-only");
    // Every other piece is quoted from the command, and can be of any length.
    reason.split('`').take(9).map(shortened).collect::<Vec<_>>().join("`")
}
