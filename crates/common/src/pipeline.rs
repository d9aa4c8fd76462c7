//! A rough reading of shell text: its pipelines, and which of their stages only read.
//!
//! It decides only what counts as a failure, and how a hint is worded.

/// Their non-zero status is an answer: no match, a difference, no such file.
const READ_ONLY: &[&str] = &[
    "[", "[[", "cat", "cmp", "cut", "diff", "egrep", "fgrep", "file", "find", "grep", "head", "ls",
    "pgrep", "ps", "rg", "sort", "stat", "tail", "test", "tr", "type", "uniq", "wc", "which",
    "xcheck", "xlog",
];
const READ_ONLY_GIT: &[&str] = &["diff", "grep", "log", "show", "status"];

/// The text of each stage of each pipeline. Brackets and quotes are not entered.
pub fn pipelines(text: &str) -> Vec<Vec<&str>> {
    let bytes = text.as_bytes();
    let (mut all, mut stages) = (Vec::new(), Vec::new());
    let (mut start, mut at, mut depth, mut quote) = (0, 0, 0usize, None);
    while at <= bytes.len() {
        let (byte, next) = (bytes.get(at).copied(), bytes.get(at + 1).copied());
        let before = at.checked_sub(1).map(|at| bytes[at]);
        match (byte, quote) {
            (Some(b'\\'), _) if quote != Some(b'\'') && next.is_some() => at += 1,
            (Some(_), Some(_)) => quote = quote.filter(|_| byte != quote),
            (Some(b'\'' | b'"' | b'`'), _) => quote = byte,
            (Some(b'(' | b'{'), _) => depth += 1,
            (Some(b')' | b'}'), _) => depth = depth.saturating_sub(1),
            (Some(b'&'), _) if matches!(before, Some(b'>' | b'<')) || next == Some(b'>') => {}
            (Some(b'|' | b'&' | b';' | b'\n'), _) if depth > 0 => {}
            (Some(b'|' | b'&' | b';' | b'\n') | None, _) => {
                let stage = text.get(start..at).unwrap_or_default().trim();
                let is_pipe = byte == Some(b'|') && next != Some(b'|');
                stages.extend(Some(stage).filter(|stage| !stage.is_empty()));
                // A pipe may be followed by a line end.
                if !is_pipe && !stage.is_empty() {
                    all.push(std::mem::take(&mut stages));
                }
                at += usize::from(byte == Some(b'|') && matches!(next, Some(b'|' | b'&')));
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    all
}

/// The program and its arguments, after any assignments.
pub fn words(stage: &str) -> impl Iterator<Item = &str> {
    stage.split_whitespace().skip_while(|word| word.contains('=') || *word == "!")
}

pub fn is_read_only(text: &str) -> bool {
    let only_reads = |stage: &&str| {
        let mut words = words(stage);
        match words.next().unwrap_or_default() {
            "git" => words.next().is_some_and(|verb| READ_ONLY_GIT.contains(&verb)),
            "command" => words.next() == Some("-v"),
            "find" => !words.any(|word| word.starts_with("-exec") || word == "-delete"),
            "cd" | "echo" => true,
            program => READ_ONLY.contains(&program),
        }
    };
    let stages = pipelines(text).concat();
    let hides_commands = ["$(", "`", "<("].iter().any(|opening| text.contains(opening));
    let writes = text.replace(">/dev/null", "").replace("> /dev/null", "").replace(">&", "");
    !hides_commands && !writes.contains('>') && !stages.is_empty() && stages.iter().all(only_reads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_split_at_operators_outside_quotes_and_brackets() {
        let text = "cd a && pytest -k 'x|y' 2>&1 |& (cat; cat) |\n tail || é";
        let pipeline = vec!["pytest -k 'x|y' 2>&1", "(cat; cat)", "tail"];
        assert_eq!(pipelines(text), [vec!["cd a"], pipeline, vec!["é"]]);
    }

    #[test]
    fn only_text_whose_every_stage_reads_is_read_only() {
        for text in ["grep -r x . | head", "cd a && LC_ALL=C diff a b 2>/dev/null", "git diff"] {
            assert!(is_read_only(text), "{text}");
        }
        for text in ["make | grep x", "test $(make)", "cat a > b", "git push", "false", "\\é", ""]
        {
            assert!(!is_read_only(text), "{text}");
        }
    }
}
