use super::{Role, Rule, Tool, opens};
use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::draft::{Draft, Mention};
use crate::parse::At;
use crate::shape::{fits, fits_any, parts};
use crate::traces::{is_own, is_same_file, locate, python};
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "pytest",
    role: Role::Tests,
    rules: &[
        Rule(BEGINNING, opens),
        Rule("={} {} ={}", banner),
        Rule("{n} {} in {}s{}", summary),
        Rule("no tests {} in {}s", summary),
        Rule("_{} {} _{}", section),
        Rule("E   {}", nameless_section),
        Rule("FAILED {}", listed),
        Rule("ERROR {}", listed),
        Rule("SUBFAILED{} {w}::{}", listed_subtest),
        Rule("{w}::{} FAILED{}", in_progress),
        Rule("{w}::{} ERROR{}", in_progress),
        Rule("{w}:{n}: {}", one_line),
    ],
    passes: "
        PASSED {}
        {} PASSED
        {} PASSED {}[{}%]
    ",
    routine: "
        platform {} -- Python {}
        rootdir: {}
        configfile: {}
        cachedir: {}
        testpaths: {}
        plugins: {}
        metadata: {}
        hypothesis profile {}
        asyncio: {}
        timeout{}: {}
        django: {}
        benchmark: {}
        collecting ...{}
        collected {n} item{}
        created: {n}/{n} worker{}
        {n} worker{} [{n} item{}]
        bringing up nodes...
        scheduling tests via {w}
        [gw{n}] {}
        {w}.py::{}
        {w}.py
        SKIPPED {}
        XFAIL {}
        XPASS {}
        !{} stopping after {n} failures !{}
        !{} Interrupted: {n} error{} during collection !{}
    ",
    progress: Some(".FEsxXRu,-"),
    ..Tool::BLANK
};

const BEGINNING: &str = "{}= test session starts ={}";

/// pytest's own advice, which is the same for every failure.
const ADVICE: &str = "
    Use -v to get more diff
    Use -v to get the full diff
    Omitting {n} identical items, {}
    ? {}
    Full diff:{}
    ...Full output truncated{}
";

fn title(text: &str, rule: char) -> Option<&str> {
    let title = text.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule);
    title.strip_prefix(' ')?.strip_suffix(' ').filter(|it| it.contains(|c| c != rule && c != ' '))
}

fn is_summary(text: &str) -> bool {
    let text = title(text, '=').unwrap_or(text);
    let is_phrase = |phrase: &str| fits(phrase, "{n} {w}") || fits(phrase, "{n} subtests {w}");
    parts(text, "{} in {n}{}")
        .is_some_and(|it| it[0].split(", ").all(is_phrase) || it[0] == "no tests ran")
}

fn banner(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let title = title(at.line.text, '=')?;
    match title {
        "FAILURES" | "ERRORS" | "PASSES" | "XPASSES" | "XFAILURES" | "short test summary info" => {
            if !draft.is_nested() {
                (draft.is_recognised, draft.context) = (true, title.to_owned());
            }
            at.take(1)
        }
        // The summary counts them.
        "warnings summary" | "warnings summary (final)" => {
            let len =
                at.block(|it| it.text.starts_with("-- Docs: ") || ends_section(it.text)).len();
            at.take(len + usize::from(at.ahead(len).starts_with("-- Docs: ")))
        }
        _ => summary(draft, at),
    }
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let text = title(at.line.text, '=').unwrap_or(at.line.text);
    let [counts, time, ..] = parts(text, "{} in {}")?;
    if fits(counts, "{} test{} collected{}") && !counts.contains("error") && !draft.is_nested() {
        draft.is_listing = true;
    } else if !is_summary(text) && !counts.contains("collected") {
        return None;
    }
    let counts = Counts::in_words(counts).or((counts == "no tests ran").then(Counts::default))?;
    // A quiet run has neither a beginning nor rules around its summary.
    if text == at.line.text {
        if draft.is_open() {
            return at.pass_over(1);
        }
        draft.open();
    }
    if !draft.is_nested() {
        draft.context.clear();
    }
    draft.close(counts, &time.split(" (").next().unwrap_or(time).replace(" seconds", "s"));
    at.take(1)
}

fn ends_section(text: &str) -> bool {
    const BANNERS: &str = "
        FAILURES
        ERRORS
        {}PASSES
        XFAILURES
        warnings summary{}
        short test summary info
        slowest {}
        tests coverage
    ";
    title(text, '_').is_some()
        || title(text, '=').is_some_and(|title| fits_any(title, BANNERS))
        || title(text, '-')
            .is_some_and(|it| it.starts_with("generated ") || it.starts_with("coverage: "))
        || title(text, '!').is_some()
        || is_summary(text)
}

