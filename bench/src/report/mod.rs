//! Reports. Each is built once as a [`Document`], for both the terminal and an HTML page.

mod chart;
mod html;
pub mod standings;
mod terminal;
pub mod usage;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use askama::Template;
use engine_core::output::{self, Destination, Kind};
use serde::Serialize;

pub use chart::{Chart, Point, Series};
pub use html::Page;

/// The version of every `--json` object.
const JSON_VERSION: u32 = 1;

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Text(String),
    Warning(String),
    Table(Table),
    /// A table that only the page has room for.
    Details(Table),
    Chart(Chart),
}

/// The first column holds names, and the others figures.
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            title: title.to_owned(),
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: rows.into_iter().collect(),
        }
    }
}

impl Document {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            blocks: Vec::new(),
        }
    }

    pub fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub fn warn(&mut self, warnings: &[String]) {
        self.blocks
            .extend(warnings.iter().cloned().map(Block::Warning));
    }

    pub fn save_html(&self, path: &Path) -> Result<()> {
        let page = Page { document: self }.render()?;
        Ok(Destination::new(path, Kind::PAGE)?.write(page)?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print one JSON object instead of tables
    #[arg(long)]
    json: bool,
    /// Write the report to this file as a self-contained page
    #[arg(long, value_name = "FILE", value_parser = page_path)]
    html: Option<PathBuf>,
}

/// `--html *.pgn` is refused before anything is read or played.
fn page_path(text: &str) -> std::io::Result<PathBuf> {
    output::ensure_kind(Path::new(text), Kind::PAGE).map(|()| text.into())
}

impl OutputArgs {
    /// Finds out before a long run, once its folder is made, that the page can be written.
    pub fn check(&self) -> Result<()> {
        let page = self.html.as_ref();
        page.map(|path| Destination::new(path, Kind::PAGE))
            .transpose()?;
        Ok(())
    }

    pub fn present(&self, figures: &impl Serialize, document: &Document) -> Result<()> {
        #[derive(Serialize)]
        struct Versioned<T> {
            version: u32,
            #[serde(flatten)]
            figures: T,
        }
        let text = if self.json {
            serde_json::to_string_pretty(&Versioned {
                version: JSON_VERSION,
                figures,
            })? + "\n"
        } else {
            terminal::render(document)
        };
        std::io::stdout().write_all(text.as_bytes())?;
        self.html
            .iter()
            .try_for_each(|path| document.save_html(path))
    }
}

/// A figure to so many places, or a dash if there is none.
pub fn fixed(value: f64, places: usize) -> String {
    if value.is_nan() {
        "-".to_owned()
    } else {
        format!("{value:.places$}")
    }
}

pub fn percent(share: f64, places: usize) -> String {
    if share.is_finite() {
        format!("{:.places$}%", 100.0 * share)
    } else {
        "-".to_owned()
    }
}

pub fn with_error(value: f64, error: f64, places: usize) -> String {
    match (value.is_nan(), error.is_nan()) {
        (true, _) => "-".to_owned(),
        _ if value.is_infinite() => format!("{value:+}"),
        (false, true) => format!("{value:+.places$} ± ?"),
        (false, false) => format!("{value:+.places$} ± {error:.places$}"),
    }
}
