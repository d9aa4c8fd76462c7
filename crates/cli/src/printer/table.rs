//! Rows of cells, in columns.

use crate::console::Console;
use unicode_width::UnicodeWidthStr;
use xjob_text::printable;

/// A longer cell pushes only its own row aside.
const WIDEST_COLUMN: usize = 100;

/// Control characters in a cell are escaped.
pub fn table(console: &mut Console, rows: &[Vec<String>]) {
    lines(rows).for_each(|line| console.line(line.trim_end()))
}

fn lines(rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            let needed = Some(printable(cell).width()).filter(|&needed| needed <= WIDEST_COLUMN);
            *width = needed.unwrap_or(0).max(*width);
        }
    }
    rows.iter().map(move |row| {
        let mut line = String::new();
        for (width, cell) in widths.iter().zip(row) {
            let cell = printable(cell);
            line.push_str(&cell);
            line.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.width()) + 2));
        }
        line
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_after_wide_and_combining_characters() {
        let rows = ["漢字", "e\u{301}", "abc"].map(|name| vec![name.to_owned(), "x".to_owned()]);
        assert_eq!(Vec::from_iter(lines(&rows)), ["漢字  x  ", "e\u{301}     x  ", "abc   x  "]);
    }
}
