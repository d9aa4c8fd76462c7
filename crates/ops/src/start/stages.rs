//! Having a shell tell how each stage of its last pipeline ended, which its status does not show.

use crate::shell::{Dialect, Shell};
use xjob_policy::syntax;
use xjob_supervisor::StageReport;

/// For a job with a shell of its own. The line to append, if any, comes with it.
pub(super) fn for_job(shell: &Shell, text: &str, is_login: bool) -> Option<(StageReport, String)> {
    // bash can tell from an exit trap with no change to its text, unless the text sets a trap of
    // its own or is run by `eval` or `.`, which end a pipeline of their own.
    let hides_trap = is_login || text.contains("trap") || shell.reads_from_file(text.len());
    let is_bash = shell.dialect == Dialect::Bash;
    let by_line = || {
        let stages = stages_word(shell.dialect).filter(|_| shell.dialect != Dialect::Fish)?;
        let tell = r#"builtin echo "$__xjob_stages" >>"$XJOB_DIR/stages" || :"#;
        // After `&&`, a failing status does not set off `set -e` or an `ERR` trap a second time.
        let line = format!(
            r#"{{ __xjob_status=$? __xjob_stages={stages}; {tell}; (exit "$__xjob_status") && :; }} 2>/dev/null"#
        );
        Some((StageReport::ByLastLine, after(text, &line)?))
    };
    let by_trap = || is_bash.then(|| (StageReport::ByTrap, String::new()));
    text.contains('|').then(|| (!is_bash || hides_trap).then(by_line).flatten().or_else(by_trap))?
}

/// The line to append to a named terminal's command. The shell's integration has the function.
pub(super) fn for_terminal(shell: &Shell, text: &str) -> Option<String> {
    let stages = stages_word(shell.dialect).filter(|_| text.contains('|'))?;
    after(
        text,
        &match shell.dialect {
            Dialect::Fish => format!("__xjob_stages $status {stages}"),
            _ => format!(r#"{{ __xjob_stages "$?" {stages} && :; }} 2>/dev/null"#),
        },
    )
}

fn stages_word(dialect: Dialect) -> Option<&'static str> {
    match dialect {
        Dialect::Bash => Some(r#""${PIPESTATUS[*]}""#),
        Dialect::Zsh => Some(r#""${pipestatus[*]}""#),
        Dialect::Fish => Some(r#""$pipestatus""#),
        Dialect::Posix | Dialect::PowerShell | Dialect::Cmd => None,
    }
}

/// `None` if the text may be unfinished, so that the line would become a part of its last command.
fn after(text: &str, line: &str) -> Option<String> {
    let last =
        text.lines().map(str::trim).rfind(|line| !line.is_empty() && !line.starts_with('#'))?;
    let is_open = ["|", "|&", "&&", "\\"].iter().any(|operator| last.ends_with(operator))
        || text.contains("<<") && syntax::parse(text, 0).doubt.is_some();
    (!is_open).then(|| format!("\n{line}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_is_appended_to_unfinished_text() {
        for text in ["a | b |", "a | b &&\n# more\n", "a | b \\", "cat <<END | b\ntext"] {
            assert_eq!(super::after(text, "line"), None, "{text}");
        }
        for text in ["a | b", "a | b &", "a | b # note", "cat <<END | b\ntext\nEND"] {
            assert_eq!(super::after(text, "line").as_deref(), Some("\nline"), "{text}");
        }
    }
}
