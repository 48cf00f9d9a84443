//! Rows of text in aligned columns.

use std::io::{self, Write};

use crate::excerpt::printable;

/// All rows have as many cells.
pub fn write(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += &printable(cell);
            line += &" ".repeat(width - cell.chars().count() + 2);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
