//! Tells from the words of one clean line how much it has to do with a failure.

use regex::bytes::{Regex, RegexBuilder};

/// The forms in which tools announce a failure. The second follows an unfinished line.
const REPORT: &str = r"
    (?: ^ | [\s\[(:] ) (?: [Ee]rror | [Ff]atal | panic | Failure ) (?: :(?:\s|$) | \[ | \] | \ [A-Z]+\d+ )
  | [a-z\d.%] (?: error | fatal | ERROR | FATAL ) :\s
  | (?: \BError | Exception ) (?: :(?:\s|$) | \ \[ | \ in\  )
  | (?: ^ | [\s\[(:=*] ) (?: ERROR | FATAL | FAIL(?:ED|URES?)? ) (?: $ | [\s\]):!] )
  | panicked\ at | Traceback\ \( | undefined\ reference | Segmentation\ fault | ERR!
  | ^\s* (?: not\ ok\b | ✗ | ✘ | ✖ | ✕ | × | ● ) | ^E\ {3} | ^\S+:\ \*\*\*\ | \d\s+error\s\s
";

/// Words that often come with a failure. As part of a name or a path they mean nothing.
const TROUBLE: &str = r"(?i)
    (?: ^ | [\s\[({:'] )
    (?: errors? | fail(?:s|ed|ing|ures?)? | fatal | exception | abort(?:ed|ing)? | crash(?:ed)?
      | cannot | can't | could\ ?n[o']t | unable\ to | not\ found | no\ such | denied | refused
      | timed\ out | killed | invalid | (?:un)?expected | missing | undefined | unknown
      | assert(?:ion)? | exit(?:ed)?\ (?:with\ )?(?:code\ |status\ )?[1-9]\d* )
    (?: $ | [\s\]),:;!] | \.(?:\s|$) )
";

/// A place in a source file, a warning, or a difference.
const DETAIL: &str = r"
    \w\.[A-Za-z]\w* (?: :\d+ | \(\d+,\d+\) | .,\ line\ \d ) | (?i:\bwarning:) | ^@@\  | ^diff\ -
";

/// A check that passed or was skipped, whatever its name says.
const PASSED: &str = r"
    ^\s* (?: ok\b | ✓ | ✔ | √ | (?:---\ |\[\s*)? (?:PASS|SKIP|XFAIL|OK\b) )
  | [\s.] (?: ok | OK | PASS(?:ED)? | [Pp]assed | SKIP(?:PED)? ) \s* (?: [\[(][^\])]*[\])] )? \s*$
";

/// A count of no failures.
const NONE_FAILED: &str = r"(?i)
    \b (?: 0 | no | without ) \s+ (?: errors? | fail(?:ed|ures?|ing) )
  | \b (?: errors? | fail(?:ed|ures?)? ) \s*[:=]\s* (?: 0 | none | null | nil ) \b
";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Passed,
    Neutral,
    Detail,
    Trouble,
    /// With a hash of the words that announce it, which tells one kind of report from another.
    Report {
        kind: u64,
    },
}

#[derive(Clone)]
pub struct Signs {
    report: Regex,
    trouble: Regex,
    detail: Regex,
    passed: Regex,
    none_failed: Regex,
}

impl Signs {
    pub fn new() -> Result<Self, regex::Error> {
        let compile =
            |pattern| RegexBuilder::new(pattern).unicode(false).ignore_whitespace(true).build();
        Ok(Self {
            report: compile(REPORT)?,
            trouble: compile(TROUBLE)?,
            detail: compile(DETAIL)?,
            passed: compile(PASSED)?,
            none_failed: compile(NONE_FAILED)?,
        })
    }

    pub fn read(&self, line: &str) -> Sign {
        let line = line.trim_end().as_bytes();
        if self.passed.is_match(line) {
            return Sign::Passed;
        }
        let line = self.none_failed.replace_all(line, &b""[..]);
        if let Some(report) = self.report.find(&line) {
            let letters = report.as_bytes().iter().filter(|byte| byte.is_ascii_alphabetic());
            Sign::Report { kind: letters.copied().fold(0, super::likeness::mix) }
        } else if self.trouble.is_match(&line) {
            Sign::Trouble
        } else if self.detail.is_match(&line) {
            Sign::Detail
        } else {
            Sign::Neutral
        }
    }
}
