//! GitHub Actions' workflow commands, which become annotations.

use super::Exported;

pub fn write(jobs: &[Exported]) -> String {
    let mut text = String::new();
    for exported in jobs {
        for (run, diagnostic) in exported.digest.iter().flat_map(|digest| digest.diagnostics()) {
            let place = diagnostic.place.as_ref();
            let properties = [
                ("file", exported.file(diagnostic)),
                ("line", place.and_then(|it| it.line).map(|it| it.to_string())),
                ("col", place.and_then(|it| it.column).map(|it| it.to_string())),
                ("title", Some(diagnostic.test.as_ref().unwrap_or(&run.tool).clone())),
            ];
            let message = Some(diagnostic.message.join("\n")).filter(|it| !it.is_empty());
            let kind = if diagnostic.is_error() { "error" } else { "warning" };
            text += &command(kind, &properties, message.as_deref().unwrap_or("failed"));
        }
        if let Some((state, output)) = &exported.unexplained {
            let title = xjob_text::clip(exported.job.spec.command.trim(), 200);
            text += &command("error", &[("title", Some(title))], &format!("{state}\n{output}"));
        }
    }
    text
}

fn command(kind: &str, properties: &[(&str, Option<String>)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let given = properties
        .iter()
        .filter_map(|(name, it)| Some(format!("{name}={}", property(it.as_ref()?))));
    format!("::{kind} {}::{}\n", given.collect::<Vec<_>>().join(","), data(message.trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_end_a_command_or_begin_another() {
        let text = command(
            "error",
            &[("title", Some("a::b,c=d".into())), ("line", None)],
            "5%0A\n::stop-commands::x",
        );
        assert_eq!(text, "::error title=a%3A%3Ab%2Cc=d::5%250A%0A::stop-commands::x\n");
    }
}
