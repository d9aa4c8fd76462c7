//! Marks the lines that a recognised tool prints on every run, and notes the tests that passed.

use crate::counts::Counts;
use crate::draft::Draft;
use crate::parse::Kind;
use crate::shape::{Bytes, Shapes, fits, parts};
use crate::tools::TOOLS;
use crate::transcript::Line;

const DEEPEST_OUTLINE: usize = 16;

/// What the programs that start other tools add. The job's status says as much.
const WRAPPERS: &str = "
    $ {}
    npm ERR!{}
    npm error{}
    yarn run v{w}
    Done in {w}s.
    error Command failed with exit code {n}.
    info Visit {} for documentation about this command.
    ELIFECYCLE{}
    ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL{}
    Exit status {n}
    exit status {n}
    error: {} exited with code {n}
    make{}: Entering directory {}
    make{}: Leaving directory {}
    make{}: *** [{}] Error {n}
    Picked up {w}_OPTIONS: {}
    {} VM warning: ignoring option {}
    [{w}] $ {}
    [{w}] ERROR task failed
";

pub fn mark(lines: &[Line], kinds: &mut [Kind], drafts: &mut [Draft]) {
    let recognised = drafts.iter_mut().zip(TOOLS).filter(|it| it.0.is_recognised);
    for (draft, tool) in recognised {
        let (passes, routine) = (Shapes::new(tool.passes), Shapes::new(tool.routine));
        // The headings that the next line would stand under, from the outermost.
        let mut outline: Vec<usize> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if kinds[index] != Kind::Unread || line.is_blank() {
                continue;
            }
            let (text, bytes) = (line.trimmed(), Bytes::of(line.text));
            let passed = passes.parts(text, bytes);
            let is_routine = passed.is_some()
                || routine.fit(text, bytes)
                || tool.progress.is_some_and(|marks| is_progress(text, marks));
            if tool.has_outline && (line.indent() > 0 || is_routine || text.starts_with('▶')) {
                outline.retain(|&heading| lines[heading].indent() < line.indent());
                outline.extend((!is_routine && outline.len() < DEEPEST_OUTLINE).then_some(index));
            }
            if is_routine {
                outline.iter().chain([&index]).for_each(|&line| kinds[line] = Kind::Routine);
            } else if tool.counts_python_warnings && fits(text, "{}:{n}: {w}Warning:{}") {
                draft.count(Counts { warnings: 1, ..Counts::default() });
                let has_source = lines.get(index + 1).is_some_and(|next| next.indent() == 2);
                kinds[index..=index + usize::from(has_source)].fill(Kind::Routine);
            }
            if let Some([name, ..]) = passed {
                let headings =
                    outline.iter().map(|&at| lines[at].trimmed().trim_start_matches("▶ "));
                let name = headings.chain([name]).collect::<Vec<_>>().join(tool.separator);
                draft.run.passed_tests.push((line.number, (tool.name_passed)(name)));
            }
        }
    }
    mark_wrappers(lines, kinds);
}

fn mark_wrappers(lines: &[Line], kinds: &mut [Kind]) {
    let wrappers = Shapes::new(WRAPPERS);
    let mut follows_script = false;
    for (line, kind) in lines.iter().zip(kinds).filter(|it| *it.1 == Kind::Unread) {
        let text = line.text.trim_start();
        // npm names the script on one line, and gives its command on the next.
        let is_command = follows_script && text.starts_with("> ");
        follows_script = fits(text, "> {w}@{}");
        if follows_script || is_command || wrappers.fit(text, Bytes::of(text)) {
            *kind = Kind::Routine;
        }
    }
}

/// A row of one-letter results, perhaps after a file's name and before a count.
fn is_progress(text: &str, marks: &str) -> bool {
    let text =
        parts(text, "{}[{}%]").or_else(|| parts(text, "{} {n}/{n}")).map_or(text, |it| it[0]);
    let row = match text.split_once(' ') {
        Some((file, row)) if file.len() > 3 && file.ends_with(|c: char| c.is_alphabetic()) => {
            if file.contains('.') {
                row
            } else {
                text
            }
        }
        _ => text,
    };
    row.trim().chars().all(|c| marks.contains(c))
}
