//! A document as plain text.

use super::{Block, Document, Table};

pub fn render(document: &Document) -> String {
    let mut lines = vec![document.title.clone()];
    let mut after_table = false;
    for block in &document.blocks {
        let text = match block {
            Block::Text(text) => text.clone(),
            Block::Warning(text) => format!("warning: {text}"),
            Block::Table(table) => {
                lines.extend([String::new(), table.title.clone()]);
                lines.extend(columns(table));
                after_table = true;
                continue;
            }
            Block::Details(_) | Block::Chart(_) => continue,
        };
        lines.extend(std::mem::take(&mut after_table).then(String::new));
        lines.push(text);
    }
    // Names come from files and engines, and must not steer the terminal.
    lines
        .iter()
        .map(|line| line.replace(char::is_control, " ") + "\n")
        .collect()
}

fn columns(table: &Table) -> impl Iterator<Item = String> {
    let rows = || std::iter::once(&table.header).chain(&table.rows);
    let width = |column: usize| {
        rows()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..table.header.len()).map(width).collect();
    rows().map(move |row| {
        let cells = row.iter().zip(&widths).enumerate();
        cells
            .map(|(column, (cell, &width))| match column {
                0 => format!("  {cell:width$}"),
                _ => format!("  {cell:>width$}"),
            })
            .collect()
    })
}
