//! A tool's own counts, from the words of its summary.

use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: u64,
    /// Failing tests, or a compiler's or linter's errors.
    pub failed: u64,
    pub skipped: u64,
    pub warnings: u64,
    /// Tests that a filter left out.
    pub deselected: u64,
}

impl Counts {
    /// Reads phrases like `3 failed` and `1 warning`, wherever they stand. None if there is none.
    pub(crate) fn in_words(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split([' ', ',', ';', '(', ')', '\t']).collect();
        let (mut counts, mut is_found) = (Self::default(), false);
        for (index, pair) in words.windows(2).enumerate() {
            let Ok(number) = pair[0].parse::<u32>() else { continue };
            let count = match pair[1].trim_end_matches(['.', ':']) {
                "passed" | "passing" | "pass" | "xpassed" => &mut counts.passed,
                "failed" | "failing" | "fail" | "error" | "errors" | "exceptions" | "timed"
                | "exec" | "issue" | "issues" => &mut counts.failed,
                "skipped" | "skip" | "pending" | "ignored" | "todo" | "xfailed" => {
                    &mut counts.skipped
                }
                "expected" if words.get(index + 2).is_some() => &mut counts.skipped,
                "warning" | "warnings" => &mut counts.warnings,
                "deselected" | "filtered" => &mut counts.deselected,
                _ => continue,
            };
            (*count, is_found) = (*count + u64::from(number), true);
        }
        is_found.then_some(counts)
    }

    /// From a summary that gives the total and not the passes.
    pub(crate) fn out_of(self, total: u64) -> Self {
        Self { passed: total.saturating_sub(self.failed + self.skipped), ..self }
    }

    pub fn tests(&self) -> u64 {
        self.passed + self.failed + self.skipped
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.passed += more.passed;
        self.failed += more.failed;
        self.skipped += more.skipped;
        self.warnings += more.warnings;
        self.deselected += more.deselected;
    }
}

/// A count in a line. It is small enough that no sum of them overflows.
pub(crate) fn number(digits: &str) -> u64 {
    digits.parse::<u32>().map_or(0, u64::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_found_by_their_words() {
        let counts = Counts::in_words("9 failed, 25 passed, 2 xfailed, 21 errors, 1 warning in 4s");
        let expected = Counts { passed: 25, failed: 30, skipped: 2, warnings: 1, deselected: 0 };
        assert_eq!(counts, Some(expected));
        assert_eq!(Counts::in_words("12 tests collected in 0.1s"), None);
    }
}
