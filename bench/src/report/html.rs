//! A document as one page, with no script and nothing to fetch.

use super::{Block, Document, Table};

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub fn render(document: &Document) -> String {
    let title = escape(&document.title);
    let style = include_str!("style.css");
    let body: String = document.blocks.iter().map(block).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<main>\n<h1>{title}</h1>\n{body}</main>\n</html>\n"
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Text(text) => format!("<p>{}</p>\n", escape(text)),
        Block::Warning(text) => format!("<p class=\"warning\">Warning: {}</p>\n", escape(text)),
        Block::Table(table) => format!(
            "<section><h2>{}</h2>{}</section>\n",
            escape(&table.title),
            grid(table)
        ),
        Block::Details(table) => format!(
            "<details><summary>{}</summary>{}</details>\n",
            escape(&table.title),
            grid(table)
        ),
        Block::Chart(chart) => chart.figure(),
    }
}

fn grid(table: &Table) -> String {
    let row = |cells: &[String], tag: &str| {
        let cells = cells
            .iter()
            .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body: String = table.rows.iter().map(|cells| row(cells, "td")).collect();
    format!("<table>\n{}{body}</table>", row(&table.header, "th"))
}
