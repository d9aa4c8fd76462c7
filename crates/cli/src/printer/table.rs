//! Rows of cells, in columns.

use crate::console::Console;
use std::io;
use xjob_text::printable;

/// Control characters in a cell are escaped.
pub fn table(console: &mut Console, rows: &[Vec<String>]) -> io::Result<()> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = printable(cell).chars().count().max(*width);
        }
    }
    for row in rows {
        let mut line = String::new();
        for (width, cell) in widths.iter().zip(row) {
            let cell = printable(cell);
            line.push_str(&cell);
            line.extend(std::iter::repeat_n(' ', width - cell.chars().count() + 2));
        }
        console.line(line.trim_end())?;
    }
    Ok(())
}
