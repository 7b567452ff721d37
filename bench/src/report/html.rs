//! A document as one page, with no script and nothing to fetch.

use askama::Template;

use super::{Block, Document};

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page<'a> {
    pub document: &'a Document,
}
