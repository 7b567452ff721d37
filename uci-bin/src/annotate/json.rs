//! A game's review as one line of JSON.

use std::collections::BTreeMap;

use engine_core::formats::RecordError;
use engine_core::formats::pgn::PgnGame;
use engine_core::output::{self, Kind};
use hybrid::analysis::MoveReview;
use serde::Serialize;

pub const KIND: Kind = Kind {
    name: "a result of `annotate --json`",
    recognises: |file| Ok(output::head(file)?.starts_with("{\"line\":")),
};

#[derive(Serialize)]
struct Report<'a> {
    line: usize,
    tags: BTreeMap<&'a str, &'a str>,
    moves: &'a [MoveReview],
    error: Option<String>,
}

impl Report<'_> {
    fn text(&self) -> std::io::Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }
}

pub fn game(line: usize, game: &PgnGame, moves: &[MoveReview]) -> std::io::Result<String> {
    let tags = game.tags.iter();
    Report {
        line,
        tags: tags.map(|(name, value)| (&**name, &**value)).collect(),
        moves,
        error: game.lost_moves().map(ToString::to_string),
    }
    .text()
}

pub fn declined(line: usize, error: &RecordError) -> std::io::Result<String> {
    Report {
        line,
        tags: BTreeMap::new(),
        moves: &[],
        error: Some(error.to_string()),
    }
    .text()
}
