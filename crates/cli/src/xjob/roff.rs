//! The Markdown of the docs, as the roff of a manual page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Text that may begin a line.
pub fn escape(text: &str) -> String {
    let text = text.replace('\\', r"\e").replace('-', r"\-").replace('\'', r"\(aq");
    let text = text.replace('`', r"\(ga");
    if text.starts_with('.') { format!(r"\&{text}") } else { text }
}

pub fn literal(text: &str) -> String {
    let lines: String = text.lines().map(|line| escape(line) + "\n").collect();
    format!(".nf\n{lines}.fi\n")
}

/// The title is left out. A table's row becomes a paragraph that its first cell heads.
pub fn from_markdown(markdown: &str) -> String {
    let mut page = Page::default();
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| page.take(event));
    page.roff
}

#[derive(Default)]
struct Page {
    roff: String,
    /// The inline text of the block being read.
    text: String,
    is_literal: bool,
    columns: Vec<String>,
    cells: Vec<String>,
}

impl Page {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => self.is_literal = true,
            Event::Text(text) if self.is_literal => self.text.push_str(&text),
            Event::Text(text) => self.text.push_str(&escape(&text)),
            Event::Code(code) => self.text.push_str(&format!(r"\fB{}\fR", escape(&code))),
            Event::Start(Tag::Strong | Tag::Emphasis) => self.text.push_str(r"\fI"),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => self.text.push_str(r"\fR"),
            Event::SoftBreak => self.text.push('\n'),
            Event::End(TagEnd::Link) => {}
            Event::End(end) => self.end_block(end),
            _ => {}
        }
    }

    fn end_block(&mut self, end: TagEnd) {
        let text = std::mem::take(&mut self.text);
        let block = match end {
            TagEnd::Heading(HeadingLevel::H1) => return,
            TagEnd::Heading(_) => format!(".SH {}\n", text.to_uppercase()),
            TagEnd::Paragraph => format!("{}{text}\n", self.paragraph_break()),
            TagEnd::Item => format!(".IP \\(bu 2\n{text}\n"),
            TagEnd::CodeBlock => {
                self.is_literal = false;
                format!("{}.RS 2\n{}.RE\n", self.paragraph_break(), literal(&text))
            }
            TagEnd::TableCell => return self.cells.push(text),
            TagEnd::TableHead => return self.columns = std::mem::take(&mut self.cells),
            TagEnd::TableRow => self.row(),
            _ => return,
        };
        self.roff.push_str(&block);
    }

    /// A section begins its first paragraph by itself.
    fn paragraph_break(&self) -> &'static str {
        if self.roff.lines().last().is_none_or(|line| line.starts_with(".SH")) {
            ""
        } else {
            ".PP\n"
        }
    }

    fn row(&mut self) -> String {
        let cells = std::mem::take(&mut self.cells);
        let label = |(column, cell): (&String, &String)| match self.columns.len() {
            2 => cell.clone(),
            _ => format!("{column}: {cell}."),
        };
        let rest: Vec<String> = self.columns.iter().zip(&cells).skip(1).map(label).collect();
        format!(".TP\n{}\n{}\n", cells.first().map_or("", String::as_str), rest.join("\n"))
    }
}