/// A section's lines, with any sessions that its test ran and printed.
fn section_at<'a, 't>(at: &At<'a, 't>) -> &'a [Line<'t>] {
    const LONGEST_SESSION: usize = 2_000;
    let begins = |line: &Line| line.text.starts_with('=') && fits(line.text, BEGINNING);
    let mut len = 1;
    while let Some(line) = at.rest.get(len).filter(|line| !ends_section(line.text)) {
        let mut depth = 0;
        let is_last = |line: &Line| {
            depth += i32::from(begins(line)) - i32::from(is_summary(line.text));
            depth == 0
        };
        let session =
            begins(line).then(|| at.rest[len..].iter().take(LONGEST_SESSION).position(is_last));
        // A session that crashed has no summary, and must not be given the outer run's.
        let is_inner =
            |last: &usize| at.rest[len + last + 1..].iter().any(|it| ends_section(it.text));
        len += 1 + session.flatten().filter(is_inner).unwrap_or(0);
    }
    &at.rest[..len]
}

fn section(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let heading = title(at.line.text, '_').filter(|it| !it.starts_with("coverage: "))?;
    let lines = section_at(at);
    if draft.context.contains("PASSES") || draft.context == "XFAILURES" {
        at.pass_over(lines.len());
        at.take(1);
        return Some(lines.len());
    }
    let is_under_banner = ["FAILURES", "ERRORS"].contains(&draft.context.as_str());
    if !is_under_banner && !lines.iter().any(|line| line.text.starts_with("E   ")) {
        return None;
    }
    let name = parts(heading, "ERROR at {w} of {}").map(|it| it[1]);
    let name = name.or(heading.strip_prefix("ERROR collecting ")).unwrap_or(heading);
    let mut diagnostic = Diagnostic::of_test(name.trim_start_matches("[doctest] "), lines);
    explain(&mut diagnostic, &lines[1..]);
    draft.report(diagnostic);
    at.take(lines.len())
}

/// The output was cut inside a section, or `--tb=line` printed no heading.
fn nameless_section(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let mut is_past_place = false;
    let lines = match draft.context.as_str() {
        "FAILURES" => at.block(|line| {
            std::mem::replace(&mut is_past_place, fits(line.text, "{w}:{n}: {}"))
                || ends_section(line.text)
        }),
        _ => section_at(at),
    };
    let earlier = if draft.is_recognised { 0 } else { at.unread_before(200).len() };
    let all = [&at.earlier[at.earlier.len() - earlier..], lines].concat();
    let mut diagnostic = Diagnostic::over(&all);
    explain(&mut diagnostic, &all);
    if draft.context == "FAILURES" {
        let place = lines.last().and_then(|line| parts(line.text, "{w}:{n}: {}"));
        diagnostic.place = place.map(|it| Place::new(it[0], it[1], ""));
        diagnostic.printed.pop();
    }
    draft.hold(diagnostic);
    at.take_last(earlier);
    at.take(lines.len())
}

fn one_line(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [file, line, message, ..] = (draft.context == "FAILURES").then_some(at.parts)?;
    let mut diagnostic = Diagnostic::over(&at.rest[..1]);
    diagnostic.place = Some(Place::new(file, line, ""));
    diagnostic.say(message);
    draft.hold(diagnostic);
    at.take(1)
}

fn explain(diagnostic: &mut Diagnostic, lines: &[Line]) {
    let is_captured =
        |line: &Line| title(line.text, '-').is_some_and(|it| it.starts_with("Captured "));
    let (lines, printed) =
        lines.split_at(lines.iter().position(is_captured).unwrap_or(lines.len()));
    diagnostic.print(printed.iter().filter(|line| !is_captured(line)).map(|line| line.text));
    let mut chain = lines.split(|line| python::is_chaining(line.text));
    let (mut trace, message) = exception(chain.next_back().unwrap_or_default());
    if !message.is_empty() {
        diagnostic.say_all(message);
    } else if lines.iter().any(|line| line.text.ends_with("(most recent call last):")) {
        trace = python::read(diagnostic, lines);
    } else {
        // A doctest begins with its numbered source.
        diagnostic
            .say_all(texts(lines).filter(|it| !fits(it, "{n}{}") && !fits(it, "{w}:{n}: {w}")));
    }
    if let Some((trace, cause)) =
        chain.next().filter(|_| !diagnostic.message.is_empty()).map(exception)
    {
        python::add_cause(diagnostic, cause.first().map_or("", |it| it.trim()), &trace);
    }
    // A trace may begin in a decorator, or in the import of the test's file.
    let test = diagnostic.test.as_deref().filter(|it| it.ends_with(".py")).map(str::to_owned);
    let outermost = |is_test: fn(&str) -> bool| {
        trace
            .iter()
            .rfind(|it| is_own(it) && is_test(&it.place.file))
            .map(|it| it.place.file.clone())
    };
    // Tests that several classes inherit may stand in any file of the tests' folder.
    let is_among_tests =
        |path: &str| path.split(['/', '\\']).any(|part| ["test", "tests"].contains(&part));
    let test = test.or_else(|| outermost(is_test_file)).or_else(|| outermost(is_among_tests));
    locate(diagnostic, trace, |it| {
        test.as_ref().is_some_and(|file| is_same_file(&it.place.file, file))
    });
}

