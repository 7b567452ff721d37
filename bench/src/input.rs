//! Opening the user's PGN, EPD and CSV files.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use engine_core::Variant;
use engine_core::formats::Book;
use engine_core::formats::text::{Encoding, Lines, encoding_named};

use crate::files;

#[derive(clap::Args)]
pub struct InputArgs {
    /// The encoding of the text that is read, such as windows-1250 [default: UTF-8, or the likeliest]
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    encoding: Option<&'static Encoding>,
}

impl InputArgs {
    /// The lines of a file, with a warning if their encoding has to be guessed.
    pub fn open(&self, path: &Path) -> Result<Lines<'static>> {
        let name = path.display().to_string();
        let warn = move |guess| eprintln!("warning: {name}, {guess}");
        Ok(Lines::new(files::open(path)?, self.encoding, warn))
    }

    /// The lines of a source whose names and comments are never shown.
    pub fn unshown<'a>(&self, source: impl Read + Send + 'a) -> Lines<'a> {
        Lines::new(source, self.encoding, drop)
    }

    /// Reads the book at `path` from `source`, and warns of its faults.
    pub fn book(&self, path: &Path, source: impl Read + Send, variant: Variant) -> Result<Book> {
        let name = path.display();
        let book = Book::read(self.unshown(source), variant)
            .with_context(|| format!("cannot read {name}"))?;
        for warning in book.warnings() {
            eprintln!("warning: {name}, {warning}");
        }
        Ok(book)
    }
}
