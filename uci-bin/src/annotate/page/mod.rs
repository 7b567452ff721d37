//! The page of `annotate --html`, written a game at a time. Its markup, styles and script are in
//! `templates/review`.

mod data;

use std::io;

use askama::Template;
use engine_core::formats::RecordError;
use hybrid::Color;

use super::profile::{Summary, Tally, practice};
use super::reviewed::Reviewed;
use crate::wording::{counted, marked};

const STYLES: &str = include_str!("../../../templates/review/review.css");
/// They share one scope, and the last starts the page.
const SCRIPTS: [&str; 7] = [
    include_str!("../../../templates/review/elements.js"),
    include_str!("../../../templates/review/game.js"),
    include_str!("../../../templates/review/board.js"),
    include_str!("../../../templates/review/graph.js"),
    include_str!("../../../templates/review/notes.js"),
    include_str!("../../../templates/review/retry.js"),
    include_str!("../../../templates/review/page.js"),
];

#[derive(Template)]
#[template(path = "review/start.html")]
struct Start<'a> {
    file_name: &'a str,
}

#[derive(Template)]
#[template(path = "review/game.html")]
struct Game<'a> {
    source: &'a Reviewed,
    data: data::Game,
}

#[derive(Template)]
#[template(path = "review/declined.html")]
struct Declined<'a> {
    error: &'a RecordError,
}

#[derive(Template)]
#[template(path = "review/end.html")]
struct End<'a> {
    summary: Option<&'a Summary>,
}

/// One of the summary's tables.
struct Table<'a> {
    heading: &'static str,
    rows: &'a [Tally],
    /// Whether its rows are compared by what they lose in a hundred moves, and not in all.
    is_rate: bool,
}

impl<'a> Table<'a> {
    fn all(summary: &'a Summary) -> Vec<Self> {
        let tables = [
            ("Kind of error", &summary.by_kind, false),
            ("Opening", &summary.by_opening, true),
            ("Phase", &summary.by_phase, true),
            ("Colour", &summary.by_colour, true),
            ("Time left", &summary.by_time_left, true),
        ];
        let tables = tables.into_iter().filter(|(_, rows, _)| !rows.is_empty());
        Vec::from_iter(tables.map(|(heading, rows, is_rate)| Self {
            heading,
            rows,
            is_rate,
        }))
    }

    fn cost(&self, row: &Tally) -> f32 {
        match self.is_rate {
            true => 100.0 * row.loss / row.moves as f32,
            false => row.loss,
        }
    }

    fn greatest_cost(&self) -> f32 {
        self.rows
            .iter()
            .map(|row| self.cost(row))
            .fold(0.01, f32::max)
    }
}

fn render(part: &impl Template) -> io::Result<String> {
    part.render().map_err(askama::Error::into_io_error)
}

pub fn start(file_name: &str) -> io::Result<String> {
    render(&Start { file_name })
}

/// `viewer` is the side at the bottom of the board.
pub fn game(source: &Reviewed, viewer: Color) -> io::Result<String> {
    let data = data::Game::new(source, viewer);
    render(&Game { source, data })
}

pub fn declined(error: &RecordError) -> io::Result<String> {
    render(&Declined { error })
}

pub fn end(summary: Option<&Summary>) -> io::Result<String> {
    render(&End { summary })
}