fn is_test_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.starts_with("test") || name.ends_with("_test.py")
}

/// The frames from the deepest, and the lines marked `E`.
fn exception<'t>(lines: &[Line<'t>]) -> (Vec<Frame>, Vec<&'t str>) {
    let (mut trace, mut message, mut marked) = (Vec::<Frame>::new(), Vec::new(), "");
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1).map_or("", |next| next.text);
        if let Some(text) = line.text.strip_prefix("E ") {
            // A syntax error gives its own place first.
            match python::frame(text.trim()).filter(|_| message.is_empty()) {
                Some(frame) => {
                    trace.push(Frame { source: next.get(1..).unwrap_or("").trim().into(), ..frame })
                }
                None if trace.last().is_some_and(|it| it.source == text.trim())
                    && message.is_empty() => {}
                None if text.trim().chars().all(|c| c == '^') || fits_any(text.trim(), ADVICE) => {}
                None => message.push(text),
            }
        } else if let Some(source) = line.text.strip_prefix('>') {
            marked = source.trim();
        } else if let Some([file, number, rest, ..]) = parts(line.text, "{w}:{n}:{}") {
            let function = rest.strip_prefix(" in ");
            let source = if function.is_some() { next.trim() } else { std::mem::take(&mut marked) };
            let frame = Frame::new(Place::new(file, number, ""), function.unwrap_or_default());
            trace.push(Frame { source: source.to_owned(), ..frame });
        } else if line.indent() > 0
            && index > 0
            && lines[index - 1].text.starts_with("E   ")
            && !message.is_empty()
            && trace.is_empty()
            && marked.is_empty()
        {
            message.push(line.text);
        }
    }
    trace.reverse();
    (trace, message)
}

/// A test's id and the start of its message, as the closing list gives them.
fn split_entry(text: &str) -> (&str, &str) {
    let is_outside_brackets = |at: &usize| !text[..*at].contains('[') || text[..*at].ends_with(']');
    let dash = text.match_indices(" - ").map(|it| it.0).find(is_outside_brackets);
    dash.map_or((text, ""), |at| (&text[..at], &text[at + 3..]))
}

fn mention(
    draft: &mut Draft,
    at: &mut At,
    id: &str,
    message: &str,
    is_final: bool,
) -> Option<usize> {
    let (file, name) = id.split_once("::").or(id.ends_with(".py").then_some((id, id)))?;
    let (path, case) = name.split_at(name.find(['[', ' ']).unwrap_or(name.len()));
    let mut diagnostic = Diagnostic::of_test(id, &at.rest[..1]);
    diagnostic.place = Some(Place::whole(file)).filter(|_| !file.contains(' '));
    diagnostic.place.as_ref()?;
    // Where the line was too narrow, only the whole words tell one cause from another.
    match message.strip_suffix("...").map(|start| start.rfind([' ', ':'])) {
        Some(Some(end)) => diagnostic.say(&format!("{} …", message[..=end].trim_end())),
        Some(None) => {}
        None => diagnostic.say(message),
    }
    draft.mention(Mention { diagnostic, title: path.replace("::", ".") + case, is_final });
    at.take(1)
}

fn listed(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (id, message) = split_entry(at.parts[0]);
    mention(draft, at, id, message, true)?;
    // With -vv or under CI, the whole message follows.
    let is_more = |line: &Line| line.indent() > 0 || line.is_blank();
    let more = at.rest[1..].iter().take_while(|line| is_more(line) && !message.is_empty()).count();
    at.take(1 + more)
}

fn listed_subtest(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [case, file, rest, ..] = at.parts;
    let (name, message) = split_entry(rest);
    mention(draft, at, &format!("{file}::{name} {case}"), message, true)
}

fn in_progress(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let id = format!("{}::{}", at.parts[0], at.parts[1]);
    at.parts[0].ends_with(".py").then(|| mention(draft, at, &id, "", false))?
}
